import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from msgspec.structs import replace

from tagrank_es import Settings, rank, read_photos
from tagrank_es.errors import InputError, SettingsError
from tagrank_es.vision import progress
from tagrank_es.vision.tags import TagEmbedder

TAGS = ["dog", "bridge", "sunset", "heron", "ice cream", "goldengatebridge", "münchen", "canoneos400d"]


def test_odd_tags_get_unit_vectors():
    found = TagEmbedder().embed(["very long " * 100, "!!!", "", "</s>", "lone \ud800", "🐶"])
    assert (found.shape, found.dtype) == ((6, 768), np.float32)
    assert np.linalg.norm(found, axis=1) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("words", [["собака", "машина", "цветок"], ["犬", "車", "花"]])
def test_other_scripts_are_understood(words):
    foreign, english = (TagEmbedder().embed(tags) for tags in (words, ["dog", "car", "flower"]))
    assert ((foreign - foreign.mean(0)) @ (english - english.mean(0)).T).argmax(1).tolist() == [0, 1, 2]


def test_a_query_gets_its_tags_vector_and_is_not_kept(computed):
    embedder = TagEmbedder()
    query = embedder.embed_query("dog on a beach")
    assert np.array_equal(query, embedder.embed(["dog on a beach"])[0])
    assert len(computed["embed_texts"]) == 2
    assert np.array_equal(query, embedder.embed_query("dog on a beach"))
    assert len(computed["embed_texts"]) == 2


def test_progress_is_logged_where_there_is_no_terminal(caplog, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_PER_LINE", 0)
    with caplog.at_level(logging.INFO, "tagrank_es.vision.progress"):
        TagEmbedder().embed(TAGS)
    assert "embedding: 8 of 8 tags" in caplog.messages


def test_a_vector_does_not_depend_on_its_batch(tmp_path, monkeypatch):
    together = TagEmbedder().embed(TAGS)
    monkeypatch.setenv("TAGRANK_CACHE", str(tmp_path / "other"))
    alone = np.concatenate([TagEmbedder().embed([tag]) for tag in TAGS])
    assert np.sum(together * alone, axis=1).min() > 0.9999


def test_threads_embed_each_tag_once_and_agree(computed):
    embedder = TagEmbedder()
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(embedder.embed, [TAGS + TAGS] * 4))
    assert sorted(computed["embed_texts"]) == sorted(f"a photo of {tag}" for tag in TAGS)
    assert all(np.array_equal(result, results[0]) for result in results)


def test_a_later_run_reads_the_same_values_without_loading_the_model(tmp_path):
    fresh = TagEmbedder().embed(["dog", "heron"])
    program = f"""
import sys, numpy
from tagrank_es.vision.tags import TagEmbedder
embedder = TagEmbedder()
numpy.save({str(tmp_path / "cached.npy")!r}, embedder.embed(["dog", "heron"]))
assert embedder.dimensions == 768 and embedder.embed([]).shape == (0, 768)
assert "onnxruntime" not in sys.modules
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
