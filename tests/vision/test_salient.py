import json
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, strategies
from msgspec.structs import replace
from PIL import Image, ImageDraw

from tagrank_es import Settings, rank, read_photos
from tagrank_es.errors import RecordError, SettingsError
from tagrank_es.photo import Photo
from tagrank_es.vision import DEFAULT_MODEL
from tagrank_es.vision.extract import Visuals, with_visuals
from tagrank_es.vision.regions import Region, salient_region, tag_region
from tagrank_es.vision.saliency import saliency
from tagrank_es.vision.tags import TagEmbedder


def holds(region, x, y):
    left, top, right, bottom = region.box
    return left < x < right and top < y < bottom


def as_file(picture, **options):
    picture.save(file := BytesIO(), "PNG", **options)
    return file.getvalue()


@pytest.fixture
def two_shapes():
    picture = Image.new("RGB", (480, 320), "white")
    ImageDraw.Draw(picture).ellipse((50, 40, 190, 180), "red")
    ImageDraw.Draw(picture).polygon([(360, 130), (440, 280), (280, 280)], "blue")
    return picture


@given(strategies.integers(0, 8), strategies.integers(0, 8))
def test_a_block_unlike_the_rest_is_salient_also_at_the_border(top, left):
    block = np.zeros((14, 14), bool)
    block[top : top + 5, left : left + 5] = True
    weights = saliency((block.reshape(-1, 1) == block.ravel()).astype(np.float32)).reshape(14, 14)
    assert block.flat[weights.argmax()] and weights[~block].max() < 0.05


def test_patches_that_are_all_alike_leave_the_centre():
    region = Region.of(saliency(np.ones((196, 196), np.float32)))
    assert holds(region, 0.5, 0.5) and not holds(region, 0.05, 0.05)


def test_the_salient_region_is_the_subject_and_not_the_centre():
    picture = Image.new("RGB", (480, 320), "skyblue")
    ImageDraw.Draw(picture).ellipse((310, 170, 430, 290), "red")
    region = salient_region(as_file(picture))
    assert holds(region, 370 / 480, 230 / 320) and not holds(region, 0.45, 0.4)


def test_each_tag_gets_its_own_region_and_a_wrong_tag_none(two_shapes, computed):
    circle, triangle, horse = (
        tag_region(as_file(two_shapes), tag) for tag in ("Red circle", "blue triangle", "horse")
    )
    assert holds(circle, 0.25, 0.35) and not holds(circle, 0.75, 0.7)
    assert holds(triangle, 0.75, 0.7) and not holds(triangle, 0.25, 0.35)
    assert horse is None
    assert (
        np.shape(circle.weights) == (14, 14) and np.min(circle.weights) == 0 and np.max(circle.weights) == 1
    )
    TagEmbedder().embed(["red circle"])
    assert computed["embed_texts"].count("a photo of red circle") == 2  # So it was not kept.


def test_a_region_is_that_of_the_upright_image(two_shapes):
    exif = Image.Exif()
    exif[0x0112] = 3  # Upside down.
    assert salient_region(as_file(two_shapes.rotate(180), exif=exif)) == salient_region(as_file(two_shapes))


def test_an_unusable_image_has_no_region(tmp_path):
    for image in (b"no image", tmp_path / "missing.jpg"):
        with pytest.raises(RecordError):
            salient_region(image)


def test_the_subject_gains_on_its_background(shared_data):
    pictures = shared_data / "samples" / "photos"
    scene = Image.open(pictures / "tanners_ridge.jpg").convert("RGB")
    scene.paste(Image.open(pictures / "prairie_falcon.jpg").resize((360, 240)), (220, 150))
    photo = Visuals(DEFAULT_MODEL, ["a"]).add_to(Photo(id="1", tags=["falcon", "forest"]), as_file(scene))

    def lead(method):
        scores = {tag.tag: tag.score for tag in next(iter(rank([photo], Settings(method=method)))).tags}
        return scores["falcon"] - scores["forest"]

    assert lead("salient") > lead("zero-shot")


def test_the_score_mixes_both_cosines_and_a_photo_with_no_region_is_unscored():
    dog, cat = TagEmbedder().embed(["dog", "cat"])
    both = Photo(id="both", tags=["cat", "dog"], vectors={"visual": dog, "salient": cat})
    bare = replace(both, id="bare", vectors={"visual": dog})
    scored, unscored = rank([both, bare], Settings(method="salient"))
    expected = {"dog": 1 + dog @ cat / 10, "cat": dog @ cat + 1 / 10}
    assert {tag.tag: tag.score for tag in scored.tags} == pytest.approx(expected, abs=2e-3)
    assert [tag.score for tag in unscored.tags] == [None, None]
    with pytest.raises(SettingsError, match=r"vectors\.salient"):
        list(rank([bare], Settings(method="salient")))


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_the_region_travels_in_records(tagrank, folder, tmp_path, ending):
    (tmp_path / "concepts.txt").write_text("shape\n")
    records = tmp_path / f"photos.{ending}"
    tagrank("extract", folder, "--vision", "--concepts", tmp_path / "concepts.txt", "-o", records)
    direct = with_visuals(read_photos(folder), DEFAULT_MODEL, ["shape"])
    for stored, photo in zip(read_photos(records), direct, strict=True):
        assert stored.vectors["salient"] == pytest.approx(photo.vectors["salient"], abs=1e-4)
    lines = tagrank("rank", records, "--method", "salient").stdout.splitlines()
    assert len(list(map(json.loads, lines))) == 3
