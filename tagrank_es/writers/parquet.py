"""Parquet, with the record's fields as columns."""

from collections.abc import Iterable
from itertools import islice
from typing import IO, Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from tagrank_es.photo import MODALITIES, Photo
from tagrank_es.results import RankedPhoto
from tagrank_es.writers.jsonl import as_record

_GROUP_ROWS = 8_192
_TEXT = pa.string()
_TAGS = pa.list_(pa.struct({"tag": _TEXT, "score": pa.float64(), "source": _TEXT}))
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
        "vectors": pa.struct(dict.fromkeys(MODALITIES, pa.list_(pa.float32()))),
        "vector_model": _TEXT,
        "taken": pa.timestamp("us"),
        "url": _TEXT,
        "private": pa.bool_(),
    }
)


def write_ranked(photos: Iterable[RankedPhoto], stream: IO[bytes]) -> None:
    _write(({"removed": []} | msgspec.to_builtins(photo) for photo in photos), _RANKED, stream)


def write_records(photos: Iterable[Photo], stream: IO[bytes]) -> None:
    rows = (as_record(photo) | {"location": msgspec.to_builtins(photo.location)} for photo in photos)
    _write(rows, _RECORD, stream)


def _write(rows: Iterable[dict[str, Any]], schema: pa.Schema, stream: IO[bytes]) -> None:
    remaining = iter(rows)
    with pq.ParquetWriter(stream, schema, compression="zstd") as writer:
        while group := list(islice(remaining, _GROUP_ROWS)):
            writer.write_table(pa.Table.from_pylist(group, schema))
