"""Each promise of the corpus protocol, against a brute-force reading of it."""

from collections import Counter

import numpy as np
import pytest

from tagrank_es import Recipe
from tagrank_es.columns.batch import HASH_LIMIT
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.counting import count_votes, popular_tags
from tagrank_es.engines.protocol import Corpus, Search, photos_as_owners, real_owners
from tagrank_es.errors import UnknownPhotoError
from tagrank_es.records import parse_record
from tests import reference
from tests.strategies import TAGS, collection

MANY_OWNERS, ONE_OWNER = (1, 150, 40), (2, 60, 1)
BOTH = pytest.mark.parametrize("shape", [MANY_OWNERS, ONE_OWNER], ids=["many-owners", "one-owner"])


def public(records):
    return [record for record in records if not record.get("private")]


def encode(records):
    return Recipe().encode(list(map(parse_record, records)))


def search(corpus, records, k, way="sparse", pool=None):
    batch = encode(records)
    able = batch.has_vector("visual") if way == "vectors" else batch.has_concepts("visual")
    owners = real_owners if corpus.statistics().by_owner else photos_as_owners
    return corpus.nearest(batch, [Search("visual", way, k, able, pool, owners)])[0]


def ids_of(corpus, voters):
    rows = zip(voters.handles.tolist(), voters.found, strict=True)
    hashes = [voters.table.hashes[handles[:found]].tolist() for handles, found in rows]
    ids = corpus.public_ids({voter for row in hashes for voter in row})
    return [[ids[voter] for voter in row] for row in hashes]


@BOTH
def test_statistics_count_public_photos(corpus_of, shape):
    corpus, photos = corpus_of(collection, *shape), public(collection(*shape))
    statistics = corpus.statistics()
    assert isinstance(corpus, Corpus)
    assert statistics is corpus.statistics()
    assert statistics.photos == len(photos)
    assert statistics.by_owner == (shape == MANY_OWNERS)
    assert statistics.frequencies == Counter(tag for photo in photos for tag in photo["tags"])
    assert statistics.with_concepts["geo"] == sum(bool(photo["concepts"]["geo"]) for photo in photos)
    assert not statistics.with_concepts.get("place")
    assert not statistics.with_vectors


def test_the_sample_is_the_public_photos_by_hash(corpus_of):
    sample = corpus_of(collection, *MANY_OWNERS).statistics().sample
    expected = encode(sorted(public(collection(*MANY_OWNERS)), key=reference.id_hash))
    assert sample.hashes.tolist() == expected.hashes.tolist()
    assert sample.owners.tolist() == expected.owners.tolist()
    assert sample.tags.lists() == expected.tags.lists()
    assert sample.concepts["visual"].dicts() == expected.concepts["visual"].dicts()


@BOTH
@pytest.mark.parametrize("k", [1, 7, 1000])
def test_voters_are_the_nearest_photos_of_other_owners(corpus_of, shape, k):
    corpus, records = corpus_of(collection, *shape), collection(*shape)
    # Newcomers, and an indexed photo that has changed hands.
    askers = [*records[:12], *collection(9, 4, shape[2]), records[20] | {"owner": "another"}]
    voters = search(corpus, askers, k)
    for asker, ids, similarities in zip(
        askers[:-1], ids_of(corpus, voters), voters.similarities, strict=False
    ):
        expected = reference.voters(asker, public(records), ["visual"], k)
        assert ids == [voter["id"] for voter in expected]
        assert similarities[: len(ids)].tolist() == [reference.cosine(asker, v, "visual") for v in expected]
    assert records[20]["id"] not in ids_of(corpus, voters)[-1]


@pytest.mark.parametrize("pool", [HASH_LIMIT // 2, HASH_LIMIT // 4], ids=["half", "quarter"])
def test_a_pool_holds_the_lowest_hashes(corpus_of, pool):
    corpus, records = corpus_of(collection, *MANY_OWNERS), collection(*MANY_OWNERS)
    pooled = [record for record in public(records) if reference.id_hash(record) < pool]
    expected = [[v["id"] for v in reference.voters(asker, pooled, ["visual"], 8)] for asker in records[:12]]
    assert ids_of(corpus, search(corpus, records[:12], 8, pool=pool)) == expected


def test_only_the_asking_photos_get_voters(corpus_of):
    askers, asking = collection(*MANY_OWNERS)[:3], np.array([False, True, False])
    searches = [Search("text", "sparse", 5, asking, None), Search("text", "sparse", 3, ~asking, None)]
    some, others = corpus_of(collection, *MANY_OWNERS).nearest(encode(askers), searches)
    assert (some.found.tolist(), others.found.tolist()) == ([0, 5, 0], [3, 0, 3])


def test_votes_are_counted_at_each_depth(corpus_of):
    corpus, records = corpus_of(collection, *MANY_OWNERS), collection(*MANY_OWNERS)
    tags_of = {record["id"]: record["tags"] for record in records}
    neighbours, depths = [search(corpus, records[:8], k) for k in (30, 4)], [2, 10, 250]
    asked = [[*TAGS, "nobody's"], [], *(record["tags"] for record in records[2:8])]
    expected = [
        [
            [
                sum(tag in tags_of[voter] for voter in ids[:depth])
                for tags, ids in zip(asked, ids_of(corpus, ballot), strict=True)
                for tag in tags
            ]
            for depth in depths
        ]
        for ballot in neighbours
    ]
    assert [count_votes(SparseRows.of(asked), voters, depths).tolist() for voters in neighbours] == expected


def test_popular_tags_tie_by_name(corpus_of):
    corpus, records = corpus_of(collection, *MANY_OWNERS), collection(*MANY_OWNERS)
    tags_of, ballot = {record["id"]: record["tags"] for record in records}, search(corpus, records[:15], 12)
    for found, ids in zip(popular_tags(ballot, 3).dicts(), ids_of(corpus, ballot), strict=True):
        votes = Counter(tag for voter in ids for tag in tags_of[voter])
        assert list(found.items()) == sorted(votes.items(), key=lambda pair: (-pair[1], pair[0]))[:3]


ODD_NAMES = ["a.b", "a", ".", "..a", "b.", " ", "a b", '"', "\\", "*", "_id", "桥", "\x00", "é" * 1000]


def awkward():
    concepts = {name: 1 / (number + 1) ** 3 for number, name in enumerate(ODD_NAMES)}
    full = {
        "owner": "Zoë",
        "title": "Bridges at night",
        "tags": ["Café", " Straße ", *ODD_NAMES],
        "concepts": {"visual": concepts, "geo": {"far": 1e300, "near": 1e-300}},
        "vectors": {"visual": [0.3, -1e-3, 2], "text": [1, 0]},
        "vector_model": "some/model",
        "location": {"lat": -90, "lon": 180},
        "taken": "0001-01-01T00:00:00",
    }
    ids = ["a/b?c#d", "..", "é" * 256, " x"]
    return [*(full | {"id": name, "private": name == ".."} for name in ids), {"id": "bare"}]


def test_photos_come_back_as_they_were_encoded(corpus_of):
    expected = encode(awkward()[::-1])
    found = corpus_of(awkward).photos(expected.ids)
    assert (found.ids, found.vector_model) == (expected.ids, "some/model")
    for column in ("hashes", "owners", "private"):
        assert getattr(found, column).tolist() == getattr(expected, column).tolist()
    assert (found.concepts.keys(), found.vectors.keys()) == (
        expected.concepts.keys(),
        expected.vectors.keys(),
    )
    pairs = [(found.spellings, expected.spellings), (found.autotags, expected.autotags)]
    for ours, theirs in pairs + [(found.concepts[m], expected.concepts[m]) for m in expected.concepts]:
        assert ours.lists() == theirs.lists()
        np.testing.assert_array_equal(ours.weights, theirs.weights, strict=True)
    for modality, vectors in expected.vectors.items():
        np.testing.assert_array_equal(found.vectors[modality], vectors, strict=True)
    with pytest.raises(UnknownPhotoError, match="'nobody'"):
        corpus_of(awkward).photos(["bare", "nobody"])


def test_odd_names_are_searched_and_counted_as_text(corpus_of):
    corpus = corpus_of(awkward)
    askers = [{"id": "new", "concepts": {"visual": {name: 1}}} for name in [*ODD_NAMES, "a.", "b"]]
    voters = search(corpus, askers, 5)
    assert voters.found.tolist() == [1] * len(ODD_NAMES) + [0, 0]
    asked = SparseRows.of([["*", "a.b", "strasse", ".*", "\x00"]] + [[]] * (len(askers) - 1))
    assert count_votes(asked, voters, [5]).tolist() == [[1, 1, 1, 0, 1]]


def with_vectors():
    """One owner's burst of 450 near twins, beside 60 other owners."""
    random = np.random.default_rng(0)
    vectors = [*random.normal(size=(60, 6)), *(1 + random.normal(0, 0.01, (450, 6)))]
    return [
        {"id": str(n), "owner": f"o{min(n, 60)}", "tags": ["sea"], "vectors": {"visual": vector.tolist()}}
        for n, vector in enumerate(vectors)
    ]


def test_dense_voters_are_found_behind_one_owners_burst(corpus_of):
    corpus, records = corpus_of(with_vectors), with_vectors()
    statistics, vectors = corpus.statistics(), encode(records).vectors["visual"]
    assert (statistics.dimensions, statistics.with_vectors) == ({"visual": 6}, {"visual": 510})
    assert sorted(statistics.sample.vectors["visual"].tolist()) == sorted(vectors.tolist())
    voters = search(corpus, [records[100]], 50, "vectors")
    positive = sorted((s for s in (vectors[:60] @ vectors[100]).tolist() if s > 0), reverse=True)
    found = voters.similarities[0, : voters.found[0]].tolist()
    # Elasticsearch's graph may miss a neighbour, but what it finds has its exact similarity.
    assert found == [similarity for similarity in positive if similarity in found]
    assert len(found) >= 0.9 * len(positive) > 20


def test_a_collection_with_no_public_photo_has_no_voters(corpus_of):
    def all_private():
        return [record | {"private": True} for record in collection(3, 5, 5)]

    corpus = corpus_of(all_private)
    statistics = corpus.statistics()
    assert (statistics.photos, len(statistics.sample), statistics.frequencies) == (0, 0, {})
    assert not search(corpus, collection(3, 5, 5), 5).found.any()
