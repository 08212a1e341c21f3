"""Models that go through transformers."""

import shutil

import numpy as np
import pytest
from PIL import Image

from tagrank_es import read_photos
from tagrank_es.errors import SettingsError
from tagrank_es.vision.extract import with_visuals
from tagrank_es.vision.tags import TagEmbedder

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
safetensors = pytest.importorskip("safetensors.torch")


def test_another_architecture_takes_the_plain_path(tiny_clip):
    model, processor = (
        transformers.AutoModel.from_pretrained(tiny_clip),
        transformers.AutoProcessor.from_pretrained(tiny_clip),
    )
    inputs = processor(text=["a photo of dog"], return_tensors="pt")
    expected = torch.nn.functional.normalize(model.get_text_features(**inputs).pooler_output).detach().numpy()
    embedder = TagEmbedder(str(tiny_clip))
    assert (embedder.name, embedder.dimensions) == (str(tiny_clip), 16)
    assert embedder.embed(["a much longer tag", "dog"])[1:] == pytest.approx(expected, abs=1e-3)


def test_new_weights_in_the_same_folder_are_not_served_from_the_cache(tiny_clip, tmp_path):
    folder = shutil.copytree(tiny_clip, tmp_path / "model")
    before = TagEmbedder(str(folder)).embed(["dog"])
    weights = safetensors.load_file(tiny_clip / "model.safetensors")
    (folder / "model.safetensors").unlink()
    safetensors.save_file(
        weights | {"text_projection.weight": -weights["text_projection.weight"]}, folder / "model.safetensors"
    )
    assert TagEmbedder(str(folder)).embed(["dog"]) == pytest.approx(-before)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("pickled", "safetensors"), ("partial", "lack 1 of"), ("text only", "not an image-text")],
)
def test_an_unusable_model_is_refused_in_one_line(tiny_clip, tmp_path, fault, cause):
    folder = shutil.copytree(tiny_clip, tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))
    weights = safetensors.load_file(tiny_clip / "model.safetensors")
    if fault == "pickled":
        torch.save(weights, folder / "pytorch_model.bin")
    elif fault == "partial":
        del weights["text_projection.weight"]
        safetensors.save_file(weights, folder / "model.safetensors")
    else:
        transformers.AutoModel.from_pretrained(tiny_clip).text_model.save_pretrained(folder)
    with pytest.raises(SettingsError, match=cause) as caught:
        TagEmbedder(str(folder)).embed(["dog"])
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("size", [(1, 1), (3, 3), (1, 60_000)])
def test_any_shape_gets_a_vector_and_no_region(tmp_path, tiny_clip, size):
    Image.new("RGB", size, "red").save(tmp_path / "odd.png")
    (photo,) = with_visuals(read_photos(tmp_path / "odd.png"), str(tiny_clip), ["dog"])
    assert photo.vectors.keys() == {"visual"}
    assert np.linalg.norm(photo.vectors["visual"]) == pytest.approx(1)
