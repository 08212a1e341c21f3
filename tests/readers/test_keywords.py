"""Keywords and other metadata as editors, exports and damage leave them in image files."""

import json
import struct
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from tagrank_es.photo import Location
from tagrank_es.readers.images.files import read_image
from tagrank_es.readers.images.pixels import image_path, open_image
from tests.readers.pictures import iptc, jpeg_segment, picture, xmp

STOCK = ["Old Town", "Lighthouse", "Coastal Feature", "Built Structure", "Fishing Boat", "Dawn"]


@pytest.mark.parametrize(
    ("subjects", "written"),
    [
        (["Plzeň"], ["Plzeň".encode("cp1250")]),
        (["Plzeň", "pivo"], [b"Plze?", b"pivo"]),
        (["Москва"], ["Москва".encode("cp1251")]),
        (["東京"], [b"??"]),
        (["Küste"], ["Küste".encode().decode("cp1252").encode()]),
        (["Küste"], ["Küste".encode("mac_roman")]),
        (["sea", "Doe, Jane"], [b"sea,Doe, Jane"]),
        (["sea", "Plzeň"], [b"sea; Plze?"]),
        (STOCK, [",".join(STOCK).encode()[:64]]),
        (["海" * 30], [("海" * 30).encode()[:64]]),
    ],
)
def test_a_damaged_copy_in_iptc_is_no_further_keyword(tmp_path, subjects, written):
    assert (
        read_image(picture(tmp_path / "a.jpg", xmp=xmp(dc_subject=subjects), extra=iptc(*written))).tags
        == subjects
    )


def test_a_keyword_that_only_iptc_has_stays(tmp_path):
    others = ["北京", "cafè", "Jane", "why?"]
    block = iptc(*map(str.encode, others))
    path = picture(tmp_path / "a.jpg", xmp=xmp(dc_subject=["上海", "café", "Doe, Jane"]), extra=block)
    assert read_image(path).tags[3:] == others


@pytest.mark.parametrize(
    ("entries", "keywords"),
    [
        (["sea,sky"], ["sea", "sky"]),
        (["sea, blue sky"], ["sea", "blue sky"]),
        (["Sea, Sky, Sand"], ["Sea", "Sky", "Sand"]),
        (["Doe, Jane; portrait"], ["Doe, Jane", "portrait"]),
        (["sea", "sky", "sea,sky,sand"], ["sea", "sky", "sand"]),
        (["Doe, Jane"], None),
        (["1,000 islands"], None),
        (["Paris, Texas, USA", "film"], None),
    ],
)
def test_joined_keywords_are_separated_and_names_stay_whole(tmp_path, entries, keywords):
    assert read_image(picture(tmp_path / "a.jpg", extra=iptc(*map(str.encode, entries)))).tags == (
        keywords or entries
    )
    assert read_image(picture(tmp_path / "b.jpg", xmp=xmp(dc_subject=entries))).tags == (keywords or entries)


def test_an_editors_bookkeeping_is_no_keyword(tmp_path):
    flat = ["darktable", "format", "cr2", "style", "owl"]
    paths = ["darktable|format|cr2", "darktable|style|Warm", "birds|owl", "style"]
    packet = xmp(
        dc_subject=flat, lr_hierarchicalSubject=paths, digiKam_TagsList=["_Digikam_Internal_Tags_/Pick"]
    )
    assert read_image(picture(tmp_path / "a.jpg", xmp=packet, extra=iptc(b"cr2"))).tags == ["style", "owl"]


def test_a_keyword_removed_in_a_side_car_does_not_come_back(tmp_path):
    path = picture(tmp_path / "a.jpg", xmp=xmp(dc_subject=["Horse", "sky"]), extra=iptc(b"horse", b"Plze?"))
    removed = ["horse", "Plzeň", "sea"]
    side_car = xmp(dc_subject=["sea"], lr_hierarchicalSubject=["a|horse"], tagrank_Removed=removed)
    (tmp_path / "a.xmp").write_bytes(side_car)
    assert read_image(path).tags == ["sea", "sky"]


def test_a_hemisphere_in_a_property_of_its_own(tmp_path):
    gps = {"Latitude": "12.5", "LatitudeRef": "S", "Longitude": "77,15W", "LongitudeRef": "W"}
    packet = xmp(**{f"exif_GPS{name}": value for name, value in gps.items()})
    assert read_image(picture(tmp_path / "a.jpg", xmp=packet)).location == Location(-12.5, -77.25)


def test_xmp_in_a_raw_profile_of_a_png(tmp_path):
    packet, info = xmp(dc_subject=["sea"]), PngInfo()
    info.add_text("Raw profile type xmp", f"\nxmp\n{len(packet):8}\n{packet.hex()}\n", zip=True)
    info.add_text("Raw profile type iptc", "\niptc\n3\nnot hex\n")
    assert read_image(picture(tmp_path / "a.png", pnginfo=info)).tags == ["sea"]


@pytest.mark.parametrize(
    "stray", [{"inside": b"\1\2\3"}, {"inside": b"\x1c\2\x19\xff\xff"}, {"after": b"8BIM\4\4"}]
)
def test_stray_bytes_after_iptc_cost_nothing(tmp_path, stray):
    assert read_image(picture(tmp_path / "a.jpg", extra=iptc(b"sea", **stray))).tags == ["sea"]


@pytest.mark.parametrize("ending", [".jpg", ".png", ".webp"])
def test_damaged_exif_is_named_and_costs_only_itself(survey, tmp_path, ending):
    path = picture(tmp_path / f"a{ending}", exif=b"Exif\0\0not a directory", dpi=(72, 72))
    (tmp_path / "a.xmp").write_bytes(xmp(dc_subject=["sea"]))
    found = survey(path)
    assert (found.photos[0].tags, found.notices) == (
        ["sea"],
        [f"{path}: its EXIF is damaged, and was not read"],
    )
    assert open_image(path, 8).mode == "RGB"


ENTRY = st.tuples(
    st.sampled_from([0x010E, 0x0112, 0x011A, 0x0128, 0x8769, 0x8825, 0x9C9E]),
    *(st.integers(0, limit) for limit in (13, 3, 40)),
)


@given(st.lists(ENTRY, max_size=4), st.binary(max_size=12))
def test_no_exif_costs_the_photo(tmp_path_factory, entries, rest):
    directory = struct.pack("<H", len(entries)) + b"".join(struct.pack("<HHII", *entry) for entry in entries)
    block = jpeg_segment(0xE1, b"Exif\0\0II*\0\x08\0\0\0" + directory + rest)
    path = picture(tmp_path_factory.getbasetemp() / "exif.jpg", extra=block + iptc(b"sea"))
    assert read_image(path).tags[0] == "sea"
    assert open_image(path, 8).mode == "RGB"


def test_pillows_warnings_stay_off_the_terminal(tmp_path, recwarn):
    read_image(picture(tmp_path / "a.jpg", extra=jpeg_segment(0xE1, b"Exif\0\0II*\0\x08\0\0\0\5\0abc")))
    assert not recwarn.list


def test_raw_files_are_read_by_their_side_cars_and_only_once(survey, tmp_path):
    for name in ("own.CR3", "plain.nef", "bare.arw", "pair.RAF"):
        (tmp_path / name).write_bytes(b"a format of the maker's own")
    for name in ("own.CR3.xmp", "plain.XMP", "pair.xmp"):
        (tmp_path / name).write_bytes(xmp(dc_subject=["sea"]))
    picture(tmp_path / "pair.JPG")
    picture(tmp_path / "negative.dng", format="TIFF", tiffinfo={700: xmp(dc_subject=["sea"]), 315: "Anna"})
    found = survey(tmp_path)
    assert [photo.id for photo in found.photos] == ["negative.dng", "own.CR3", "pair.JPG", "plain.nef"]
    assert ([photo.tags for photo in found.photos], found.photos[0].owner) == ([["sea"]] * 4, "Anna")
    assert [bool(image_path(photo)) for photo in found.photos] == [False, False, True, False]
    assert found.skipped == {"RAW files without a side-car of their own skipped": 2}
    assert "side-car" in survey(tmp_path / "bare.arw").rejections[0].cause


TAKEOUT = {
    "title": "IMG_1.jpg",
    "description": "At the pier",
    "photoTakenTime": {"timestamp": "1377871500", "formatted": "30 Aug 2013"},
    "geoData": {"latitude": 0.0, "longitude": 0.0},
    "geoDataExif": {"latitude": 56.5, "longitude": -3.25},
    "people": [{"name": "Jane Doe"}],
}


@pytest.mark.parametrize(
    ("image", "side_car"),
    [
        ("IMG_1.jpg", "IMG_1.jpg.json"),
        ("IMG_1.jpg", "IMG_1.jpg.supplemental-metadata.json"),
        ("IMG_1-edited.jpg", "IMG_1.jpg.supplemental-metadata.json"),
        ("IMG_1(2).jpg", "IMG_1.jpg.supplemental-metadata(2).json"),
        ("PXL_20240101_101010101.NIGHT.jpg", "PXL_20240101_101010101.NIGHT.jpg.supplemental-.json"),
        ("x" * 47 + ".jpg", "x" * 46 + ".json"),
    ],
)
def test_google_takeout(survey, tmp_path, image, side_car):
    picture(tmp_path / image)
    (tmp_path / side_car).write_text(json.dumps(TAKEOUT))
    found = survey(tmp_path)
    (photo,) = found.photos
    assert (photo.tags, photo.title, photo.description) == (["Jane Doe"], "", "At the pier")
    assert (photo.location, photo.taken) == (Location(56.5, -3.25), datetime(2013, 8, 30, 14, 5))
    assert not found.skipped
    assert not photo.private


def test_takeout_keeps_the_cameras_clock_and_a_locked_photo_private(tmp_path):
    exif = Image.Exif()
    exif[0x8769] = {0x9003: "2013:08:30 15:05:00"}
    (tmp_path / "a.jpg.json").write_text(json.dumps(TAKEOUT | {"inLockedFolder": True}))
    photo = read_image(picture(tmp_path / "a.jpg", exif=exif))
    assert (photo.taken.hour, photo.private) == (15, True)
