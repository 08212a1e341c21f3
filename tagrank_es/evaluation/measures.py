"""How well tags are ordered, and how well noise is removed, by the measures of the two papers."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.photo import tag_key
from tagrank_es.readers.labels import Labels
from tagrank_es.results import RankedPhoto

RELEVANT = 4  # This grade and above.
NOISY = 2  # This grade and below.


class LabelledRanking(NamedTuple):
    """A method's output beside the labels: each photo's labelled tags, in the method's order."""

    ids: list[str]
    tags: SparseRows  # Weighted by their grades.
    scores: Floats  # Minus infinity where the method gave none.

    @classmethod
    def of(cls, ranked: Iterable[RankedPhoto], labels: Labels) -> "LabelledRanking":
        """Only the owner's tags count. A labelled tag that is missing goes last, so dropping never pays."""
        photos = {photo.id: photo.tags for photo in ranked}
        rows, scores = [], []
        for photo_id, grades in labels.items():
            own = {tag_key(tag.tag): tag.score for tag in photos.get(photo_id, []) if tag.source == "user"}
            missing = sorted((tag for tag in grades if tag not in own), key=grades.__getitem__)
            rows.append({tag: grades[tag] for tag in [*own, *missing] if tag in grades})
            scores += [-math.inf if (score := own.get(tag)) is None else score for tag in rows[-1]]
        return cls(list(labels), SparseRows.weighted(rows), np.array(scores, np.float64))


def ndcg(ranking: LabelledRanking, depth: float = math.inf) -> Floats:
    """The sum of (2^grade - 1) / log2(1 + rank) down to `depth`, as a share of the best order's."""
    tags = ranking.tags
    discounts = (tags.positions < depth) / np.log2(tags.positions + 2)
    gains = 2.0**tags.weights - 1
    best = tags.row_sums(gains[np.lexsort((-gains, tags.rows))] * discounts)
    return np.divide(tags.row_sums(gains * discounts), best, out=np.zeros(len(tags)), where=best > 0)


def precision_at(ranking: LabelledRanking, depth: int) -> Floats:
    """The share of a photo's first `depth` tags that are relevant; of all of them, if it has fewer."""
    tags = ranking.tags
    return tags.row_sums((tags.positions < depth) & (tags.weights >= RELEVANT)) / tags.sizes.clip(1, depth)


def average_precisions(ranking: LabelledRanking, relevant: int = 1) -> Floats:
    """Tag search: for each tag that is right on some photo, its photos by score, with ties going by id."""
    tags = ranking.tags
    by_id = np.argsort(sorted(range(len(tags)), key=ranking.ids.__getitem__))
    order = np.lexsort((by_id[tags.rows], -ranking.scores))
    hits = tags.weights[order] >= relevant
    results = SparseRows.from_entries(
        len(tags.names), tags.ids[order], tags.rows[order], hits * 1.0, ranking.ids
    )
    found = results.row_sums(results.weights)
    so_far = results.weights.cumsum() - (found.cumsum() - found)[results.rows]
    precisions = results.row_sums(results.weights * so_far / (results.positions + 1))
    # The tags come in an order that no method affects, so that two methods' values pair up.
    alphabetical = sorted(np.flatnonzero(found).tolist(), key=tags.names.__getitem__)
    return precisions[alphabetical] / found[alphabetical]


class Confusion(NamedTuple):
    """What removing the tags that score under `cut` does. The survey calls the counts w, x, y and z.

    Partly relevant tags (grade 3) count on neither side.
    """

    cut: float
    relevant_kept: int
    relevant_removed: int
    noisy_kept: int
    noisy_removed: int

    @classmethod
    def of(
        cls, ranking: LabelledRanking, min_score: float | None = None, keep: Collection[str] = ()
    ) -> "Confusion":
        """At the cut that costs a tenth of the relevant tags, or as `min_score` removes them."""
        relevant, noisy = ranking.tags.weights >= RELEVANT, ranking.tags.weights <= NOISY
        if min_score is None:
            ascending = np.sort(ranking.scores[relevant])
            cut = float(ascending[len(ascending) // 10]) if len(ascending) else -math.inf
            removed = ranking.scores < cut
        else:
            spared = np.isinf(ranking.scores) | ranking.tags.each(set(map(tag_key, keep)).__contains__, bool)
            cut, removed = min_score, ~spared & (ranking.scores < min_score)
        return cls(
            cut, *(int((kind & fate).sum()) for kind in (relevant, noisy) for fate in (~removed, removed))
        )

    @property
    def precision(self) -> float:
        return _share(self.noisy_removed, self.relevant_removed)

    @property
    def recall(self) -> float:
        return _share(self.noisy_removed, self.noisy_kept)

    @property
    def f_measure(self) -> float:
        return _share(2 * self.noisy_removed, self.relevant_removed + self.noisy_kept)

    @property
    def noise_level(self) -> float:
        return 1 - self.f_measure

    @property
    def refinement_gain(self) -> float:
        return self.recall - _share(self.relevant_removed, self.relevant_kept)

    def figures(self) -> dict[str, float]:
        derived = ("refinement_gain", "precision", "recall", "f_measure", "noise_level")
        return self._asdict() | {name: getattr(self, name) for name in derived}


def _share(part: int, rest: int) -> float:
    return part / max(part + rest, 1)
