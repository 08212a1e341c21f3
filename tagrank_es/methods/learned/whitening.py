"""A space to compare photos in, where what they all share (outdoors, daylight) counts for little."""

from typing import Any

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints, compiled
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.sparse import SparseRows

_AXES = 128
_DAMPED_FROM = 32  # Axes weaker than this one are not blown up to full size: they are mostly noise.
_MOST_CONCEPTS = 1_024


class Whitening:
    """Fitted to the visual vectors of some photos if `dense`, and else to their visual concepts."""

    def __init__(self, photos: Batch, dense: bool) -> None:
        self._dense, self._concepts = dense, _commonest(photos.concepts.get("visual", SparseRows.empty(0)))
        matrix: Any = photos.vectors["visual"] if dense else photos.concepts["visual"].matrix(self._concepts)
        self.is_known = matrix.any(axis=1) if dense else np.diff(matrix.indptr) > 0
        mean, self._axes = _whitening(matrix[np.flatnonzero(self.is_known)])
        self._centre = mean @ self._axes

    def project(self, batch: Batch) -> Floats:
        """A photo with nothing to compare is a row of zeros."""
        if not self._dense:
            concepts = batch.concepts["visual"]
            return _project_rows(
                concepts.starts, concepts.ids_in(self._concepts), concepts.weights, self._axes, self._centre
            )
        projected = batch.vectors["visual"] @ self._axes - self._centre
        return (projected * batch.has_vector("visual")[:, None]).astype(np.float32)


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
