"""Grid cells around points on the globe.

The grids are cubes in space, not squares on a map, so the poles and the date line are like anywhere
else. Each size of grid is shifted by a different amount, so near points never straddle them all.
"""

from collections.abc import Sequence

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.photo import Photo

EARTH_RADIUS = 6_371_000  # Metres.
_GOLDEN_RATIO = 0.6180339887


def coordinates(photos: Sequence[Photo]) -> tuple[Floats, Floats]:
    """Latitudes and longitudes, NaN where a photo has no location."""
    pairs = [(p.location.lat, p.location.lon) if p.location else (np.nan, np.nan) for p in photos]
    lat, lon = np.array(pairs, np.float64).reshape(-1, 2).T
    return lat, lon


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
