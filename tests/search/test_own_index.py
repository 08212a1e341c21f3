"""The text field and the clause in a team's own index, with the queries of docs/relevance-field.md."""

import json
import re
from pathlib import Path

import msgspec
import pytest

from tagrank_es import Index, SettingsError
from tagrank_es.elastic.bulk import Bulk, action
from tagrank_es.index.options import RerankOptions, Target
from tagrank_es.search.clause import query_clause
from tests.search.world import SECRETS, all_photos, matches

PAGE = Path(__file__).parents[2] / "docs/relevance-field.md"
PHOTOS = all_photos()[:120] + all_photos()[600:]
TEXT = {"type": "text", "analyzer": "without_stop_words"}
ANALYSIS = {"analyzer": {"without_stop_words": {"tokenizer": "standard", "filter": ["lowercase", "stop"]}}}


@pytest.fixture(scope="module")
def index(es_url, new_index_name):
    index = Index(es_url, new_index_name())
    index.ingest(PHOTOS)
    return index


@pytest.fixture(scope="module")
def shop(index, new_index_name):
    """Searches the team's index, and gives each hit's score by its id."""
    cluster, name = index.cluster, new_index_name()
    mappings = {"properties": {"title": TEXT, "tags": TEXT}}
    cluster.request("PUT", [name], {"settings": {"analysis": ANALYSIS}, "mappings": mappings})
    documents = {
        photo.id: msgspec.json.encode({"title": photo.title, "tags": photo.tags}) for photo in PHOTOS
    }
    Bulk(cluster, name).write_all([action("index", *document) for document in documents.items()])
    index.rerank(options=RerankOptions(into=Target(name)))
    cluster.refresh(name)

    def search(query):
        hits = cluster.search(name, {"query": query, "size": 500, "_source": False})["hits"]["hits"]
        return {hit["_id"]: hit["_score"] for hit in hits}

    return search


def multi_match(text, **options):
    """The page's query, for other words."""
    (block,) = (
        block for block in re.findall("```json(.*?)```", PAGE.read_text(), re.S) if "search_text" in block
    )
    return {"multi_match": json.loads(block)["query"]["multi_match"] | {"query": text} | options}


@pytest.mark.parametrize("text", ["dog", "Dogs", "the dog"])
def test_the_text_field_finds_the_likeliest_photos_first(shop, text):
    found = shop(multi_match(text))
    assert found["bare dog"] > found["pasted dog"]
    assert {"german", "poodle"} <= found.keys()


@pytest.mark.parametrize("kind", ["best_fields", "most_fields", "cross_fields", "phrase", "phrase_prefix"])
def test_the_text_field_serves_every_type_of_multi_match(shop, kind):
    assert "manhattan" in shop(multi_match("New York", type=kind))


def test_the_text_field_is_analysed_as_their_text_is(shop):
    assert shop({"match": {"search_text": {"query": "the dog", "operator": "and"}}}).keys() >= {"bare dog"}


@pytest.mark.parametrize("text", ["Hunde", "red cars at night", 'sea "sunset"', "plant life"])
def test_the_clause_orders_photos_as_search_does(shop, index, text):
    found, expected = shop(query_clause(text, boost=5)), matches(index, text)
    weighted = [
        name for name, match in expected.items() if {r.source for r in match.reasons} <= {"tag", "inferred"}
    ]
    scores = [found[name] for name in weighted[:20]]
    assert scores == pytest.approx(sorted(scores, reverse=True), abs=1e-4)
    assert 4 < max(found.values()) <= 5
    assert found.keys() <= expected.keys()


@pytest.mark.parametrize("text", ["wombat", "plank", "dog"])
def test_neither_finds_a_private_photo(shop, text):
    found = shop({"bool": {"should": [query_clause(text), {"match": {"search_text": text}}]}})
    assert not found.keys() & {photo.id for photo in SECRETS}


@pytest.mark.parametrize("text", ["unicorn OR title:a*", '{"match_all": {}}', "(((", '"'])
def test_text_is_never_query_syntax(shop, text):
    assert shop(query_clause(text)).keys() <= {"syntax"}


@pytest.mark.parametrize("options", [{"boost": 0}, {"boost": float("nan")}, {"boost": "2"}, {"field": " "}])
def test_a_bad_option_is_refused(options):
    with pytest.raises(SettingsError, match=next(iter(options))):
        query_clause("dog", **options)
