"""The default model on ONNX Runtime: its arithmetic, its files and where it runs."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from hypothesis import given, strategies
from safetensors.numpy import save_file

from tagrank_es import read_photos, vision
from tagrank_es.errors import MissingExtraError
from tagrank_es.vision.extract import with_visuals
from tagrank_es.vision.siglip import sessions
from tagrank_es.vision.siglip.files import ModelFiles
from tagrank_es.vision.siglip.graph import Graph
from tagrank_es.vision.tags import TagEmbedder


def run(program, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    return subprocess.run(
        [sys.executable, "-c", program],
        env=environment | variables,
        capture_output=True,
        text=True,
        check=True,
    )


def test_vectors_can_stand_beside_those_of_version_0_1(folder):
    """The file holds what the version that ran on torch made of these tags and drawings."""
    stored = np.load(Path(__file__).with_name("vectors-0.1.npz"))
    tags = TagEmbedder().embed(stored["tags"].tolist())
    images = [
        photo.vectors["visual"] for photo in with_visuals(read_photos(folder), vision.DEFAULT_MODEL, ["a"])
    ]
    assert np.sum(tags * stored["tag_vectors"], axis=1).min() > 0.995
    assert (
        np.sum(images * stored["image_vectors"], axis=1).min() > 0.97
    )  # Flat drawings suffer most from 8 bits.


@given(strategies.integers(0, 2**32 - 1))
def test_an_8_bit_layer_is_close_for_tokens_of_any_size(seed):
    random = np.random.default_rng(seed)
    weights = {"l.weight": random.standard_normal((48, 64), np.float32), "l.bias": np.zeros(48, np.float32)}
    states = random.standard_normal((4, 64), np.float32) * np.float32([[0], [1e-4], [1], [1e4]])
    graph = Graph(weights.get, int8=True)
    model = graph.serialise({"states": np.float32}, [graph.linear("l", "states", 0.5)])
    (found,) = sessions.open_session(model, sessions.PROCESSOR).run(None, {"states": states})
    exact = states @ weights["l.weight"].T / 2
    assert (np.linalg.norm(found - exact, axis=1) <= 0.04 * np.linalg.norm(exact, axis=1)).all()


def test_the_default_model_needs_no_torch_no_network_and_reports_nothing(folder, files, tmp_path):
    program = f"""
import sys
sys.modules["torch"] = sys.modules["transformers"] = None
from tagrank_es import read_photos, vision
from tagrank_es.vision.extract import with_visuals
assert vision.installed() and "onnxruntime" not in sys.modules
photos = with_visuals(read_photos({str(folder)!r}), vision.DEFAULT_MODEL, ["triangle"])
print(*next(photos).concepts["visual"])
"""
    home = tmp_path / "home"
    home.mkdir()
    places = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "HF_HUB_CACHE": str(files.weights.parents[3])}
    assert run(program, HF_HUB_OFFLINE="1", **places).stdout == "triangle\n"
    assert not list(home.rglob("*onnxruntime*"))  # Where its telemetry keeps a device id.


def test_a_model_that_cannot_be_fetched_is_named_in_one_line(tmp_path):
    program = """
from tagrank_es.errors import SettingsError
from tagrank_es.vision.tags import TagEmbedder
try:
    TagEmbedder().embed(["dog"])
except SettingsError as error:
    print(error)
"""
    (line,) = run(program, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path)).stdout.splitlines()
    assert vision.DEFAULT_MODEL in line and "--no-vision" in line


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "tagrank_es.vision.other_models", raising=False)
    with pytest.raises(MissingExtraError, match=r"\.\[models\]"):
        TagEmbedder("some/other-model").embed(["dog"])
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert not vision.installed()


def test_a_folder_that_holds_the_default_model_needs_no_torch(files, tmp_path, computed):
    for file in files:
        (tmp_path / file.name).symlink_to(file)
    assert np.array_equal(TagEmbedder(str(tmp_path)).embed(["dog"]), TagEmbedder().embed(["dog"]))
    assert len(computed["embed_texts"]) == 2


@pytest.mark.parametrize("fault", ["trained further", "other layers", "damaged"])
def test_other_weights_are_not_taken_for_the_default_model(files, tmp_path, fault):
    name = "encoder.layers.11.mlp.fc2.weight"
    key = f"text_model.{name}" if fault == "trained further" else name
    save_file({key: files.tower("text")(name) * np.float32(1.001)}, tmp_path / "model.safetensors")
    if fault == "damaged":
        os.truncate(tmp_path / "model.safetensors", 100)
    (tmp_path / "spiece.model").symlink_to(files.vocabulary)
    assert ModelFiles.in_folder(tmp_path) is None


@pytest.mark.skipif(
    "CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="it may work here"
)
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_gpu_that_is_listed_but_does_not_work_is_passed_over(monkeypatch, caplog, capfd):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    assert sessions.best_provider.__wrapped__() == sessions.PROCESSOR
    assert "does not work here" in caplog.text and not capfd.readouterr().out


def test_a_provider_that_works_is_chosen(monkeypatch):
    stand_in = sessions.PROCESSOR
    monkeypatch.setattr(sessions, "_GPUS", [stand_in])
    monkeypatch.setattr(sessions, "PROCESSOR", "no processor")
    assert sessions.best_provider.__wrapped__() == stand_in
