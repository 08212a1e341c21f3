import json
import os
import subprocess
import sys
from math import log2

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es import Ranker, Settings, read_photos
from tagrank_es.evaluation.agreement import agreement
from tagrank_es.evaluation.coverage import Coverage, coverage
from tagrank_es.evaluation.intervals import compare
from tagrank_es.evaluation.measures import Confusion, LabelledRanking, average_precisions, ndcg, precision_at
from tagrank_es.methods.context import QueryContext
from tagrank_es.readers.labels import read_labels
from tagrank_es.results import RankedPhoto, RankedTag


def photo(photo_id, **scores):
    return RankedPhoto(photo_id, [RankedTag(tag, score, "user") for tag, score in scores.items()])


def in_order(grades):
    labels = {f"t{place}": grade for place, grade in enumerate(grades)}
    return LabelledRanking.of(
        [photo("1", **{tag: -place for place, tag in enumerate(labels)})], {"1": labels}
    )


def test_ndcg_and_precision():
    ranking = in_order([2, 5, 4])
    assert ndcg(ranking) == pytest.approx([(3 + 31 / log2(3) + 15 / 2) / (31 + 15 / log2(3) + 3 / 2)])
    assert ndcg(ranking, 1) == pytest.approx([3 / 31])
    assert [precision_at(ranking, depth)[0] for depth in (1, 2, 5)] == [0, 1 / 2, 2 / 3]


def test_ndcg_is_that_of_ranx(tmp_path):
    random = np.random.default_rng(0)
    orders = [random.integers(1, 6, size).tolist() for size in range(1, 20)]
    # Ranx takes most of a minute to compile, so it runs as plain Python, in a process of its own.
    program = """
import json, sys, numpy as np
from ranx.metrics import ndcg_burges
orders = json.load(sys.stdin)
grades = [np.array(sorted(enumerate(order), key=lambda pair: -pair[1]), float) for order in orders]
runs = [np.array([(place, -place) for place in range(len(order))], float) for order in orders]
print(json.dumps([ndcg_burges(grades, runs, depth).tolist() for depth in (3, 0)]))
"""
    env = os.environ | {"NUMBA_DISABLE_JIT": "1", "IR_DATASETS_HOME": str(tmp_path)}
    theirs = subprocess.check_output(
        [sys.executable, "-c", program], input=json.dumps(orders).encode(), env=env
    )
    ours = [[ndcg(in_order(order), depth)[0] for order in orders] for depth in (3, np.inf)]
    np.testing.assert_allclose(ours, json.loads(theirs))


@given(st.lists(st.integers(1, 5), min_size=1, max_size=12))
def test_just_the_best_order_scores_one(grades):
    assert (ndcg(in_order(grades))[0] == pytest.approx(1)) == (grades == sorted(grades, reverse=True))


def test_a_dropped_tag_goes_last_and_an_added_one_does_not_count():
    ranked = RankedPhoto("1", [RankedTag("c", 9, "visual"), RankedTag("A", 1, "user")])
    assert LabelledRanking.of([ranked], {"1": {"c": 5, "b": 2, "a": 3}}).tags.lists() == [["a", "b", "c"]]


def test_average_precision_breaks_ties_by_id():
    ranked = [photo("b", dog=0.5, cat=1), photo("a", dog=0.5), photo("c", dog=None), photo("d", dog=0.9)]
    labels = {"b": {"dog": 1, "cat": 0}, "a": {"dog": 0}, "c": {"dog": 1}, "d": {"dog": 1}}
    assert average_precisions(LabelledRanking.of(ranked, labels)) == pytest.approx([(1 + 2 / 3 + 3 / 4) / 3])


def test_noise_removal():
    ranking = in_order([5] * 8 + [1, 4, 3, 2, 4, 1])
    found = Confusion.of(ranking)
    assert found[1:] == (9, 1, 1, 2)
    assert (found.precision, found.recall, found.f_measure) == pytest.approx([2 / 3] * 3)
    assert (found.refinement_gain, found.noise_level) == pytest.approx([2 / 3 - 1 / 10, 1 / 3])
    assert Confusion.of(ranking, -7.5, keep=["T9"])[1:] == (9, 1, 0, 3)


def test_kappa():
    first = {"1": {"a": 5, "b": 5, "c": 1, "d": 1, "unshared": 3}}
    assert agreement(first, {"1": {"a": 5, "b": 5, "c": 5, "d": 1}}).kappa == (3 / 4 - 1 / 2) / (1 - 1 / 2)


def test_pairing_finds_a_small_steady_lead():
    values = np.random.default_rng(1).normal(0.5, 0.2, 400)
    found = compare({"worse": values - 0.001, "best": values, "other": values[::-1] - 0.001}).methods
    assert next(iter(found)) == "best"
    assert np.ptp(found["best"].interval) == pytest.approx(2 * 1.96 * values.std() / 400**0.5, rel=0.1)
    assert found["worse"].is_behind and not found["other"].is_behind


def test_coverage():
    ranker = Ranker(
        [
            {"id": "1", "tags": ["dog", "sea"], "concepts": {"visual": {"a": 1}}},
            {"id": "2", "tags": ["sea"], "concepts": {"geo": {"a": 1}}},
        ],
        Settings(method="vote"),
    )
    concepts = {"visual": {"a": 1}, "geo": {"a": 1}}
    batch = ranker.encode([{"id": "3", "tags": ["dog", "sea", "cat", "sky", "qwxz"], "concepts": concepts}])
    assert coverage(QueryContext(ranker.corpus, batch, Settings()), ["geo", "visual"]) == {
        "geo": Coverage(1 / 4, {"visual": 0}, 0),
        "visual": Coverage(2 / 4, {"geo": 1 / 4}, 1 / 4),
    }


def test_the_outside_scorer_agrees(shared_data, tmp_path):
    folder, output = shared_data / "mirflickr", tmp_path / "ranked.jsonl"
    grades, judged = read_labels(folder / "grades.tsv"), read_labels(folder / "judged.tsv")
    ranker = Ranker(read_photos(folder / "photos.jsonl.gz"), Settings(method="dissimilar"))
    ranked = list(ranker.rank_many(ranker.corpus.photos(sorted({*grades, *judged}))))
    output.write_bytes(msgspec.json.Encoder().encode_lines(ranked))
    files = ["--grades", folder / "grades.tsv", "--judged", folder / "judged.tsv"]
    theirs = subprocess.check_output([sys.executable, shared_data.parent / "tools/score.py", output, *files])
    ranking = LabelledRanking.of(ranked, grades)
    ours = {
        "ndcg": ndcg(ranking).mean(),
        "ndcg@3": ndcg(ranking, 3).mean(),
        "p@1": precision_at(ranking, 1).mean(),
        "refinement_gain": Confusion.of(ranking).refinement_gain,
        "map": average_precisions(LabelledRanking.of(ranked, judged)).mean(),
    }
    assert ours == pytest.approx(json.loads(theirs), abs=0.000051)
