"""Parquet files, Arrow tables and data frames: one photo a row."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate, chain, pairwise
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
    """The file in a stream. Arrow's errors, now or in the block, become `InputError`."""
    try:
        # Its table of contents is at the end, so a pipe has to be read whole.
        file = stream if stream.seekable() else io.BytesIO(stream.read())
        yield pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise InputError(str(error)) from None


def read_parquet(stream: IO[bytes], reading: Reading) -> Iterator[Entry]:
    """The photos in a Parquet file, of which only the columns in use are read."""
    with open_parquet(stream) as file:
        columns = Columns(reading)
        used = columns.declare(file.schema_arrow.names)
        rows = _rows(file.iter_batches(LOOK_AHEAD, columns=used, use_threads=False))
        yield from read_rows(enumerate(rows, 1), reading, columns)


def read_frame(frame: Any, reading: Reading) -> Iterator[Entry]:
    """A pandas or Polars DataFrame, or anything else that gives an Arrow stream."""
    columns = Columns(reading)
    if hasattr(frame, "iloc"):
        rows = _pandas_rows(frame, columns)
    else:
        stream = pa.RecordBatchReader.from_stream(frame)
        used = columns.declare(stream.schema.names)
        starts = ((batch, start) for batch in stream for start in range(0, len(batch), LOOK_AHEAD))
        rows = _rows(batch.select(used).slice(start, LOOK_AHEAD) for batch, start in starts)
    yield from read_rows(enumerate(rows, 1), reading, columns)


def _pandas_rows(frame: Any, columns: Columns) -> Iterator[dict[str, Any]]:
    """Not through Arrow, which refuses a column of mixed values, such as the tags `["sea", 2012]`."""
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    frame = frame.rename(columns=str)
    used = columns.declare(list(frame.columns))
    parts = (frame.iloc[start : start + LOOK_AHEAD][used] for start in range(0, len(frame), LOOK_AHEAD))
    cells = (
        row for part in parts for row in part.astype(object).where(part.notna(), None).to_numpy().tolist()
    )
    return (dict(zip(used, row, strict=True)) for row in cells)


def _rows(batches: Iterable[pa.RecordBatch]) -> Iterator[dict[str, Any]]:
    return chain.from_iterable(_python(batch.to_struct_array()) for batch in batches)


def _python(array: pa.Array) -> list[Any]:
    """As `to_pylist`, but a map is a dict, and a list of numbers stays an array."""
    kind = array.type
    if array.null_count == len(array):
        return [None] * len(array)
    values = _present(array)
    if array.null_count and pa.types.is_nested(kind):
        return [
            value if there else None
            for value, there in zip(values, array.is_valid().to_pylist(), strict=True)
        ]
    return values


def _present(array: pa.Array) -> list[Any]:
    """What stands for a null struct, map or list is left undefined."""
    kind = array.type
    if pa.types.is_struct(kind):
        names = [field.name for field in kind]
        fields = [_python(field) for field in array.flatten()]
        return (
            [dict(zip(names, row, strict=True)) for row in zip(*fields, strict=True)]
            if fields
            else [{}] * len(array)
        )
    if pa.types.is_map(kind):
        keys, items = _python(array.keys), _python(array.items)
        spans = pairwise(array.offsets.to_pylist())
        return [dict(zip(keys[start:end], items[start:end], strict=True)) for start, end in spans]
    if pa.types.is_nested(kind):
        flat = array.flatten()
        values = _numbers(flat) if _is_number(flat.type) else _python(flat)
        ends = accumulate((length or 0 for length in pc.list_value_length(array).to_pylist()), initial=0)
        return [values[start:end] for start, end in pairwise(ends)]
    return _scalars(array)


def _scalars(array: pa.Array) -> list[Any]:
    kind = array.type
    if pa.types.is_dictionary(kind):
        names = array.dictionary  # Arrow cannot pick from the kind of text that Polars gives.
        names = names.cast(pa.large_string()) if pa.types.is_string_view(names.type) else names
        return _python(names.take(array.indices))
    if pa.types.is_timestamp(kind):
        return array.cast(pa.timestamp("us", kind.tz), safe=False).to_pylist()
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):  # Older writers do not mark text as such.
        with suppress(pa.ArrowInvalid):
            array = array.cast(pa.large_string())
    return array.to_pylist()


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind)


def _numbers(array: pa.Array) -> Any:
    """Gaps become NaN. `to_numpy` is the last resort, as it imports pandas wherever that is installed."""
    return array.to_numpy(zero_copy_only=False) if array.null_count else np.from_dlpack(array)
