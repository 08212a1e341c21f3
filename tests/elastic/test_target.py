from dataclasses import replace

import pytest

from tagrank_es import Correction
from tagrank_es.elastic.errors import ClusterError, MissingIndexError, UnsuitableIndexError
from tagrank_es.index.options import IngestOptions, RerankOptions, Target
from tagrank_es.index.target import Copied
from tests.elastic.helpers import PUBLIC, VOTE, hits, versions

PHOTO, OTHER = [record for record in PUBLIC if {"dog", "nikond90"} <= set(record["tags"])][:2]
DOCUMENT = {"caption": "A dog", "embedding": [0.6, 0.8], "nested": {"a": 1}}
PROPERTIES = {"embedding": {"type": "dense_vector", "dims": 2}}


def make_target(index, body=None, document=DOCUMENT, **params):
    name = f"{index.name}-theirs"
    index.cluster.request("PUT", [name], body or {"mappings": {"properties": PROPERTIES}})
    for photo_id in (PHOTO["id"], OTHER["id"], "theirs-alone"):
        index.cluster.request("PUT", [name, "_doc", photo_id], document, refresh="true", **params)
    return name


def test_relevance_is_copied_and_nothing_else_changes(filled):
    name = make_target(filled)
    options, before = RerankOptions(into=Target(name, "tag_rank")), filled.cluster.request("GET", [name])
    assert filled.rerank(VOTE, replace(options, dry_run=True)).copied == Copied(written=2, absent=118)
    assert (filled.cluster.request("GET", [name]), max(versions(filled, name).values())) == (before, 2)

    assert filled.rerank(VOTE, options).copied == Copied(written=2, absent=118)
    assert len(hits(filled, name)) == 3
    stored = filled.cluster.get_many(name, [PHOTO["id"]], [*DOCUMENT])[0]
    assert stored == DOCUMENT | {"embedding": pytest.approx([0.6, 0.8])}
    theirs = filled.cluster.search(name, {"query": {"term": {"tag_rank": "dog"}}})["hits"]["hits"]
    ours = {
        match.photo.id: round(match.score, 5) for match in filled.search("dog", size=100, tagged=True).matches
    }
    assert {hit["_id"]: hit["_score"] for hit in theirs} == pytest.approx(
        {photo["id"]: ours[photo["id"]] for photo in (PHOTO, OTHER)}, abs=1e-5
    )
    assert filled.rerank(VOTE, options).copied == Copied(unchanged=2, absent=118)


def test_a_removed_tag_and_a_photo_made_private_lose_their_scores(filled):
    name = make_target(filled)
    options = RerankOptions(into=Target(name))
    filled.rerank(VOTE, options)
    filled.ingest([PHOTO | {"tags": ["dog"]}, OTHER | {"private": True}])
    filled.rerank(VOTE, options)
    filled.cluster.refresh(name)
    assert [filled.cluster.count(name, {"term": {"relevance": tag}}) for tag in ("dog", "nikond90")] == [1, 0]


UNSAFE = {
    "leaves fields out": ({"mappings": {"_source": {"excludes": ["embedding"]}}}, {}),
    "`_source` leaves": ({"mappings": {"_source": {"includes": ["caption"]}}}, {}),
    "keeps no `_source`": ({"mappings": {"_source": {"enabled": False}}}, {}),
    "synthetic": ({"settings": {"index.mapping.source.mode": "synthetic"}}, {}),
    "custom routing": ({"mappings": {"_routing": {"required": True}}}, {"routing": "a"}),
    "uses custom routing": ({"settings": {"number_of_shards": 2}}, {"routing": "a"}),
    "of its own": ({"mappings": {"properties": {"relevance": {"type": "sparse_vector"}}}}, {}),
    "its documents have a field": ({"mappings": {"dynamic": False}}, {}),
}


def test_a_target_that_could_lose_anything_is_refused(filled):
    unranked = versions(filled)
    for message, (body, params) in UNSAFE.items():
        name = make_target(
            filled, body, DOCUMENT | ({} if params else {"relevance": {"theirs": 1}}), **params
        )
        before = versions(filled, name), filled.cluster.request("GET", [name])
        with pytest.raises(UnsuitableIndexError, match=message):
            filled.rerank(VOTE, RerankOptions(into=Target(name)))
        assert (versions(filled, name), filled.cluster.request("GET", [name])) == before
        filled.cluster.request("DELETE", [name])
    with pytest.raises(MissingIndexError):
        filled.rerank(VOTE, RerankOptions(into=Target(name)))
    with pytest.raises(UnsuitableIndexError, match="it is a tagrank index"):
        filled.rerank(VOTE, RerankOptions(into=Target(filled.name)))
    for number in range(2):
        filled.cluster.request("PUT", [f"{name}-{number}"], {"aliases": {name: {}}})
    with pytest.raises(UnsuitableIndexError, match="several indexes"):
        filled.rerank(VOTE, RerankOptions(into=Target(name)))
    assert versions(filled) == unranked


def test_the_target_is_remembered_until_it_is_forgotten(filled):
    name = make_target(filled)
    filled.rerank(VOTE, RerankOptions(into=Target(name, "tag_rank")))
    filled.cluster.request("PUT", [name, "_doc", PHOTO["id"]], DOCUMENT)
    assert filled.rerank().copied == Copied(written=1, unchanged=1, absent=118)
    filled.correct(Correction("reject", PHOTO["id"], "dog"))
    assert filled.cluster.count(name, {"term": {"tag_rank": "dog"}}) == 1
    filled.ingest([OTHER | {"private": True}], IngestOptions(rank=True))
    assert not filled.cluster.count(name, {"term": {"tag_rank_weights": "dog"}})

    filled.cluster.request("DELETE", [name])
    with pytest.raises(MissingIndexError, match="--no-into"):
        filled.rerank()
    assert filled.rerank(None, RerankOptions(into=False)).copied is filled.rerank().copied is None


def test_the_text_field_is_analysed_as_their_text_is(filled):
    text = {"type": "text", "analyzer": "simple", "fields": {"exact": {"type": "text"}}}
    name = make_target(filled, {"mappings": {"properties": {"caption": text}}})
    filled.rerank(VOTE, RerankOptions(into=Target(name)))
    mapped = filled.cluster.request("GET", [name, "_mapping"])[name]["mappings"]["properties"]
    assert (mapped["search_text"]["analyzer"], mapped["search_weights"]["type"]) == (
        "simple",
        "sparse_vector",
    )


@pytest.mark.parametrize("dynamic", [True, False])
def test_a_search_field_of_their_own_is_left_alone(filled, dynamic, caplog):
    name = make_target(filled, {"mappings": {"dynamic": dynamic}}, {"search_text": "theirs"})
    assert filled.rerank(VOTE, RerankOptions(into=Target(name))).copied.written == 2
    assert filled.rerank().copied.unchanged == 2
    stored = filled.cluster.get_many(name, [PHOTO["id"]], ["relevance", "search_*"])[0]
    assert (stored.keys(), stored["search_text"]) == ({"relevance", "search_text"}, "theirs")
    assert "it has a field 'search_text'" in caplog.text


def test_the_modes_of_version_9(filled):
    body = {"settings": {"index.mode": "vectordb_document"}, "mappings": {"properties": PROPERTIES}}
    try:
        name = make_target(filled, body)
    except ClusterError as error:
        assert "VECTORDB_DOCUMENT" in str(error)
        pytest.skip("version 8 has no such mode")
    before = filled.cluster.get_many(name, [PHOTO["id"]], [*DOCUMENT])
    assert filled.rerank(VOTE, RerankOptions(into=Target(name))).copied.written == 2
    assert filled.cluster.get_many(name, [PHOTO["id"]], [*DOCUMENT]) == before
    assert before[0].keys() == DOCUMENT.keys()
    filled.cluster.request("PUT", [f"{name}-2"], {"settings": {"index.disable_sequence_numbers": True}})
    with pytest.raises(UnsuitableIndexError, match="sequence numbers"):
        filled.rerank(VOTE, RerankOptions(into=Target(f"{name}-2")))
