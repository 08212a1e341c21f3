"""Search in memory against a plain reading of its rule, and the sample's drawings."""

from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.index.relevance import relevance_of
from tagrank_es.sample.photos import sample_photos
from tests.service.running import in_memory

WORDS = st.sampled_from(["dog", "Dog", "sea", "sky", "d700"])
PHOTO = st.fixed_dictionaries({"tags": st.lists(WORDS, max_size=4), "title": WORDS, "private": st.booleans()})


@given(st.lists(PHOTO, max_size=12), st.lists(WORDS, min_size=1, max_size=2))
def test_a_search_finds_the_public_photos_with_all_the_tags_best_first(photos, words):
    records, wanted = [photo | {"id": str(n)} for n, photo in enumerate(photos)], {w.lower() for w in words}
    api = in_memory(records)
    expected = {
        record["id"]: sum(
            relevance_of(tag.score, True) for tag in api.ranker.rank(record).tags if tag.tag.lower() in wanted
        )
        for record in records
        if wanted <= {tag.lower() for tag in record["tags"]} and not record["private"]
    }
    found = api.views.gallery.search(", ".join(words), "relevance", range(20))
    scores = {match.photo.id: match.score for match in found.matches}
    assert found.total == len(expected)
    assert scores == pytest.approx(expected, rel=2**-8, abs=1e-6)  # An index keeps 9 bits.
    assert list(scores.values()) == sorted(scores.values(), reverse=True)


def test_each_sample_photo_has_a_well_formed_drawing_of_its_own():
    drawings = [unquote(photo.url.removeprefix("data:image/svg+xml,")) for photo in sample_photos()]
    assert len(set(drawings)) == len(drawings)
    assert {ElementTree.fromstring(drawing).tag for drawing in drawings} == {
        "{http://www.w3.org/2000/svg}svg"
    }
