from dataclasses import replace

import pytest

from tagrank_es import rank
from tagrank_es.errors import SettingsError
from tagrank_es.index.options import RerankOptions
from tagrank_es.photo import Location
from tagrank_es.search.relevance import relevance_of
from tagrank_es.search.tagged import readings
from tests import reference
from tests.elastic.helpers import PRIVATE, PUBLIC, RECORDS, VOTE


def ids(found):
    return [match.photo.id for match in found.matches]


@pytest.mark.parametrize("tags", [["dog"], ["sea", "border collie"]])
def test_photos_come_by_their_tags_relevance(ranked, tags):
    scores = {photo.id: {tag.tag: tag.score for tag in photo.tags} for photo in rank(RECORDS, VOTE)}
    having = sorted((record for record in PUBLIC if set(tags) <= set(record["tags"])), key=reference.id_hash)
    expected = {r["id"]: sum(relevance_of(scores[r["id"]][tag], False) for tag in tags) for r in having}
    found = ranked.search([tag.upper() for tag in tags], size=100)
    assert {match.photo.id: match.score for match in found.matches} == pytest.approx(expected, rel=2**-8)
    assert [match.score for match in found.matches] == sorted((m.score for m in found.matches), reverse=True)
    assert found.total == len(having) > 3
    assert ids(ranked.search(tags, size=2, offset=1)) == ids(found)[1:3]
    assert ids(ranked.search(tags, size=100, order="match")) == list(expected)


def test_an_unranked_photo_is_found_last(ranked):
    place = {"lat": 1.5, "lon": 2.5}
    ranked.ingest([{"id": "new", "tags": ["Dog"], "title": "Rex", "url": "rex.jpg", "location": place}])
    last = ranked.search("dog", size=100, tagged=True).matches[-1]
    assert (last.score, last.photo.ranking, last.photo.tags) == (0, None, ["Dog"])
    assert (last.photo.title, last.photo.url, last.photo.location) == ("Rex", "rex.jpg", Location(1.5, 2.5))
    assert "new" in ids(ranked.search("dogs", size=200))


def test_no_query_on_its_content_finds_a_private_photo(index):
    secret = {"owner": "secret", "title": "secret", "tags": ["secret"], "location": {"lat": 1, "lon": 1}}
    index.ingest([*RECORDS, PRIVATE[0] | secret, secret | {"id": "shown"}])
    index.rerank(VOTE)
    fields = ["owner", "title", "tags", "relevance", "concepts.text", "terms.text", "ranking.best_tag"]
    for query in [*({"term": {field: "secret"}} for field in fields), {"exists": {"field": "location"}}]:
        assert index.cluster.count(index.name, query) == 1, query
    assert index.ranking(PRIVATE[0]["id"]).tags


def test_added_tags_are_searchable_only_when_asked(ranked):
    assert ranked.search("lake", tagged=True).total == 0  # It is a visual concept, and nobody's tag.
    ranked.rerank(options=RerankOptions(added_tags=True))
    assert ranked.rerank().current == 120
    assert ranked.search("lake", tagged=True).total == sum(
        r["concepts"]["visual"].get("lake", 0) > 0.8 for r in PUBLIC
    )
    ranked.rerank(options=RerankOptions(added_tags=False))
    assert ranked.search("lake", tagged=True).total == 0


def test_a_tag_set_apart_as_noise_loses_its_relevance(ranked):
    ranked.rerank(replace(VOTE, min_score=1000))
    assert {match.score for match in ranked.search("dog", size=100, tagged=True).matches} == {0}


def test_text_is_one_tag_before_it_is_several(ranked):
    assert ranked.search("Border Collie", tagged=True).tags == ["border collie"]
    assert ranked.search("border collie, sea", tagged=True).tags == ["border collie", "sea"]
    assert ranked.search("dog sea", tagged=True).tags == ["dog", "sea"]
    for query in ("dog OR cat", "*", "no such tag"):
        found = ranked.search(query, tagged=True)
        assert (found.total, found.tags) == (0, [query.lower()])
    with pytest.raises(SettingsError, match="first 10,000"):
        ranked.search("dog", size=10, offset=9_991)


@pytest.mark.parametrize("query", ["", " ", [], [""], list(map(str, range(101)))])
def test_a_query_needs_some_tags_and_not_too_many(query):
    with pytest.raises(SettingsError, match="1 to 100 tags"):
        readings(query)
