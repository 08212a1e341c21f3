import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tagrank_es.errors import RecordError, SettingsError
from tagrank_es.photo import Photo
from tagrank_es.readers import read_photos
from tagrank_es.vision import DEFAULT_MODEL, DESCRIPTOR, descriptor
from tagrank_es.vision.concepts import default_vocabulary
from tagrank_es.vision.extract import Visuals, with_visuals

CONCEPTS = ["Red Circle", "blue triangle", "chessboard", "dog", "beach"]


def test_the_model_recognises_drawings(folder):
    for photo in with_visuals(read_photos(folder), DEFAULT_MODEL, CONCEPTS):
        (best, confidence), *others = photo.concepts["visual"].items()
        assert photo.vector_model == DEFAULT_MODEL
        assert best in CONCEPTS and photo.id.startswith(best.lower())
        assert confidence > 0.8 and all(other < 0.8 for _, other in others)


def test_real_photos_get_fitting_default_concepts(shared_data):
    files = [
        shared_data / "samples" / "photos" / name for name in ("prairie_falcon.jpg", "tanners_ridge.jpg")
    ]
    photos = list(with_visuals(read_photos(*files), DEFAULT_MODEL))
    falcon, ridge = (photo.concepts["visual"] for photo in photos)
    assert {"falcon", "bird"} <= falcon.keys() - ridge.keys()
    assert all(3 <= len(found) <= 12 for found in (falcon, ridge))


def test_the_default_vocabulary():
    names = default_vocabulary()
    assert 1_500 <= len(names) == len(set(names)) <= 2_000
    assert {"dog", "bridge", "car", "mountain", "sunset", "portrait"} <= set(names)


def test_an_upload_gets_what_its_file_gets_and_is_not_kept(folder, cache):
    visuals, file = Visuals(DEFAULT_MODEL, CONCEPTS), folder / "red circle.jpg"
    uploaded = visuals.add_to(Photo(id="1", concepts={"geo": {"cafe": 1.0}}), file.read_bytes())
    assert not list(cache.rglob("images-*"))
    (read,) = visuals.add_to_files(read_photos(file))
    assert all(np.array_equal(uploaded.vectors[name], read.vectors[name]) for name in ("visual", "salient"))
    assert uploaded.concepts == read.concepts | {"geo": {"cafe": 1.0}}
    with pytest.raises(RecordError, match="not a readable"):
        visuals.add_to(Photo(id="2"), b"no image")


def test_only_changed_files_are_computed_again(folder, computed):
    def vectors():
        return [
            photo.vectors["visual"] for photo in with_visuals(read_photos(folder), DEFAULT_MODEL, CONCEPTS)
        ]

    first, file = vectors(), folder / "red circle.jpg"
    times = file.stat()
    Image.new("RGB", (50, 50), "green").save(file)
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert [np.array_equal(*pair) for pair in zip(first, vectors(), strict=True)] == [True, True, False]
    assert len(computed["embed_images"]) == 3 + 1


def test_a_run_goes_on_where_a_killed_one_stopped(folder, monkeypatch):
    for number in range(67):
        shutil.copy(folder / "red circle.jpg", folder / f"{number}.jpg")
    program = f"""
import os
from tagrank_es.readers import read_photos
from tagrank_es.vision.extract import with_visuals
next(with_visuals(read_photos({str(folder)!r}), None))
os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -9
    described, describe = [], descriptor.describe
    monkeypatch.setattr(descriptor, "describe", lambda image: described.append(1) or describe(image))
    ids = [photo.id for photo in with_visuals(read_photos(folder), None)]
    assert ids == sorted(file.name for file in folder.iterdir())
    assert len(described) == 70 - 32


@pytest.mark.parametrize("size", [(1, 1), (3, 3), (1, 60_000)])
def test_odd_shapes_get_a_vector(tmp_path, size):
    Image.new("RGB", size, "red").save(tmp_path / "odd.png")
    (photo,) = with_visuals(read_photos(tmp_path / "odd.png"), DEFAULT_MODEL, CONCEPTS)
    assert [np.linalg.norm(photo.vectors[name]) for name in ("visual", "salient")] == pytest.approx([1, 1])


def test_damaged_and_vanished_files_are_named_and_the_rest_go_on(folder):
    record, rejected = Photo(id="record", url=(folder / "red circle.jpg").as_uri()), []
    photos = [*read_photos(folder), record]
    (folder / "blue triangle.png").unlink()
    os.truncate(folder / "red circle.jpg", 1_000)
    board, passed = with_visuals(photos, None, on_reject=rejected.append)
    assert [rejection.source for rejection in rejected] == [photos[0].file, photos[2].file]
    assert board.vector_model == DESCRIPTOR and not board.concepts
    assert passed is record
    with pytest.raises(RecordError, match="blue triangle"):
        list(with_visuals(photos, None))


def test_an_unreadable_image_may_keep_its_photo(folder, caplog):
    photos = list(read_photos(folder))
    os.truncate(folder / "red circle.jpg", 1_000)
    *seen, unseen = with_visuals(photos, None, keep_unreadable=True)
    assert unseen is photos[2] and all(photo.vectors for photo in seen)
    assert "red circle.jpg" in caplog.text and "pixels are not used" in caplog.text


def test_a_region_from_an_earlier_model_does_not_outlive_its_vector(folder):
    (photo,) = with_visuals(
        with_visuals(read_photos(folder / "red circle.jpg"), DEFAULT_MODEL, CONCEPTS), None
    )
    assert photo.vectors.keys() == {"visual"}


def test_vectors_of_two_kinds_are_not_mixed(folder):
    other = Photo(id="other", vectors={"visual": np.ones(8, np.float32)})
    with pytest.raises(SettingsError, match="cannot be mixed"):
        list(with_visuals([other, *read_photos(folder)], None))


@pytest.mark.parametrize(
    ("model", "concepts", "cause"),
    [(None, ["dog"], "--vision"), (DEFAULT_MODEL, [" "], "not 0"), (DEFAULT_MODEL, ["x" * 1_001], "longer")],
)
def test_unusable_concepts_are_refused_at_once(model, concepts, cause):
    with pytest.raises(SettingsError, match=cause):
        with_visuals([], model, concepts)


def test_the_command_writes_records_that_rank(tagrank, folder, tmp_path):
    (tmp_path / "concepts.txt").write_text("\r\n".join(CONCEPTS), encoding="utf-8-sig")
    list(with_visuals(read_photos(folder / "red circle.jpg"), DEFAULT_MODEL, CONCEPTS))  # Leaves two to do.
    (folder / "cut.jpg").write_bytes((folder / "red circle.jpg").read_bytes()[:1_000])
    output = tmp_path / "photos.parquet"
    done = tagrank(
        "extract", folder, "--vision", "--concepts", tmp_path / "concepts.txt", "-o", output, status=3
    )
    *_, rejection, summary = done.stderr.splitlines()
    assert "cut.jpg" in rejection and summary.startswith("3 records written")
    best = [
        max(photo.concepts["visual"].items(), key=lambda pair: pair[1])[0] for photo in read_photos(output)
    ]
    assert best == ["blue triangle", "chessboard", "Red Circle"]
    assert len(tagrank("rank", output, "--method", "vote").stdout.splitlines()) == 3


def test_the_command_fills_geo_concepts(tagrank, tmp_path):
    (tmp_path / "places.csv").write_text("latitude,longitude,category\n56,-3,cafe\n10,10,beach\n")
    here = {"location": {"lat": 56, "lon": -3}}
    records = [
        {"id": "near"} | here,
        {"id": "nowhere"},
        {"id": "own", "concepts": {"geo": {"zoo": 1}}} | here,
    ]
    done = tagrank(
        "extract", "-", "--places", tmp_path / "places.csv", stdin="\n".join(map(json.dumps, records))
    )
    assert [json.loads(line).get("concepts") for line in done.stdout.splitlines()] == [
        {"geo": {"cafe": pytest.approx(1, abs=0.02)}},
        None,
        {"geo": {"zoo": 1}},
    ]
