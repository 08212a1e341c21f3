"""With `vision`, the image-text model answers for a word that no tag covers."""

import numpy as np
import pytest

from tagrank_es import Index, Ranker, Settings
from tagrank_es.vision import installed
from tests.search.world import matches, photo

pytestmark = pytest.mark.skipif(not installed(), reason="it needs the vision extra")

THINGS = ["accordion", "volcano", "bicycle", "teapot", "dog"]


@pytest.fixture(scope="module")
def photos():
    """Each photo's vector is that of a sentence about what it shows. Just the dogs are tagged."""
    from tagrank_es.vision.tags import TagEmbedder

    vectors = dict(zip(THINGS, TagEmbedder().embed([f"an old {thing}" for thing in THINGS]), strict=True))
    return [
        photo(
            f"{thing} {number}",
            ["dog"] * (thing == "dog"),
            vectors={"visual": np.array(vector)},
            private=number == 3,
        )
        for thing, vector in vectors.items()
        for number in range(4)
    ]


@pytest.fixture(scope="module", params=["memory", pytest.param("server", marks=pytest.mark.elasticsearch)])
def search(request, photos):
    if request.param == "memory":
        ranker = Ranker(photos, Settings(vision=False))
        return lambda text, vision: matches(ranker.changed(vision=vision), text)
    index = Index(request.getfixturevalue("es_url"), request.getfixturevalue("new_index_name")())
    index.ingest(photos)
    index.rerank()
    return lambda text, vision: matches(index, text, vision=vision)


def test_the_model_finds_public_photos_of_a_word_that_nobody_typed(search):
    assert search("volcanoes", False) == {}
    found = search("volcanoes", True)
    assert set(found) == {"volcano 0", "volcano 1", "volcano 2"}
    assert {match.reasons[0].source for match in found.values()} == {"image"}


def test_it_is_not_asked_about_a_word_that_tags_cover(search):
    assert search("dog", True) == search("dog", False) != {}
