"""`place` and `event` concepts: the grid cells around a photo, in space, and in space and time.

The grids are cubes in space, not squares on a map, so the poles and the date line are like anywhere
else. Each size of grid is shifted by a different amount, so near points never straddle them all.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows

EARTH_RADIUS = 6_371_000  # Metres.
PLACE_METRES = (100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)
EVENT_METRES_AND_DAYS = ((1_000, 1), (3_000, 2), (10_000, 1), (10_000, 4), (30_000, 7))
REGION_PREFIX = f"{len(PLACE_METRES) - 1}:"  # A region is a `place` cell of the largest size.
_GOLDEN_RATIO = 0.6180339887


def place_concepts(coordinates: Floats) -> SparseRows:
    """The nearer two photos were taken, the more of these cells they share."""
    return cell_concepts(in_space(*coordinates.T), [(size, size, size) for size in PLACE_METRES])


def event_concepts(coordinates: Floats, days: Floats) -> SparseRows:
    """A map cell and a span of days together, which photos of one occasion share."""
    points = np.column_stack([in_space(*coordinates.T), days])
    return cell_concepts(points, [(size, size, size, span) for size, span in EVENT_METRES_AND_DAYS])


def in_space(lat: Floats, lon: Floats) -> Floats:
    """x, y and z in metres."""
    lat, lon = np.radians(lat), np.radians(lon)
    return EARTH_RADIUS * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def cell_concepts(points: Floats, grids: Sequence[Sequence[float]]) -> SparseRows:
    """Each point's cell in each grid, given as a cell's extent on every axis. NaN gives no cells."""
    known = np.flatnonzero(~np.isnan(points).any(axis=1))
    levels = np.arange(len(grids))
    shifts = (levels[:, None] + 1) * _GOLDEN_RATIO % 1
    cells = np.floor(points[known, None, :] / np.array(grids) + shifts).astype(np.int64)
    name = ":".join(["%d"] * (1 + points.shape[1]))
    rows: list[list[str]] = [[]] * len(points)
    for row, found in zip(known.tolist(), cells.tolist(), strict=True):
        rows[row] = [name % (level, *cell) for level, cell in enumerate(found)]
    return SparseRows.of(rows)


def regions_near(coordinates: Floats) -> set[str]:
    """The regions of all photos that can share a `place` or `event` cell with a photo taken at these."""
    points = in_space(*coordinates[~np.isnan(coordinates[:, 0])].T)
    reach = max(*PLACE_METRES[:-1], *(metres for metres, _ in EVENT_METRES_AND_DAYS))
    shift = len(PLACE_METRES) * _GOLDEN_RATIO % 1
    ends = [np.floor((points + step) / PLACE_METRES[-1] + shift) for step in (-reach, reach)]
    spans = np.unique(np.stack(ends, axis=2).astype(np.int64), axis=0).tolist()
    return {f"{REGION_PREFIX}{x}:{y}:{z}" for span in spans for x, y, z in product(*span)}
