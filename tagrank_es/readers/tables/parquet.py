"""Parquet: one photo a row."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tagrank_es.errors import InputError
from tagrank_es.readers.entries import Entry
from tagrank_es.readers.options import Reading
from tagrank_es.readers.tables.columns import Columns
from tagrank_es.readers.tables.rows import LOOK_AHEAD, read_rows


@contextmanager
def open_parquet(stream: IO[bytes]) -> Iterator[pq.ParquetFile]:
    try:
        # Its table of contents is at the end, so a pipe has to be read whole.
        file = stream if stream.seekable() else io.BytesIO(stream.read())
        yield pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise InputError(str(error)) from None


def read_parquet(stream: IO[bytes], reading: Reading) -> Iterator[Entry]:
    with open_parquet(stream) as file:
        columns = Columns(reading)
        plan = columns.declare(tuple(file.schema_arrow.names))
        used = sorted({column for column, _ in plan.values()})
        batches = file.iter_batches(LOOK_AHEAD, columns=used, use_threads=False)
        rows = (row for batch in batches for row in _python(batch.to_struct_array()))
        yield from read_rows(enumerate(rows, 1), reading, columns)


def _python(array: pa.Array) -> list[Any]:
    """As `to_pylist`, but a map is a dict, and a list of numbers stays an array."""
    kind = array.type
    if array.null_count == len(array):
        return [None] * len(array)
    if array.null_count and pa.types.is_nested(kind):
        valid = array.is_valid()
        present = iter(_python(array.filter(valid)))
        return [next(present) if there else None for there in valid.to_pylist()]
    if pa.types.is_struct(kind):
        names = [field.name for field in kind]
        return [
            dict(zip(names, row, strict=True)) for row in zip(*map(_python, array.flatten()), strict=True)
        ]
    if pa.types.is_map(kind):
        keys, items = _python(array.keys), _python(array.items)
        spans = pairwise(array.offsets.to_pylist())
        return [dict(zip(keys[start:end], items[start:end], strict=True)) for start, end in spans]
    if pa.types.is_nested(kind):
        flat = array.flatten()
        values = _numbers(flat) if _is_number(flat.type) else _python(flat)
        ends = accumulate(pc.list_value_length(array).to_pylist(), initial=0)
        return [values[start:end] for start, end in pairwise(ends)]
    return _scalars(array)


def _scalars(array: pa.Array) -> list[Any]:
    kind = array.type
    if pa.types.is_dictionary(kind):
        return _python(array.dictionary_decode())
    if pa.types.is_timestamp(kind):
        return array.cast(pa.timestamp("us", kind.tz), safe=False).to_pylist()
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):  # Older writers do not mark text as such.
        array = array.cast(pa.large_string())
    return array.to_pylist()


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind)


def _numbers(array: pa.Array) -> Any:
    """Gaps become NaN. `to_numpy` is the last resort, as it imports pandas wherever that is installed."""
    return array.to_numpy(zero_copy_only=False) if array.null_count else np.from_dlpack(array)
