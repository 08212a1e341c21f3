import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from msgspec.structs import replace
from safetensors.torch import load_file, save_file
from torch.nn.functional import normalize
from transformers import AutoModel, AutoProcessor

from tagrank_es import Settings, rank, read_photos
from tagrank_es.errors import InputError, SettingsError
from tagrank_es.vision.shortcut import Shortcut
from tagrank_es.vision.tags import TagEmbedder

TAGS = ["dog", "bridge", "sunset", "heron", "ice cream", "goldengatebridge", "münchen", "canoneos400d"]


def exact(plain, tags):
    model, processor = plain
    texts = [f"a photo of {tag}" for tag in tags]
    tokens = processor(text=texts, padding="max_length", truncation=True, return_tensors="pt").input_ids
    return normalize(model.get_text_features(tokens).pooler_output).numpy()


def test_vectors_are_close_to_those_of_plain_transformers(plain):
    found = TagEmbedder().embed(TAGS)
    cosines = found @ exact(plain, TAGS).T
    assert (found.shape, found.dtype) == ((len(TAGS), 768), np.float32)
    assert np.linalg.norm(found, axis=1) == pytest.approx(1, abs=1e-6)
    assert cosines.argmax(1).tolist() == list(range(len(TAGS)))
    assert cosines.diagonal().mean() > 0.975


def test_tags_too_long_or_too_short_for_the_shortcut_take_the_whole_tower(plain):
    tags = ["very long " * 100, "!!!"]
    assert np.sum(TagEmbedder().embed(tags) * exact(plain, tags), axis=1).min() > 0.995


def test_the_shortcut_is_exact_when_every_position_is_live(plain):
    model, processor = plain
    tokens = processor(text=["a photo of dog"], padding="max_length", return_tensors="pt").input_ids
    shortcut = Shortcut.shipped_for(model.text_model)
    shortcut.live[:], shortcut.bias[:] = True, 0
    found = normalize(shortcut.encode(model.text_model, tokens, 5)).numpy()
    assert found == pytest.approx(exact(plain, ["dog"]), abs=1e-4)


def test_other_weights_get_no_shortcut(plain, monkeypatch):
    layer = plain[0].text_model.encoder.layers[-1].mlp.fc2
    monkeypatch.setattr(layer, "weight", torch.nn.Parameter(layer.weight * 1.001))
    assert Shortcut.shipped_for(plain[0].text_model) is None


def test_a_vector_does_not_depend_on_its_batch(tmp_path, monkeypatch):
    together = TagEmbedder().embed(TAGS)
    monkeypatch.setenv("TAGRANK_CACHE", str(tmp_path / "other"))
    alone = np.concatenate([TagEmbedder().embed([tag]) for tag in TAGS])
    assert np.sum(together * alone, axis=1).min() > 0.999


def test_threads_embed_each_tag_once_and_agree(computed):
    embedder = TagEmbedder()
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(embedder.embed, [TAGS + TAGS] * 4))
    assert sorted(computed["embed_texts"]) == sorted(f"a photo of {tag}" for tag in TAGS)
    assert all(np.array_equal(result, results[0]) for result in results)


def test_a_later_run_reads_the_same_values_without_torch(tmp_path):
    fresh = TagEmbedder().embed(["dog", "heron"])
    program = f"""
import sys, numpy
from tagrank_es.vision.tags import TagEmbedder
embedder = TagEmbedder()
numpy.save({str(tmp_path / "cached.npy")!r}, embedder.embed(["dog", "heron"]))
assert embedder.dimensions == 768 and embedder.embed([]).shape == (0, 768)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    assert np.array_equal(np.load(tmp_path / "cached.npy"), fresh)


def test_the_cache_holds_no_tag_and_names_its_damage(cache):
    TagEmbedder().embed(["secretproject"])
    (file,) = cache.rglob("*.sqlite")
    assert b"secretproject" not in file.read_bytes()
    file.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match=f"{file.name}.*delete it"):
        TagEmbedder().embed(["dog"])


def test_another_architecture_takes_the_plain_path(tiny_clip):
    model, processor = AutoModel.from_pretrained(tiny_clip), AutoProcessor.from_pretrained(tiny_clip)
    inputs = processor(text=["a photo of dog"], return_tensors="pt")
    expected = normalize(model.get_text_features(**inputs).pooler_output).detach().numpy()
    embedder = TagEmbedder(str(tiny_clip))
    assert (embedder.name, embedder.dimensions) == (str(tiny_clip), 16)
    assert embedder.embed(["a much longer tag", "dog"])[1:] == pytest.approx(expected, abs=1e-3)


def test_new_weights_in_the_same_folder_are_not_served_from_the_cache(tiny_clip, tmp_path):
    folder = shutil.copytree(tiny_clip, tmp_path / "model")
    before = TagEmbedder(str(folder)).embed(["dog"])
    weights = load_file(tiny_clip / "model.safetensors")
    (folder / "model.safetensors").unlink()
    save_file(
        weights | {"text_projection.weight": -weights["text_projection.weight"]}, folder / "model.safetensors"
    )
    assert TagEmbedder(str(folder)).embed(["dog"]) == pytest.approx(-before)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("pickled", "safetensors"), ("partial", "lack 1 of"), ("text only", "not an image-text")],
)
def test_an_unusable_model_is_refused_in_one_line(tiny_clip, tmp_path, fault, cause):
    folder = shutil.copytree(tiny_clip, tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))
    weights = load_file(tiny_clip / "model.safetensors")
    if fault == "pickled":
        torch.save(weights, folder / "pytorch_model.bin")
    elif fault == "partial":
        del weights["text_projection.weight"]
        save_file(weights, folder / "model.safetensors")
    else:
        AutoModel.from_pretrained(tiny_clip).text_model.save_pretrained(folder)
    with pytest.raises(SettingsError, match=cause) as caught:
        TagEmbedder(str(folder)).embed(["dog"])
    assert "\n" not in str(caught.value)


def test_a_missing_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(SettingsError, match="no such folder"):
        TagEmbedder(str(tmp_path / "missing"))


def test_zero_shot_ranks_by_the_picture_alone(tagrank, folder, tmp_path):
    shapes = ["chessboard", "blue triangle", "red circle"]
    tagrank("extract", folder, "--vision", "-o", tmp_path / "seen.jsonl")
    photos = [replace(photo, tags=shapes) for photo in read_photos(tmp_path / "seen.jsonl")]
    ranked = rank(photos, Settings(method="zero-shot"))
    assert {photo.id.partition(".")[0]: photo.tags[0].tag for photo in ranked} == {
        name: name for name in shapes
    }
