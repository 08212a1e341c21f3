"""Arrow tables with the record's fields as columns, and from them Parquet files and DataFrames."""

import sys
from collections.abc import Iterable, Iterator
from typing import IO, Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from tagrank_es.photo import MODALITIES, VECTOR_NAMES, Photo
from tagrank_es.results import RankedPhoto
from tagrank_es.runtime.parallel import chunks
from tagrank_es.writers.jsonl import as_record

_GROUP_ROWS = 8_192
_TEXT = pa.string()
_TAGS = pa.list_(pa.struct({"tag": _TEXT, "score": pa.float64(), "source": _TEXT, "kind": _TEXT}))
_RANKED = pa.schema({"id": _TEXT, "tags": _TAGS, "removed": _TAGS})
_RECORD = pa.schema(
    {
        "id": _TEXT,
        "owner": _TEXT,
        "title": _TEXT,
        "description": _TEXT,
        "tags": pa.list_(_TEXT),
        "location": pa.struct({"lat": pa.float64(), "lon": pa.float64()}),
        "concepts": pa.struct(dict.fromkeys(MODALITIES, pa.map_(_TEXT, pa.float64()))),
        "vectors": pa.struct(dict.fromkeys(VECTOR_NAMES, pa.list_(pa.float32()))),
        "vector_model": _TEXT,
        "taken": pa.timestamp("us"),
        "url": _TEXT,
        "private": pa.bool_(),
        "image": _TEXT,
    }
)


def write_ranked(photos: Iterable[RankedPhoto], stream: IO[bytes]) -> None:
    """Write ranked `photos` to `stream` as Parquet."""
    _write(_ranked_batches(photos), _RANKED, stream)


def write_records(photos: Iterable[Photo], stream: IO[bytes]) -> None:
    """Write the input records of `photos` to `stream` as Parquet."""
    rows = (as_record(photo) | {"location": msgspec.to_builtins(photo.location)} for photo in photos)
    _write(_batches(rows, _RECORD), _RECORD, stream)


def ranked_table(photos: Iterable[RankedPhoto]) -> pa.Table:
    """Ranked `photos` with the same columns as in Parquet."""
    return pa.Table.from_batches(_ranked_batches(photos), _RANKED)


def as_frame(table: pa.Table, like: object) -> Any:
    """`table` as a DataFrame of the library that `like` comes from, if that is pandas or Polars."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(like).__mro__}
    if "pandas" in libraries:
        return table.to_pandas()
    return sys.modules["polars"].from_arrow(table) if "polars" in libraries else table


def _ranked_batches(photos: Iterable[RankedPhoto]) -> Iterator[pa.RecordBatch]:
    return _batches(({"removed": []} | msgspec.to_builtins(photo) for photo in photos), _RANKED)


def _batches(rows: Iterable[dict[str, Any]], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    return (pa.RecordBatch.from_pylist(group, schema) for group in chunks(rows, _GROUP_ROWS))


def _write(batches: Iterable[pa.RecordBatch], schema: pa.Schema, stream: IO[bytes]) -> None:
    with pq.ParquetWriter(stream, schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)
