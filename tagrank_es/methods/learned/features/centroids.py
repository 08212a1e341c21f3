"""How much a photo looks like other owners' photos with the same tag, and how alike those are.

Photos are compared in a whitened space, where what all photos share (outdoors, daylight) counts for
little. Closeness to a tag's centre there is a linear discriminant for that tag.
"""

from typing import Any, NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints, compiled
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.dots import paired_dots
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.learned.features.owner_tags import OwnerTagStatistics, Usage

_AXES = 128
_DAMPED_FROM = 32  # Axes weaker than this one are not blown up to full size: they are mostly noise.
_MOST_CONCEPTS = 1_024


class Likeness(NamedTuple):
    """One number an entry each. All are 0 where no other owner's photo can be compared."""

    mean: Floats  # The mean similarity to the tag's photos.
    cosine: Floats  # With their centre.
    surprise: Floats  # Their summed similarity, in units of what chance gives.
    cohesion: Floats  # Their mean similarity to each other.


class Centroids:
    def __init__(self, statistics: Statistics, dense: bool) -> None:
        sample, self._dense = statistics.sample, dense
        self._concepts = _commonest(sample.concepts.get("visual", SparseRows.empty(0)))
        matrix: Any = sample.vectors["visual"] if dense else sample.concepts["visual"].matrix(self._concepts)
        known = matrix.any(axis=1) if dense else np.diff(matrix.indptr) > 0
        mean, self._axes = _whitening(matrix[np.flatnonzero(known)])
        self._centre = mean @ self._axes
        self._photos = self._project(sample)
        # A tag says more about a photo when it is one of few.
        self._says = known / np.sqrt(np.maximum(sample.tags.sizes, 1) / 6)
        self._photos *= self._says[:, None]
        carriers = sample.tags.where(statistics.derive(OwnerTagStatistics.of).stands).matrix().T.tocsr()
        carriers.resize(carriers.shape[0] + 1, carriers.shape[1])  # The last row is for unknown tags.
        self._sums, self._mass, self._mass_of_squares = (
            carriers @ part for part in (self._photos, self._says, self._says**2)
        )
        self._squares = (self._photos.astype(np.float64) ** 2).sum(axis=1)
        self._pairs = (self._sums.astype(np.float64) ** 2).sum(axis=1) - carriers @ self._squares

    def likeness(self, batch: Batch, tags: SparseRows, usage: Usage) -> Likeness:
        photos, rows, ids = self._project(batch), tags.rows.astype(np.int64), usage.ids.astype(np.int64)
        total, pairs = paired_dots(photos, rows, self._sums, ids), self._pairs[ids]
        mass, spread = self._mass[ids], self._mass_of_squares[ids]
        own = np.flatnonzero(usage.own_rows >= 0)
        own_rows = usage.own_rows[own]
        total[own] -= paired_dots(photos, rows[own], self._photos, own_rows)
        pairs[own] -= 2 * (
            paired_dots(self._photos, own_rows, self._sums, ids[own]) - self._squares[own_rows]
        )
        mass[own] -= self._says[own_rows]
        spread[own] -= self._says[own_rows] ** 2
        is_seen = np.count_nonzero(photos, axis=1)[rows] > 0
        total, pairs = total * (usage.owners > 0), pairs * (is_seen & (usage.owners > 1))
        return Likeness(
            total / (mass + 1),
            total / np.sqrt(np.maximum(spread + pairs, 0.25)),
            total / np.sqrt(np.maximum(spread, 0.5)),
            pairs / (mass**2 - spread + 6),
        )

    def _project(self, batch: Batch) -> Floats:
        """A photo with nothing to compare is a row of zeros."""
        if not self._dense:
            bags = batch.concepts["visual"]
            return _project_rows(
                bags.starts, bags.ids_in(self._concepts), bags.weights, self._axes, self._centre
            )
        projected = batch.vectors["visual"] @ self._axes - self._centre
        return (projected * batch.has_vector("visual")[:, None]).astype(np.float32)


def concept_looks(statistics: Statistics) -> Centroids | None:
    return Centroids(statistics, dense=False) if statistics.sample.has_concepts("visual").any() else None


def vector_looks(statistics: Statistics) -> Centroids | None:
    return Centroids(statistics, dense=True) if statistics.sample.has_vector("visual").any() else None


@compiled
def _project_rows(starts: Ints, ids: Ints, weights: Floats, axes: Floats, centre: Floats) -> Floats:
    projected = np.zeros((len(starts) - 1, len(centre)), np.float32)
    for row in range(len(projected)):
        total, is_known = -centre, False
        for entry in range(starts[row], starts[row + 1]):
            if ids[entry] >= 0:
                is_known = True
                for axis in range(len(total)):
                    total[axis] += weights[entry] * axes[ids[entry], axis]
        for axis in range(len(total) if is_known else 0):
            projected[row, axis] = total[axis]
    return projected


def _commonest(concepts: SparseRows) -> dict[str, int]:
    counts = np.bincount(concepts.ids, minlength=len(concepts.names)).tolist()
    ordered = sorted(zip((-count for count in counts), concepts.names, strict=True))[:_MOST_CONCEPTS]
    return {name: number for number, (_, name) in enumerate(ordered)}


def _whitening(matrix: Any) -> tuple[Floats, Floats]:
    """The mean row, and the axes that give centred rows a mean square length of 1."""
    matrix = matrix.astype(np.float64)
    mean, gram = np.asarray(matrix.mean(axis=0)), matrix.T @ matrix / matrix.shape[0]
    variances, axes = np.linalg.eigh(gram - np.outer(mean, mean))
    strongest = np.flatnonzero(variances > 1e-9)[::-1][:_AXES]
    variances, axes = variances[strongest], axes[:, strongest]
    damped = variances + variances[: min(_DAMPED_FROM, len(variances) // 4 + 1)].min(initial=1)
    return mean, np.ascontiguousarray(axes / np.sqrt(damped * (variances / damped).sum()))
