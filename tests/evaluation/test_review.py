import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es import Correction, Index, IngestOptions, Ranker, Settings, SettingsError
from tagrank_es.evaluation.review import review_order, review_queue
from tagrank_es.sample.photos import sample_photos

PHOTOS = list(sample_photos())[:120]


def asked(ranker, size=50):
    return [(doubt.photo.id, doubt.tag) for doubt in review_queue(ranker, size)]


@given(st.integers(0, 99))
def test_each_question_reduces_the_variance_most(seed):
    random = np.random.default_rng(seed)
    tags, relevance = random.integers(4, size=12), random.uniform(0.02, 0.98, 12)
    scores = np.log(relevance / (1 - relevance))
    weights = 1 / (2 + 2 * np.cosh(scores / 2))
    prior = 0.5 + np.exp(-((scores[:, None] - scores) ** 2) / 4) + (tags[:, None] == tags)

    def variance_left(chosen):
        noisy = prior[np.ix_(chosen, chosen)] + np.diag(1 / weights[chosen])
        return (prior - prior[:, chosen] @ np.linalg.solve(noisy, prior[chosen])).diagonal() @ weights

    order = review_order(np.arange(12), tags, relevance, 12, 5)
    for step in range(5):
        least = min(variance_left([*order[:step], other]) for other in range(12) if other not in order[:step])
        assert variance_left(order[: step + 1]) == pytest.approx(least, rel=1e-4)


def test_a_name_whose_verdicts_all_agree_is_asked_about_less():
    tags, values = np.array([0, 1] * 10 + [0] * 20), np.array([0.5] * 20 + [1.0] * 20)
    assert set(tags[review_order(np.arange(40), tags, values, 20, 4)]) == {1}


def test_judged_muted_and_private_tags_are_never_asked_about():
    photos = [{"id": f"{n}", "owner": f"u{n}", "tags": ["Dog", "sea"], "private": n == 0} for n in range(4)]
    ranker = Ranker(photos, Settings(min_score=0.99, suggest=2))
    for correction in [
        Correction("reject", "1", "dog"),
        Correction("confirm", "1", "cat"),
        Correction("mute", owner="u2"),
    ]:
        ranker.correct(correction)
    assert sorted(asked(ranker)) == [("1", "sea"), ("3", "Dog"), ("3", "sea")]
    assert asked(Ranker([])) == []
    with pytest.raises(SettingsError, match="size must be"):
        review_queue(ranker, 1_001)


def test_both_engines_ask_the_same(es_url, index_name):
    index, ranker = Index(es_url, index_name), Ranker(PHOTOS)
    index.ingest(PHOTOS, IngestOptions(rank=True))
    first = asked(ranker)
    assert asked(index.ranker()) == first and len(set(first)) == 50
    for collection in (index, ranker):
        collection.correct(Correction("reject", *first[0]))
    assert asked(index.ranker()) == asked(ranker) and first[0] not in asked(ranker, 1_000)
