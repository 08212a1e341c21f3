"""The survey's measures of noise removal. Partly relevant tags (grade 3) count on neither side."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from tagrank_es.evaluation.measures import NOISY, RELEVANT, Marked
from tagrank_es.photo import tag_key


class Confusion(NamedTuple):
    """What removing the tags that score under `cut` does. The survey calls the counts w, x, y and z."""

    cut: float
    relevant_kept: int
    relevant_removed: int
    noisy_kept: int
    noisy_removed: int

    @classmethod
    def of(cls, marked: Marked, min_score: float | None = None, keep: Collection[str] = ()) -> "Confusion":
        """At the cut that costs a tenth of the relevant tags, or as `min_score` removes them."""
        relevant, noisy = marked.tags.weights >= RELEVANT, marked.tags.weights <= NOISY
        if min_score is None:
            ascending = np.sort(marked.scores[relevant])
            cut = float(ascending[len(ascending) // 10]) if len(ascending) else -math.inf
            removed = marked.scores < cut
        else:
            spared = np.isinf(marked.scores) | marked.tags.each(set(map(tag_key, keep)).__contains__, bool)
            cut, removed = min_score, ~spared & (marked.scores < min_score)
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
