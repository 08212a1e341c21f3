"""When image files are looked at."""

import os

import numpy as np
import pytest
from msgspec.structs import replace

from tagrank_es import read_photos
from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo
from tagrank_es.vision import DEFAULT_MODEL, DESCRIPTOR, concepts, pixels
from tagrank_es.vision.pixels import NOT_LOOKED_AT, model_for_files, with_pixels


@pytest.fixture(autouse=True)
def few_concepts(monkeypatch):
    monkeypatch.setattr(concepts, "default_vocabulary", lambda: ["circle", "triangle"])


@pytest.mark.parametrize(
    ("vision", "made_by", "expected"),
    [
        (None, None, DEFAULT_MODEL),
        (None, DEFAULT_MODEL, DEFAULT_MODEL),
        (None, "some/other", None),
        (None, DESCRIPTOR, DESCRIPTOR),
        (False, DEFAULT_MODEL, None),
        ("some/other", None, "some/other"),
    ],
)
def test_the_model_for_files(vision, made_by, expected):
    assert model_for_files(vision, made_by) == expected


def test_a_photo_keeps_its_own_vector_wherever_it_stands(folder):
    first, second, third = read_photos(folder)
    second = replace(second, vectors={"visual": np.ones(768, np.float32)})
    seen = list(with_pixels([first, second, third], None, on_notice=pytest.fail))
    assert seen[1] is second and seen[0].vector_model == seen[2].vector_model == DEFAULT_MODEL


def test_a_damaged_image_is_rejected_only_if_the_model_was_asked_for(folder):
    photos = list(read_photos(folder / "red circle.jpg"))
    os.truncate(folder / "red circle.jpg", 1_000)
    assert list(with_pixels(photos, None, on_notice=pytest.fail)) == photos
    with pytest.raises(RecordError, match="red circle"):
        list(with_pixels(photos, DEFAULT_MODEL, on_notice=pytest.fail))


def test_without_the_extra_one_line_says_so_if_there_are_images(folder, monkeypatch):
    monkeypatch.setattr(pixels, "installed", lambda: False)
    photos, notices = list(read_photos(folder)), []
    list(with_pixels([Photo(id="record")], None, on_notice=notices.append))
    list(with_pixels(photos, False, on_notice=notices.append))
    assert list(with_pixels(photos, None, on_notice=notices.append)) == photos
    assert notices == [NOT_LOOKED_AT]
