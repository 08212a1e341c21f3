"""The `geo` modality: the categories of the places around a location, nearer ones weighing more."""

import hashlib
import json
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.cells import in_space
from tagrank_es.errors import InputError
from tagrank_es.photo import tag_key
from tagrank_es.readers.places.files import PlaceBatch, read_places

NEAREST = 30  # Places that count for a photo,
RADIUS = 2_000  # if within this many metres.
HALF_WEIGHT = 100  # A place this many metres away weighs 1/2: weight = 1 / (1 + distance / HALF_WEIGHT).
MAX_CATEGORIES = 1 << 16

_VERSION = 1  # Raise it when the same places come to give other concepts.
_STEPS = (1 << 24) - 1  # Of latitude and of longitude: each is under 2.4 metres.
_QUERY_ROWS = 50_000


class Places:
    """A spatial index of categorised places."""

    def __init__(self, path: Path, batches: Iterable[PlaceBatch]) -> None:
        from scipy.spatial import KDTree

        self.path = path
        # Sorted, so that neither the tree nor its choice among equally near places follows the file's order.
        places, self._names = _sorted_places(path, batches)
        self._categories = places.astype(np.uint16)
        self._tree = KDTree(_points(places), leafsize=32, balanced_tree=False, compact_nodes=False)
        digest = hashlib.sha256(json.dumps([_VERSION, NEAREST, RADIUS, HALF_WEIGHT, self._names]).encode())
        digest.update(places.astype("<u8", copy=False).data)
        self.fingerprint = digest.hexdigest()[:16]

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Places":
        """From a Foursquare, Overture, GeoNames or CSV file, or a folder of Parquet files."""
        return cls(Path(path).absolute(), read_places(Path(path)))

    def __len__(self) -> int:
        return len(self._categories)

    def concepts(self, lat: Floats, lon: Floats) -> SparseRows:
        """One row a photo. NaN means no location, and gives an empty row."""
        lat, lon = np.asarray(lat, np.float64), np.asarray(lon, np.float64)
        parts = (slice(start, start + _QUERY_ROWS) for start in range(0, max(len(lat), 1), _QUERY_ROWS))
        return SparseRows.stack([self._concepts(lat[part], lon[part]) for part in parts])

    def _concepts(self, lat: Floats, lon: Floats) -> SparseRows:
        located = np.flatnonzero(np.isfinite(lat + lon))
        points = in_space(lat[located], lon[located])
        metres, nearest = self._tree.query(points, NEAREST, distance_upper_bound=RADIUS)
        found = np.isfinite(metres)
        rows = located.repeat(found.sum(axis=1))
        pairs, pair = np.unique(rows * MAX_CATEGORIES + self._categories[nearest[found]], return_inverse=True)
        weights = np.bincount(pair, 1 / (1 + metres[found] / HALF_WEIGHT)).astype(np.float64)
        rows, ids = np.divmod(pairs, MAX_CATEGORIES)
        return SparseRows.from_entries(len(lat), rows, ids, weights, self._names).compact()


def _sorted_places(path: Path, batches: Iterable[PlaceBatch]) -> tuple[Ints, list[str]]:
    """Each distinct place as 24 bits of latitude, 24 of longitude and 16 of category; and the categories."""
    numbering: dict[str, int] = {}
    parts = []
    for batch in batches:
        numbers = [numbering.setdefault(tag_key(name), len(numbering)) for name in batch.names]
        if len(numbering) > MAX_CATEGORIES:
            raise InputError(f"{path}: more than the limit of {MAX_CATEGORIES:,} categories")
        lat = np.rint((batch.lat + 90) / 180 * _STEPS).astype(np.uint64)
        lon = np.rint((batch.lon + 180) / 360 * _STEPS).astype(np.uint64)
        parts.append(lat << 40 | lon << 16 | np.array(numbers, np.uint64)[batch.categories])
    if not numbering:
        raise InputError(f"{path}: holds no place with a location and a category")
    names = sorted(numbering)
    alphabetical = np.argsort([numbering[name] for name in names]).astype(np.uint64)
    places = np.concatenate(parts)
    places = places >> 16 << 16 | alphabetical[places.astype(np.uint16)]
    places.sort()
    return places[np.append(True, places[1:] != places[:-1])], names


def _points(places: Ints) -> Floats:
    return in_space((places >> 40) * (180 / _STEPS) - 90, (places >> 16 & _STEPS) * (360 / _STEPS) - 180)
