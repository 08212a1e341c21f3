import io
import json
import os
import struct
import subprocess
import sys
from datetime import datetime

import numpy as np
import pytest
from PIL import Image
from pillow_heif import register_heif_opener

from tagrank_es.errors import InputError, RecordError
from tagrank_es.photo import Location
from tagrank_es.readers.images.pixels import image_path, open_image
from tests.readers.pictures import picture, png_chunk, xmp

register_heif_opener()
ENDINGS = [".jpg", ".png", ".webp", ".tif", ".heic", ".avif"]


def test_what_exiftool_writes_in_each_format(survey, exiftool, tmp_path):
    files = [picture(tmp_path / f"a{ending}") for ending in ENDINGS]
    exiftool(
        *("-overwrite_original", "-XMP:Subject=Doe, Jane", "-XMP:Subject=2012", "-XMP:Subject=上海"),
        *("-XMP:Title-de=Brücke", "-XMP:Title-x-default=Bridge", "-EXIF:ImageDescription=Café at dusk"),
        *("-EXIF:DateTimeOriginal=2013:08:30 14:05:00", "-EXIF:Artist=Anna", "-EXIF:XPKeywords=sea;sky"),
        *("-GPSLatitude=33.5", "-GPSLatitudeRef=S", "-GPSLongitude=70.25", "-GPSLongitudeRef=W", *files),
    )
    photos = survey(tmp_path).photos
    assert [photo.id for photo in photos] == sorted(file.name for file in files)
    for photo in photos:
        assert photo.tags == ["Doe, Jane", "2012", "上海", "sea", "sky"]
        assert (photo.title, photo.description, photo.owner) == ("Bridge", "Café at dusk", "Anna")
        assert (photo.taken, photo.location) == (datetime(2013, 8, 30, 14, 5), Location(-33.5, -70.25))


@pytest.mark.parametrize("charset", ["Latin", "UTF8"])
def test_iptc_in_either_encoding(survey, exiftool, tmp_path, charset):
    long = "a keyword that is longer than the sixty-four bytes for which IPTC has room"
    exiftool(
        *(
            "-overwrite_original",
            "-charset",
            f"iptc={charset}",
            "-IPTC:Keywords=Výlet",
            "-IPTC:Keywords=2012",
        ),
        *(f"-IPTC:Keywords={long}", f"-XMP:Subject={long}", "-IPTC:ObjectName=Café"),
        *("-IPTC:DateCreated=2013:08:30", "-IPTC:TimeCreated=14:05:00+01:00"),
        *(picture(tmp_path / f"a{ending}") for ending in (".jpg", ".tif", ".png")),
    )
    found = [(photo.tags, photo.title, photo.taken) for photo in survey(tmp_path).photos]
    assert found == [([long, "Výlet", "2012"], "Café", datetime(2013, 8, 30, 14, 5))] * 3


def test_real_photos_agree_with_exiftool(survey, exiftool, shared_data):
    folder = shared_data / "samples" / "photos"
    files = {
        file["FileName"]: file
        for file in json.loads(exiftool("-json", "-n", "-charset", "iptc=UTF8", folder))
    }
    found = survey(folder)
    assert (len(found.photos), found.rejections) == (11, [])
    for photo in found.photos:
        names = [photo.id, photo.id + ".xmp", photo.id.replace(".jpg", ".xmp")]
        parts = [files[name] for name in names if name in files]
        told = {tag: value for part in parts for tag, value in part.items()}
        lists = [part.get(tag, []) for part in parts for tag in ("Subject", "HierarchicalSubject")]
        keywords = [word for words in lists for word in ([words] if isinstance(words, str) else words)]
        keywords = keywords or np.atleast_1d(told.get("Keywords", [])).tolist()
        assert set(photo.tags) == {word.split("|")[-1] for word in keywords}
        assert photo.title == told.get("Title", "")
        assert photo.description == told.get("Description", "").strip()
        assert f"{photo.taken:%Y:%m:%d %H:%M:%S}" == told.get("DateTimeOriginal", told.get("CreateDate"))[:19]
        where = (photo.location.lat, photo.location.lon) if photo.location else (None, None)
        assert where == pytest.approx((told.get("GPSLatitude"), told.get("GPSLongitude")))


def test_side_cars_add_keywords_and_override_the_rest(survey, tmp_path):
    picture(tmp_path / "a.jpg", xmp=xmp(dc_subject=["inside", "Both"], dc_title=["old"]) + b"\0\0\0")
    (tmp_path / "a.jpg.xmp").write_bytes(xmp(dc_subject=["both"], dc_title=["new"]))
    (tmp_path / "a.XMP").write_bytes(xmp(dc_subject=["beside"]).decode().encode("utf-16"))
    (photo,) = survey(tmp_path).photos
    assert (photo.tags, photo.title) == (["both", "beside", "inside"], "new")


def test_keyword_paths_give_their_last_level(survey, tmp_path):
    paths = {
        "lr_hierarchicalSubject": ["Places|UK|Fife", "Bands|AC/DC"],
        "digiKam_TagsList": ["Bands/AC/DC", "A/dog"],
    }
    picture(tmp_path / "a.jpg", xmp=xmp(dc_subject=["AC/DC"], **paths))
    assert survey(tmp_path).photos[0].tags == ["AC/DC", "Fife", "dog"]


def test_png_metadata_after_the_pixels(survey, tmp_path):
    plain = picture(tmp_path / "a.png").read_bytes()
    late = png_chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + xmp(dc_subject=["sea"]))
    (tmp_path / "a.png").write_bytes(plain[:-12] + late + png_chunk(b"tEXt", b"Title\0Dusk") + plain[-12:])
    (photo,) = survey(tmp_path).photos
    assert (photo.tags, photo.title) == (["sea"], "Dusk")


def test_what_a_camera_writes_for_nothing(survey, tmp_path):
    exif = Image.Exif()
    exif[0x010E] = "OLYMPUS DIGITAL CAMERA   "
    exif[0x8769] = {0x9003: "0000:00:00 00:00:00"}
    exif[0x8825] = {1: "N", 2: (0.0, 0.0, 0.0), 3: "E", 4: (0.0, 0.0, 0.0)}
    (photo,) = survey(picture(tmp_path / "a.jpg", exif=exif)).photos
    assert (photo.description, photo.taken, photo.location) == ("", None, None)


def test_ids_are_paths_within_the_folder_and_stay_distinct(survey, tmp_path):
    for name in ("one/a.JPG", "one/trip/b c.png", "one/.hidden/c.jpg", "one/@eaDir/d.jpg", "two/a.JPG"):
        picture(tmp_path / name)
    (tmp_path / "one" / "clip.mov").touch()
    (tmp_path / "one" / "loop").symlink_to(tmp_path)
    found = survey(tmp_path / "one", tmp_path / "two")
    assert [photo.id for photo in found.photos] == ["one/a.JPG", "trip/b c.png", "two/a.JPG"]
    assert found.photos[1].url == (tmp_path / "one/trip/b c.png").as_uri()
    assert found.skipped == {"other files skipped": 1, "linked folders skipped": 1}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8(survey, tmp_path):
    path = picture(tmp_path / os.fsdecode(b"caf\xe9.jpg"))
    (photo,) = survey(tmp_path).photos
    assert (photo.id, image_path(photo)) == ("caf\\xe9.jpg", path)


def test_bad_images_are_named_and_the_rest_go_on_unchanged(survey, tmp_path):
    good = picture(tmp_path / "good.png").read_bytes()
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", 50_000, 50_000, 8, 2, 0, 0, 0))
    (tmp_path / "a.png").write_bytes(good[:8] + header + good[33:])
    (tmp_path / "b.jpg").write_bytes(b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n")
    (tmp_path / "c.png").write_bytes(good[:60])
    picture(tmp_path / "d.jpg")
    (tmp_path / "d.xmp").write_bytes(b'<!DOCTYPE a [<!ENTITY e "x">]>' + xmp(dc_subject=["&e;"]))
    os.mkfifo(tmp_path / "e.jpg")
    found = survey(tmp_path)
    assert [photo.id for photo in found.photos] == ["good.png"]
    assert (tmp_path / "good.png").read_bytes() == good
    causes = [
        "a.png: the image is larger",
        "b.jpg: not a readable",
        "c.png: the image",
        "d.xmp: the XMP",
        "e.jpg: not a",
    ]
    for rejection, cause in zip(found.rejections, causes, strict=True):
        assert cause in str(rejection)


def test_a_folder_without_images_is_an_error(survey, tmp_path):
    with pytest.raises(InputError, match="holds no JPEG"):
        survey(tmp_path)


def test_a_record_cannot_name_a_local_file(survey, saved, tmp_path):
    path = picture(tmp_path / "a.jpg")
    record = saved(json.dumps({"id": 1, "tags": [], "url": path.as_uri(), "file": str(path)}), "a.jsonl")
    assert [image_path(survey(source).photos[0]) for source in (record, path)] == [None, path]


def test_a_missing_extra_names_its_install_command(tmp_path):
    script = (
        "import sys; sys.modules['PIL'] = None; from tagrank_es.readers import read_photos as r; next(r('.'))"
    )
    picture(tmp_path / "a.jpg")
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert 'pip install ".[images]"' in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("ending", ENDINGS)
def test_pixels_come_upright(tmp_path, ending):
    exif = Image.Exif()
    exif[0x0112] = 6  # Turn clockwise, which brings the left side to the top.
    image = open_image(picture(tmp_path / f"a{ending}", exif=exif.tobytes()), 32)
    assert (image.mode, image.size) == ("RGB", (32, 64))
    assert image.getpixel((16, 4)) == pytest.approx((255, 0, 0), abs=20)


def test_a_jpeg_is_decoded_no_larger_than_needed(tmp_path):
    assert open_image(picture(tmp_path / "a.jpg", (1600, 1000)), 224).size == (400, 250)


@pytest.mark.parametrize(
    ("mode", "stored", "seen"),
    [("I;16", 128 * 257, 128), ("RGBA", (0, 0, 0, 0), 255), ("CMYK", (0, 0, 0, 255), 0)],
)
def test_other_colour_modes_look_as_they_should(mode, stored, seen):
    file = io.BytesIO()
    Image.new(mode, (4, 4), stored).save(file, "TIFF")
    assert open_image(file, 4).getpixel((0, 0)) == pytest.approx((seen,) * 3, abs=1)


def test_pixels_cut_short_are_an_error(tmp_path):
    with pytest.raises(RecordError, match="cannot be read"):
        open_image(io.BytesIO(picture(tmp_path / "a.jpg", (640, 640)).read_bytes()[:-3_000]), 64)
