"""Two image files never share an id, and one file keeps its id."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tagrank_es import Correction, read_photos
from tagrank_es.index.ingest import Ingested
from tagrank_es.index.options import IngestOptions
from tagrank_es.index.upload import Uploader
from tests.elastic.helpers import contents
from tests.readers.pictures import xmp

UNSEEN = IngestOptions(vision=False)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shoot(path, tag, scene=None):
    """A picture of its own for each `scene`, which is the tag unless given."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(list((scene or tag).encode())).integers(
        256, size=(16, 16, 3), dtype=np.uint8
    )
    Image.fromarray(pixels).save(path, xmp=xmp(dc_subject=[tag]))


def tags_by_id(index):
    return {photo_id: document["tags"][0] for photo_id, document in contents(index).items()}


@pytest.mark.parametrize("rank", [False, True])
def test_one_name_in_two_folders_makes_two_photos(index, rank):
    shoot("mon/IMG_0001.jpg", "heron"), shoot("tue/IMG_0001.jpg", "otter")
    options = IngestOptions(vision=False, rank=rank)
    assert [index.ingest(folder, options).added for folder in ("mon", "tue")] == [1, 1]
    expected = {"IMG_0001.jpg": "heron", "tue/IMG_0001.jpg": "otter"}
    assert tags_by_id(index) == expected
    for sources in (["tue", "mon"], ["mon", "tue"], ["."], ["tue/IMG_0001.jpg", Path("mon").absolute()]):
        assert index.ingest(read_photos(*sources), options) == Ingested(unchanged=2)
    assert tags_by_id(index) == expected


def test_a_folder_that_was_taken_away_is_not_overwritten(index):
    shoot("mon/IMG_0001.jpg", "heron", "at dawn"), shoot("tue/IMG_0001.jpg", "heron", "at dusk")
    index.ingest("mon", UNSEEN)
    shutil.rmtree("mon")
    assert index.ingest("tue", UNSEEN) == Ingested(added=1)


def test_a_file_keeps_its_id_however_its_folder_is_named(index):
    shoot("pics/2024/a.jpg", "heron"), shoot("pics/a.jpg", "otter")
    Path("link").symlink_to("pics")
    index.ingest("pics/2024", UNSEEN)
    assert index.ingest("pics", UNSEEN) == Ingested(added=1, unchanged=1)
    for name in ("link", "pics/2024/..", "./pics/"):
        assert index.ingest(name, IngestOptions(vision=False, prune=True)) == Ingested(unchanged=2)
    assert tags_by_id(index) == {"a.jpg": "heron", "pics/a.jpg": "otter"}


def test_a_moved_library_is_followed_with_its_corrections(index):
    shoot("old/mon/a.jpg", "heron"), shoot("old/tue/a.jpg", "otter"), shoot("old/b.jpg", "swan")
    for folder in ("old/mon", "old/tue", "old"):
        index.ingest(folder, UNSEEN)
    before, verdict = tags_by_id(index), Correction("reject", "a.jpg", "heron")
    index.correct(verdict)
    Path("old").rename("new")
    Path("new/b.jpg").rename("new/renamed.jpg")
    shoot("new/tue/a.jpg", "mink", "otter")
    assert index.ingest("new", IngestOptions(vision=False, prune=True)) == Ingested(updated=3)
    assert tags_by_id(index) == before | {"tue/a.jpg": "mink"}
    assert list(index.corrections()) == [verdict]


def test_a_copy_is_another_photo_unless_the_library_is_said_to_have_moved(index):
    shoot("old/a.jpg", "heron")
    shutil.copytree("old", "new"), shutil.copytree("old", "spare")
    index.ingest("old", UNSEEN)
    assert index.ingest("new", IngestOptions(vision=False, moved_from="old")) == Ingested(updated=1)
    assert index.ingest("spare", UNSEEN) == Ingested(added=1)


def test_two_ingests_at_once_never_give_one_id_to_two_files(index, monkeypatch):
    shoot("mon/a.jpg", "heron"), shoot("tue/a.jpg", "otter")
    write, refused = Uploader.write, {}

    def overtaken(uploader, photos):
        monkeypatch.setattr(Uploader, "write", write)
        index.ingest("tue", UNSEEN)
        return write(uploader, photos)

    monkeypatch.setattr(Uploader, "write", overtaken)
    index.ingest("mon", UNSEEN, on_reject=refused.__setitem__)
    assert "run this one again" in refused["a.jpg"]
    index.ingest("mon", UNSEEN)
    assert tags_by_id(index) == {"a.jpg": "otter", "mon/a.jpg": "heron"}


def test_awkward_names_are_known_again(index):
    for name in ("a b#?%20.jpg", "café.jpg", os.fsdecode(b"\xe9t\xe9.jpg")):
        shoot(f"mon/{name}", "heron", name.encode(errors="replace").decode())
        shoot(f"tue/{name}", "otter", "x" + name.encode(errors="replace").decode())
    assert [index.ingest(folder, UNSEEN).added for folder in ("mon", "tue")] == [3, 3]
    assert index.ingest(".", UNSEEN) == Ingested(unchanged=6)
