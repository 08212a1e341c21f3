"""Keywords written to side-cars and into images, as ExifTool and tagrank then read them."""

import json
import shutil
import subprocess

import pytest
from PIL import Image

from tagrank_es.errors import MissingExtraError
from tagrank_es.readers import read_photos
from tagrank_es.writers.images import write_images
from tests.writers.rankings import backwards

pytestmark = pytest.mark.skipif(not shutil.which("exiftool"), reason="install exiftool")
both_ways = pytest.mark.parametrize("in_place", [False, True], ids=["side-car", "in place"])

SUBJECT, IPTC, HIERARCHY = "XMP-dc:Subject", "IPTC:Keywords", "XMP-lr:HierarchicalSubject"
MAY_CHANGE = {SUBJECT, IPTC, "XMP-x:XMPToolkit", "Photoshop:IPTCDigest"}
MAY_CHANGE |= {"IFD0:StripOffsets", "IFD1:ThumbnailOffset"}  # Positions in the file.
MAY_APPEAR = {"IPTC:CodedCharacterSet", "IPTC:EnvelopeRecordVersion", "IPTC:ApplicationRecordVersion"}


def exiftool(*arguments):
    return subprocess.check_output(["exiftool", "-q", "-q", "-overwrite_original", *arguments])


def metadata(*files):
    found = json.loads(exiftool("-json", "-a", "-u", "-G1", "-b", "--File:all", "--ExifTool:all", *files))
    return found[0] if len(files) == 1 else found


def others(tags):
    return {name: value for name, value in tags.items() if name not in MAY_CHANGE and "MediaData" not in name}


def image(path, *tags, keywords=("x", "y", "z")):
    Image.effect_noise((16, 16), 50).convert("RGB").save(path)
    exiftool("-m", *(f"-{SUBJECT}={keyword}" for keyword in keywords), *tags, "-XMP:Rating=4", path)
    return path


def write(source, remove=(), suggest=(), **options):
    photos = list(read_photos(source))
    return write_images(photos, [backwards(photo, remove, suggest) for photo in photos], **options)


def read(source):
    return [photo.tags for photo in read_photos(source)]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def jpeg_without_keywords(content):
    """Every segment but XMP's and Photoshop's, then the pixels and whatever follows them."""
    at, kept = 2, []
    while content[at + 1] != 0xDA:
        segment = content[at : (at := at + 2 + int.from_bytes(content[at + 2 : at + 4]))]
        if not segment[4:].startswith((b"http://ns.adobe.com/xap/1.0/", b"Photoshop 3.0")):
            kept.append(segment)
    return [*kept, content[at:]]


@both_ways
def test_camera_files_read_back_in_the_written_order_with_all_else_kept(shared_data, tmp_path, in_place):
    for file in (shared_data / "samples/photos").iterdir():
        shutil.copyfile(file, tmp_path / file.name)
    files, old_bytes, photos = sorted(tmp_path.iterdir()), contents(tmp_path), list(read_photos(tmp_path))
    old, ranked = metadata(*files), list(map(backwards, photos))
    planned = write_images(photos, ranked, in_place=in_place, dry_run=True)
    assert contents(tmp_path) == old_bytes
    assert write_images(photos, ranked, in_place=in_place) == planned
    assert read(tmp_path) == [photo.tags[::-1] for photo in photos]
    for file, before, after in zip(files, old, metadata(*files), strict=True):
        assert others(after) == {name: after[name] for name in MAY_APPEAR & after.keys()} | others(before)
        if file.suffix == ".jpg":
            compared = jpeg_without_keywords if in_place else bytes
            assert compared(file.read_bytes()) == compared(old_bytes[file.name])
    for change, tags in zip(planned, metadata(*(change.file for change in planned)), strict=True):
        for name in {SUBJECT, IPTC} & {SUBJECT, *tags}:
            assert tags[name] in (change.after, *change.after[:1] * (len(change.after) == 1))
    assert b"Digest" not in exiftool("-warning", "-a", "-validate", tmp_path / "BlueSquare.jpg")
    assert write_images(photos, ranked, in_place=in_place) == []


@pytest.mark.parametrize("ending", ["jpg", "png", "webp", "tif", "avif"])
def test_each_format_takes_keywords_in_place(tmp_path, ending):
    iptc = [f"-{IPTC}={word}" for word in "xyz"] if ending in ("jpg", "png", "tif") else []
    file = image(tmp_path / f"-a é $x.{ending}", "-EXIF:Artist=Ann", f"-{HIERARCHY}=Up|x", *iptc)
    before, pixels = metadata(file), Image.open(file).tobytes()
    write(tmp_path, in_place=True)
    after = metadata(file)
    assert (after[SUBJECT], after.get(IPTC)) == (["z", "y", "x"], ["z", "y", "x"] if iptc else None)
    assert (others(after), Image.open(file).tobytes()) == (others(before), pixels)
    assert (read(tmp_path), list(tmp_path.iterdir())) == ([["z", "y", "x"]], [file])


@both_ways
def test_keywords_come_back_exactly_as_typed(tmp_path, in_place):
    file = image(tmp_path / "a.jpg", f"-{IPTC}=x", keywords=["x"])
    words = ["-all=", "$a @b \\n", "<b>&amp;", "1.50", "TRUE", "two\nlines", "東京", "é" * 40, "Doe, Jane"]
    write(file, suggest=words, in_place=in_place)
    assert read(file) == [["x", *words]]
    if in_place:
        assert metadata(file)[IPTC][-3:] == ["東京", "é" * 32, "Doe, Jane"]


@both_ways
def test_a_removed_keyword_stays_away_and_the_rest_of_its_hierarchy_stays(tmp_path, in_place):
    paths = [f"-{HIERARCHY}={path}" for path in ("Places|UK|Leeds", "Gear|Nikon", "Nikon|x")]
    more = [f"-{IPTC}=Nikon", "-XPKeywords=Nikon;x"]
    file = image(tmp_path / "a.jpg", *paths, *more, keywords=["Nikon", "UK", "Leeds", "x"])
    (change,) = write(file, remove=["Nikon", "Leeds"], in_place=in_place)
    assert (read(file), change.removed) == ([["x", "UK"]], ["Nikon", "Leeds"])
    write(file, in_place=True)
    tags = metadata(file)
    assert (tags[HIERARCHY], tags[IPTC], tags["IFD0:XPKeywords"]) == (
        ["Places|UK", "Nikon|x"],
        ["UK", "x"],
        "x",
    )
    write(file, suggest=["Nikon"], in_place=in_place)
    assert read(file) == [["x", "UK", "Nikon"]]


@both_ways
def test_keywords_that_were_not_ranked_stay(tmp_path, in_place):
    file = image(tmp_path / "a.jpg", keywords=["darktable|exported", "x", "y"])
    target = file if in_place else tmp_path / "a.xmp"
    if not in_place:
        exiftool("-o", target, file)
    (photo,) = read_photos(file)
    exiftool(f"-{SUBJECT}+=late", target)
    write_images([photo], [backwards(photo)], in_place=in_place)
    assert metadata(target)[SUBJECT] == ["y", "x", "darktable|exported", "late"]


def test_iptc_in_an_old_encoding_keeps_it(tmp_path):
    file = image(tmp_path / "a.jpg", f"-{IPTC}=bär", "-IPTC:City=Köln", keywords=["bär", "東京", "é"])
    write(file, in_place=True)
    tags = metadata(file)
    assert (tags[SUBJECT], tags[IPTC], tags["IPTC:City"]) == (["é", "東京", "bär"], ["é", "bär"], "Köln")


def test_extended_xmp_and_a_trailer_stay(tmp_path):
    file = image(tmp_path / "a.jpg", f"-XMP-photoshop:History={'h' * 70_000}")
    file.write_bytes(before := file.read_bytes() + b"a motion photo's video")
    write(file, in_place=True)
    assert read(file) == [["z", "y", "x"]]
    assert jpeg_without_keywords(file.read_bytes()) == jpeg_without_keywords(before)


@both_ways
@pytest.mark.parametrize("twin", [False, True], ids=["alone", "with a JPEG"])
def test_a_raw_file_is_never_changed_and_keeps_adobes_side_car(tmp_path, in_place, twin):
    exiftool("-o", tmp_path / "a.xmp", image(tmp_path / "a.jpg"))
    if not twin:
        (tmp_path / "a.jpg").unlink()
    (tmp_path / "a.NEF").write_bytes(b"raw")
    write(tmp_path, in_place=in_place)
    assert read(tmp_path) == [["z", "y", "x"]] == [metadata(tmp_path / "a.xmp")[SUBJECT]]
    assert (len(contents(tmp_path)), contents(tmp_path)["a.NEF"]) == (2 + twin, b"raw")


def test_a_raw_file_and_its_jpeg_each_keep_their_order_if_both_are_named(tmp_path):
    exiftool("-o", tmp_path / "a.xmp", image(tmp_path / "a.jpg"))
    files = [tmp_path / "a.NEF", image(tmp_path / "a.jpg", keywords=["own"])]
    files[0].write_bytes(b"raw")
    photos = list(read_photos(*files))
    write_images(photos, map(backwards, photos))
    assert list(map(read, files)) == [[["z", "y", "x"]], [["own", "z", "y", "x"]]]
    assert metadata(tmp_path / "a.jpg.xmp")["XMP-xmp:Rating"] == 4


def test_a_side_car_of_two_equals_is_left_alone(tmp_path):
    exiftool("-o", tmp_path / "a.xmp", image(tmp_path / "a.jpg"))
    image(tmp_path / "a.png", keywords=["own"])
    assert [change.file.name for change in write(tmp_path, remove=["y"])] == ["a.jpg.xmp", "a.png.xmp"]
    assert read(tmp_path) == [["z", "x"], ["own", "z", "x"]]


@both_ways
def test_a_link_stays_a_link(tmp_path, in_place):
    (album := tmp_path / "album").mkdir()
    (album / "b.jpg").symlink_to(image(tmp_path / "a.jpg"))
    write(album, in_place=in_place)
    assert (album / "b.jpg").is_symlink()
    assert read(album) == [["z", "y", "x"]]


@both_ways
def test_a_read_only_file_is_reported_and_the_others_are_written(tmp_path, in_place):
    locked, rejections = image(tmp_path / "a.jpg"), []
    exiftool("-o", tmp_path / "a.xmp", locked)
    image(tmp_path / "b.jpg").chmod(0o640)
    (tmp_path / "a.xmp").chmod(0o444)
    before = contents(tmp_path)
    write(tmp_path, in_place=in_place, on_reject=rejections.append)
    assert [rejection.cause for rejection in rejections] == ["not written: a.xmp is read-only"]
    assert (read(tmp_path), contents(tmp_path)["a.jpg"]) == (
        [["x", "y", "z"], ["z", "y", "x"]],
        before["a.jpg"],
    )
    assert (tmp_path / "b.jpg").stat().st_mode & 0o777 == 0o640


def test_a_file_that_exiftool_refuses_is_left_as_it_was(tmp_path):
    file, rejections = image(tmp_path / "a.jpg"), []
    (photo,) = read_photos(file)
    file.write_bytes(cut := file.read_bytes()[:60])
    write_images([photo], [backwards(photo)], in_place=True, on_reject=rejections.append)
    assert "exiftool: Error" in rejections[0].cause
    assert contents(tmp_path) == {"a.jpg": cut}


@both_ways
def test_the_last_keyword_can_be_removed(tmp_path, in_place):
    file = image(tmp_path / "a.jpg", f"-{IPTC}=x", keywords=["x"])
    write(file, remove=["x"], in_place=in_place)
    assert read(file) == [[]]


def test_an_image_with_damaged_iptc_is_left_as_it_was(tmp_path):
    file, rejections = image(tmp_path / "a.jpg", f"-{IPTC}=x", "-IPTC:City=Leeds"), []
    file.write_bytes(damaged := file.read_bytes().replace(b"\x1c\x02\x5a", b"\x1d\x02\x5a"))
    write(file, in_place=True, on_reject=rejections.append)
    assert ("would spoil" in rejections[0].cause, file.read_bytes()) == (True, damaged)


def test_only_writing_in_place_needs_exiftool(tmp_path, monkeypatch):
    file = image(tmp_path / "a.jpg")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MissingExtraError, match="apt install"):
        write(file, in_place=True)
    assert len(write(file)) == 1
