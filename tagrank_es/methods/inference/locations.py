"""What a photo's location says of its tags."""

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.cells import in_space
from tagrank_es.methods.inference.vocabulary import Vocabulary

_CELL_METRES = np.array([150, 500, 1_500, 5_000, 15_000, 50_000, 150_000])
_LEEWAY_METRES = 2_000


def cells_of(coordinates: Floats) -> SparseRows:
    """For each located photo, the cube that holds it in each of several grids."""
    located = np.flatnonzero(~np.isnan(coordinates[:, 0]))
    cells = np.floor(in_space(*coordinates[located].T)[:, None, :] / _CELL_METRES[:, None]).astype(np.int64)
    # 18 bits hold a cell's number on one axis of the finest grid.
    keys = (cells + 2**17) @ np.array([2**39, 2**21, 2**3]) + np.arange(len(_CELL_METRES))
    distinct, ids = np.unique(keys.ravel(), return_inverse=True)
    rows, names = located.repeat(len(_CELL_METRES)), list(map(str, distinct.tolist()))
    return SparseRows.from_entries(len(coordinates), rows, ids, np.ones(len(ids), np.float32), names)


class Extents:
    """Where each name of a place is used, so that no photo from elsewhere gets it for looking alike."""

    def __init__(self, vocabulary: Vocabulary, coordinates: Floats) -> None:
        located = np.flatnonzero(~np.isnan(coordinates[:, 0]))
        examples, points = vocabulary.examples[located].T, in_space(*coordinates[located].T)
        counts = examples.sum(axis=1)
        self._centres = examples @ points / np.maximum(counts, 1)[:, None]
        variances = examples @ (points**2).sum(axis=1) / np.maximum(counts, 1) - (self._centres**2).sum(
            axis=1
        )
        is_bound = vocabulary.of_kinds("place", "event", "other") & (counts > 1)
        self._reach = np.where(is_bound, 3 * np.sqrt(variances.clip(0)) + _LEEWAY_METRES, np.inf)

    def allow(self, ids: Ints, rows: Ints, coordinates: Floats) -> Flags:
        """For pairs of a sense and a photo, whether the photo is near enough, or has no location."""
        allowed, bound = np.ones(len(ids), np.bool_), np.flatnonzero(self._reach[ids] < np.inf)
        gaps = in_space(*coordinates.T)[rows[bound]] - self._centres[ids[bound]]
        allowed[bound] = ~(np.linalg.norm(gaps, axis=1) > self._reach[ids[bound]])
        return allowed
