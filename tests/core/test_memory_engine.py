import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es import Ranker, Settings, TagrankError
from tagrank_es.methods import context
from tests import reference
from tests.strategies import collection


def voter_ids(ranker, photo):
    return [voter.id for found in ranker.explain(photo).modalities for voter in found.voters]


@given(seed=st.integers(0, 10**6), photos=st.integers(2, 300), k=st.sampled_from([1, 10, 200]))
def test_dense_voters_are_the_nearest_of_each_other_owner(seed, photos, k):
    vectors = np.random.default_rng(seed).choice([-1, 1], (photos, 16))  # Exact at any precision, with ties.
    records = [
        {"id": f"p{n}", "owner": f"o{n // 2}", "vectors": {"visual": row}} for n, row in enumerate(vectors)
    ]
    similarities, owner, nearest = vectors @ vectors[0], reference.owner_rule(records), {}
    for n in sorted(range(photos), key=lambda n: (-similarities[n], reference.id_hash(records[n]))):
        if similarities[n] > 0 and owner(records[n]) != owner(records[0]):
            nearest.setdefault(owner(records[n]), records[n]["id"])
    assert voter_ids(Ranker(records, Settings(method="nvvc", k=k)), "p0") == list(nearest.values())[:k]


def test_vectors_come_before_concepts_unless_the_retriever_says_otherwise():
    records = [
        {"id": "seed", "vectors": {"visual": [1, 0]}, "concepts": {"visual": {"dog": 1}}},
        {"id": "by-vector", "vectors": {"visual": [1, 0.1]}, "concepts": {"visual": {"cat": 1}}},
        {"id": "by-concept", "vectors": {"visual": [-1, 0]}, "concepts": {"visual": {"dog": 1}}},
    ]
    assert voter_ids(Ranker(records, Settings(method="nvvc")), "seed") == ["by-vector"]
    assert voter_ids(Ranker(records, Settings(method="nvvc", retriever="sparse")), "seed") == ["by-concept"]
    with pytest.raises(TagrankError, match="needs an index"):
        Ranker(records, Settings(method="nvvc", retriever="mlt")).rank("seed")
    with pytest.raises(TagrankError, match="has 3 numbers, where the voters have 2"):
        Ranker(records, Settings(method="nvvc")).rank({"id": "new", "vectors": {"visual": [1, 2, 3]}})


def test_a_large_collection_votes_from_a_pool_unless_exact(monkeypatch):
    monkeypatch.setattr(context, "POOL_SIZE", 100)
    records = [record | {"private": False, "owner": None} for record in collection(5, 400, 1)]
    pool = [record for record in records if reference.id_hash(record) < 2**63 // 4]
    for exact, voting in ((False, pool), (True, records)):
        ranker = Ranker(records, Settings(method="nvsc", k=20, exact=exact))
        expected = reference.voters(records[0], voting, ["text"], 20)
        assert voter_ids(ranker, records[0]) == [record["id"] for record in expected]


def test_an_empty_or_all_private_collection_still_ranks():
    record = {"id": "a", "tags": ["dog"], "private": True, "concepts": {"visual": {"dog": 0.5}}}
    for voters in ([], [record]):
        assert Ranker(voters, Settings(method="vote")).rank(record).tags[0].score == 0
