"""Places in Parquet: Foursquare's, Overture's, or any with latitude, longitude and category."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagrank_es.columns.arrays import Floats
from tagrank_es.errors import InputError
from tagrank_es.readers.entries import LineError
from tagrank_es.readers.names import candidates, listed
from tagrank_es.readers.places.files import BATCH_ROWS, PLACE_NAMES, PlaceBatch, category_name, located
from tagrank_es.readers.tables.arrow import open_parquet

_POINT_BYTES = 21  # In well-known binary: the byte order, the type (1 is a point), x and y.


def read_parquet_places(stream: IO[bytes]) -> Iterator[PlaceBatch]:
    with open_parquet(stream) as file:
        names = file.schema_arrow.names
        found = {field: matches[0] for field, matches in candidates(names, PLACE_NAMES).items()}
        where = [found["lat"], found["lon"]] if {"lat", "lon"} <= found.keys() else ["geometry"]
        if "category" not in found or where[0] not in names:
            raise InputError(
                "places need latitude and longitude (or geometry), and fsq_category_labels, "
                f"basic_category or category; this has {listed(names)}"
            )
        rows_before = 0
        for batch in file.iter_batches(BATCH_ROWS, columns=[*where, found["category"]], use_threads=False):
            lat, lon = (
                [_numbers(batch[name]) for name in where] if len(where) == 2 else _points(batch["geometry"])
            )
            for row in np.flatnonzero((abs(lat) > 90) | (abs(lon) > 180))[:1].tolist():
                raise LineError(
                    rows_before + row + 1, f"{lat[row]:g}, {lon[row]:g} is no latitude and longitude"
                )
            yield located(_categorised(lat, lon, batch[found["category"]]))
            rows_before += len(batch)


def _numbers(column: pa.Array) -> Floats:
    return column.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _points(geometry: pa.Array) -> list[Floats]:
    """Latitudes and longitudes from GeoParquet's well-known binary."""
    binary = getattr(geometry, "storage", geometry).cast(pa.large_binary())
    present = pc.greater_equal(pc.binary_length(binary), _POINT_BYTES).fill_null(False)
    packed = pc.binary_slice(binary.filter(present), 0, _POINT_BYTES).cast(pa.binary(_POINT_BYTES))
    data = packed.buffers()[1] if len(packed) else b""
    little, big = (
        np.frombuffer(data, [("order", "u1"), ("type", end + "u4"), ("xy", end + "f8", 2)], len(packed))
        for end in "<>"
    )
    is_little = little["order"] == 1
    if (np.where(is_little, little["type"], big["type"]) % 1000 != 1).any():  # 1001 has a height too.
        raise InputError("`geometry` holds shapes other than points in well-known binary")
    xy = np.full((len(geometry), 2), np.nan)
    xy[present.to_numpy(zero_copy_only=False)] = np.where(is_little[:, None], little["xy"], big["xy"])
    return [xy[:, 1], xy[:, 0]]


def _categorised(lat: Floats, lon: Floats, labels: pa.Array) -> PlaceBatch:
    if pa.types.is_struct(labels.type):  # Overture's `taxonomy`, and the `categories` of its older releases.
        labels = pc.struct_field(labels, "primary")
    if pa.types.is_nested(labels.type):
        rows = pc.list_parent_indices(labels).to_numpy()
        lat, lon, labels = lat[rows], lon[rows], labels.flatten()
    coded = labels.cast(pa.string()).fill_null("").dictionary_encode()
    return PlaceBatch(
        lat, lon, coded.indices.to_numpy(), list(map(category_name, coded.dictionary.to_pylist()))
    )
