"""Ids of image files, their fingerprints, and records that are joined to them."""

import json
from itertools import permutations

import pytest

from tagrank_es.readers.images.fingerprint import fingerprint
from tagrank_es.readers.images.folders import is_read_from
from tests.readers.pictures import picture, xmp


@pytest.mark.parametrize(
    ("sources", "ids"),
    [
        (["mon", "tue"], {"mon/a.jpg": "mon/a.jpg", "tue/a.jpg": "tue/a.jpg", "tue/b.jpg": "b.jpg"}),
        (["pics/2024", "pics", "pics/2024/a.jpg", "pics/2024/.."], {"pics/2024/a.jpg": "2024/a.jpg"}),
        (["x", "y", "z"], {"x/a.jpg": "top/x/a.jpg", "y/a.jpg": "y/a.jpg", "z/x/a.jpg": "z/x/a.jpg"}),
    ],
)
def test_each_file_has_one_id_in_any_order_of_sources(survey, tmp_path, sources, ids):
    expected = sorted((str(picture(tmp_path / "top" / name)), photo_id) for name, photo_id in ids.items())
    for order in permutations(tmp_path / "top" / source for source in sources):
        assert sorted((photo.file, photo.id) for photo in survey(*order).photos) == expected


@pytest.mark.parametrize("ending", [".jpg", ".png", ".webp"])
def test_a_fingerprint_survives_new_keywords_and_tells_pictures_apart(exiftool, tmp_path, ending):
    path, other = picture(tmp_path / f"a{ending}"), picture(tmp_path / f"b{ending}", (62, 32))
    before = fingerprint(path)
    exiftool("-overwrite_original", "-XMP:Subject=sea", "-IPTC:Keywords=sea", path)
    assert before == fingerprint(path) != fingerprint(other)


def test_which_files_a_folder_is_read_from(tmp_path):
    picture(tmp_path / "a.jpg")
    (tmp_path / "photo_1.json").write_text('{"photopage": ""}')
    names = ["a.jpg", "a.xmp", "a.jpg.json", "photo_1.json", "ranked.json", "keywords.csv", "../a.jpg"]
    assert [is_read_from(tmp_path, tmp_path / name) for name in names] == [True] * 4 + [False] * 3


@pytest.mark.parametrize("name", ["trip/a.jpg", "a.jpg", "A.JPG", "./pics/trip/a.jpg", "trip\\a.jpg"])
def test_a_table_is_joined_to_the_files_that_it_names(survey, saved, tmp_path, name):
    file = picture(
        tmp_path / "pics/trip/a.jpg", xmp=xmp(dc_subject=["Sky", "fog"], dc_title="Old", dc_creator="anna")
    )
    picture(tmp_path / "pics/b.jpg")
    table = saved(f'Filename,Title,Keywords,private\n{name},New,"sea, sky",yes\nelse/b.jpg,,owl,no\n')
    for sources in permutations([tmp_path / "pics", table]):
        both, row, image = survey(*sources).photos
        assert (both.id, both.tags, both.title, both.owner) == (name, ["sea", "sky", "fog"], "New", "anna")
        assert (both.file, both.private) == (str(file), True)
        assert (row.id, row.file, image.id) == ("else/b.jpg", None, "b.jpg")


def test_a_name_that_fits_two_files_is_rejected(survey, saved, tmp_path):
    for folder in ("mon", "tue"):
        picture(tmp_path / folder / "a.jpg")
    found = survey(tmp_path, saved("id,file,tags\n1,a.jpg,sea\n2,tue/a.jpg,sky\n"))
    assert [photo.id for photo in found.photos] == ["2", "mon/a.jpg"]
    assert "could be 'mon/a.jpg' or 'tue/a.jpg'" in found.rejections[0].cause


def test_flickrs_export_is_joined_to_its_originals(survey, tmp_path):
    file = picture(tmp_path / "data-download-1" / "pier_77_o.jpg")
    geo = [{"latitude": "-33450000", "longitude": "70000", "accuracy": "16"}]
    record = {
        "name": "Pier",
        "photopage": "",
        "geo": geo,
        "tags": [{"tag": "sea"}],
        "privacy": "friend & family",
    }
    for number in (77, 78):
        (tmp_path / f"photo_{number}.json").write_text(json.dumps({"id": str(number)} | record, indent=2))
    (tmp_path / "albums.json").write_text('{"albums": []}')
    (tmp_path / "photo_1.json").write_text('{"boxes": []}')
    (tmp_path / "photo_79.json").write_text('{\n"photopage": "')
    found = survey(tmp_path)
    assert [rejection.source for rejection in found.rejections] == [str(tmp_path / "photo_79.json")]
    assert [(photo.id, photo.file) for photo in found.photos] == [("77", str(file)), ("78", None)]
    for photo in found.photos:
        assert (photo.title, photo.tags, photo.private) == ("Pier", ["sea"], True)
        assert (photo.location.lat, photo.location.lon) == (-33.45, 0.07)
    assert len(found.notices) == 1
