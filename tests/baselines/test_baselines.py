"""Each baseline against a slow, plain reading of its formula."""

import random
from collections import Counter
from itertools import combinations
from math import exp, log, log1p, sqrt
from statistics import fmean, median

import numpy as np
import pytest

from tagrank_es import Ranker, Settings
from tagrank_es.methods.baselines import LacksDataError
from tagrank_es.settings import BASELINES

WORDS = ["dog", "cat", "tree", "sea", "sky", "rock", "night", "bridge"]
WITHOUT_A_MODEL = [name for name in BASELINES if name != "zero-shot"]


def collection(seed, dense=True):
    chance = random.Random(seed)
    return [
        {
            "id": f"{n}",
            "owner": f"{n % 15}",
            "tags": chance.sample(WORDS, chance.randint(1, 4)) + ["horse"] * (n % 15 == 0),
            "vectors" if dense else "concepts": {
                "visual": features if dense else dict(zip("abcd", features, strict=True))
            },
        }
        for n in range(45)
        for features in [[chance.uniform(0.01, 0.7) for _ in range(4)]]
    ]


class Plain:
    def __init__(self, records, ranker, asking):
        batch = ranker.corpus.batch
        self.tags, self.others = asking["tags"], [r for r in records if r["owner"] != asking["owner"]]
        features = batch.vectors["visual"] if batch.vectors else batch.concepts["visual"].matrix().toarray()
        self.features, hashes = (
            dict(zip(batch.ids, features, strict=True)),
            dict(zip(batch.ids, batch.hashes, strict=True)),
        )
        self.cosine = {r["id"]: float(self.features[r["id"]] @ self.features[asking["id"]]) for r in records}
        self.others.sort(key=lambda r: hashes[r["id"]])
        self.voters = one_each(sorted(self.others, key=lambda r: -self.cosine[r["id"]]))[:5]
        self.votes = Counter(tag for r in self.voters for tag in r["tags"])
        self.records = records

    def users(self, *tags):
        return len({r["owner"] for r in self.others if set(tags) <= set(r["tags"])})

    def similarity(self, t, u):
        fewer, more = sorted([self.users(t), self.users(u)])
        return exp(-log(more / both) / log(15 / fewer)) if (both := self.users(t, u)) else 0

    def owner_order(self, t):
        return 1 / (self.tags.index(t) + 1)

    def nvlv(self, t):
        return self.votes[t] - 5 * fmean(t in r["tags"] for r in self.records)

    def crowd(self, t):
        return log1p(self.users(t)) / log1p(14) * fmean(self.similarity(t, u) for u in self.tags)

    def tag_set(self, t):
        return sum(self.similarity(t, u) * votes / 5 for u, votes in self.votes.items())

    def visual_cooccurrence(self, t):
        prior = self.users(t) / 14
        implied = sum(self.users(t, u) / max(self.users(u), 1) for u in self.tags if u != t)
        return sqrt((self.votes[t] + prior) / 6 * (implied + prior) / len(self.tags))

    def dissimilar(self, t):
        compared = sorted(one_each(self.others), key=lambda r: self.cosine[r["id"]])
        threshold = self.cosine[compared[15 // 4]["id"]]
        return self.votes[t] - 5 * fmean(
            t in r["tags"] for r in compared if self.cosine[r["id"]] <= threshold
        )

    def cooccurrence(self, t):
        score = 0
        for u in self.tags:
            if u != t and self.users(t, u):
                rank = sorted({*WORDS, "horse"} - {u}, key=lambda c: (-self.users(c, u), c)).index(t) + 1
                stability, descriptiveness = (4 / (4 + abs(4 - log(self.users(tag)))) for tag in (u, t))
                score += self.users(t, u) / self.users(u) * 4 / (4 + rank - 1) * stability * descriptiveness
        return score

    def prw(self, t):
        spread = median(2 - 2 * a @ b for a, b in combinations(self.features.values(), 2))
        carriers = [one_each(r for r in self.others if tag in r["tags"]) for tag in self.tags]
        densities = [
            fmean([exp((2 * self.cosine[r["id"]] - 2) / spread) for r in c] or [0]) for c in carriers
        ]
        steps = np.array([[a == b or self.similarity(a, b) for b in self.tags] for a in self.tags], float)
        steps /= steps.sum(axis=1, keepdims=True)
        return np.linalg.solve(np.eye(len(steps)) - steps.T / 2, np.array(densities) / 2)[self.tags.index(t)]


def one_each(records):
    firsts = {}
    for record in records:
        firsts.setdefault(record["owner"], record)
    return list(firsts.values())


@pytest.mark.parametrize(
    ("method", "dense"), [*((name, True) for name in WITHOUT_A_MODEL), ("prw", False), ("dissimilar", False)]
)
def test_scores_follow_the_formula(method, dense):
    records = collection(1, dense)
    ranker = Ranker(records, Settings(method=method, k=5))
    for record, photo in zip(records, ranker.rank_many(records), strict=True):
        formula = getattr(Plain(records, ranker, record), method.replace("-", "_"))
        expected = {tag: formula(tag) for tag in record["tags"]}
        assert {tag.tag: tag.score for tag in photo.tags} == pytest.approx(expected, abs=1e-5)


def test_cooccurrence_suggests_the_best_that_the_photo_lacks():
    records = collection(2)
    ranker = Ranker(records, Settings(method="cooccurrence", suggest=2))
    for record, photo in zip(records, ranker.rank_many(records), strict=True):
        lacking = {*WORDS, "horse"} - {*record["tags"]}
        best = sorted(map(Plain(records, ranker, record).cooccurrence, lacking), reverse=True)[:2]
        assert [tag.score for tag in photo.tags if tag.source == "suggested"] == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("method", WITHOUT_A_MODEL)
@pytest.mark.parametrize("voters", [collection(3), collection(3)[:1], [{**collection(3)[0], "tags": []}]])
def test_no_tag_is_lost_from_bare_photos_or_among_few_voters(method, voters):
    ranker = Ranker(voters, Settings(method=method, suggest=2 * (method == "cooccurrence")))
    for record in ({"id": "x", "tags": []}, {"id": "x", "tags": ["qwxz", "dog"]}, collection(3)[0]):
        assert {tag.tag for tag in ranker.rank(record).tags if tag.source == "user"} == {*record["tags"]}


@pytest.mark.parametrize("method", ["nvlv", "prw", "dissimilar", "visual-cooccurrence", "tag-set"])
def test_missing_data_is_named(method):
    with pytest.raises(LacksDataError, match=f"{method} needs .*visual"):
        Ranker([{"id": "1", "tags": ["dog"]}], Settings(method=method)).rank("1")
