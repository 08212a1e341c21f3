import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es import Ranker, Settings, rank
from tests import reference
from tests.strategies import PAPER_MODALITIES, collection


def triples(photo):
    return [(tag.tag, tag.score, tag.source) for tag in photo.tags]


def scores(photo):
    return {tag.tag: tag.score for tag in photo.tags}


def photo(name, tags, owner=None, **concepts):
    bags = {modality: dict.fromkeys(names.split(), 0.5) for modality, names in concepts.items()}
    return {"id": name, "owner": owner, "tags": tags.split(), "concepts": bags}


@given(
    seed=st.integers(0, 10**6),
    photos=st.integers(1, 40),
    owners=st.sampled_from([1, 3, 12, 100]),
    modalities=st.sets(st.sampled_from(PAPER_MODALITIES), min_size=1).map(tuple),
    k=st.sampled_from([1, 2, 5, 50, 1000]),
    fusion=st.sampled_from(["early", "equal", "recall"]),
)
def test_scores_equal_the_formulas(seed, photos, owners, modalities, k, fusion):
    records = collection(seed, photos, owners)
    ranked = rank(records, Settings(method="vote", modalities=modalities, k=k, fusion=fusion))
    for record, result in zip(records, ranked, strict=True):
        assert triples(result) == reference.vote(record, records, modalities, k, fusion)


@pytest.mark.parametrize(("owners", "k"), [(1, 7), (40, 5), (3000, 100)])
def test_scores_equal_the_formulas_across_several_blocks_of_photos(owners, k):
    records = collection(owners, 14_000, owners)
    ranker = Ranker(records, Settings(method="vote", modalities=("visual",), k=k))
    for record in records[:6]:
        assert triples(ranker.rank(record)) == reference.vote(record, records, ["visual"], k, "recall")


@pytest.mark.parametrize("method", ["vote", "learned"])
def test_order_and_threads_change_nothing(method):
    records, settings = collection(7, 1500, 200), Settings(method=method, k=10, suggest=2)
    expected = {result.id: result for result in Ranker(records, settings, threads=1).rank_many(records)}
    random.Random(1).shuffle(records)
    assert {
        result.id: result for result in Ranker(records, settings, threads=5).rank_many(records)
    } == expected


WORKED = [
    photo("seed", "night dog sea", visual="fur", geo="beach"),
    photo("a", "dog", visual="fur"),
    photo("b", "dog night", visual="fur"),
    photo("c", "sea", geo="beach"),
    photo("d", "tree", visual="leaf"),
]


def test_recall_fusion_by_hand():
    ranker = Ranker(WORKED, Settings(method="vote", modalities=("geo", "visual")))
    # Two of the seed's tags get a vote from its 2 visual voters, and one from its 1 geo voter.
    assert scores(ranker.rank("seed")) == pytest.approx(
        {
            "dog": 2 / 3 * (2 - 2 * 3 / 5) + 1 / 3 * (0 - 3 / 5),
            "night": 2 / 3 * (1 - 2 * 2 / 5) + 1 / 3 * (0 - 2 / 5),
            "sea": 2 / 3 * (0 - 2 * 2 / 5) + 1 / 3 * (1 - 2 / 5),
        },
        abs=1e-6,
    )


def test_the_papers_names_choose_modalities():
    by_name, by_list = Settings(method="nvgvc"), Settings(method="vote", modalities=("visual", "geo"))
    assert (
        list(rank(WORKED, by_name))
        == list(rank(WORKED, by_list))
        != list(rank(WORKED, Settings(method="nvvc")))
    )


def test_place_stands_in_where_there_is_no_geo():
    here = {"location": {"lat": 56, "lon": -3.39}}
    records = [
        photo("plain", "bridge") | here,
        photo("rich", "bridge", geo="pier") | here,
        photo("c", "x", geo="pier"),
    ]
    ranker = Ranker(records, Settings(method="vote"))
    assert [found.modality for found in ranker.explain("plain").modalities] == ["text", "place"]
    assert [found.modality for found in ranker.explain("rich").modalities] == ["geo", "text"]


def test_an_explanation_adds_up_to_the_score():
    ranker = Ranker(collection(3, 60, 30), Settings(method="vote", k=5))
    explained = ranker.explain(collection(4, 1, 1)[0] | {"tags": ["dog", "sea", "tree"]})
    weights = {found.modality: found.weight for found in explained.modalities}
    for tag in explained.tags:
        total = sum(weights[tally.modality] * (tally.votes - tally.prior) for tally in tag.tallies)
        assert tag.score == pytest.approx(total, abs=1e-6)
        for tally, found in zip(tag.tallies, explained.modalities, strict=True):
            assert tally.votes == sum(tag.tag in voter.tags for voter in found.voters)


def test_suggestions_are_the_best_scoring_tags_that_the_photo_lacks():
    records = [
        photo("seed", "dog", visual="fur"),
        *(photo(f"n{n}", "puppy dog", visual="fur") for n in range(3)),
    ]
    records += [photo(f"far{n}", "tree", visual="leaf") for n in range(4)]
    ranked = Ranker(records, Settings(method="nvvc", suggest=3)).rank("seed")
    assert triples(ranked) == [("puppy", 3 - 3 * 3 / 8, "suggested"), ("dog", 3 - 3 * 4 / 8, "user")]


def test_min_score_reports_what_it_removes_and_spares_the_keep_list():
    settings = Settings(method="nvgvc", min_score=0.1, keep=frozenset({"SEA"}))
    ranked = Ranker(WORKED, settings).rank("seed")
    assert ([tag.tag for tag in ranked.tags], [tag.tag for tag in ranked.removed]) == (
        ["dog", "sea"],
        ["night"],
    )
