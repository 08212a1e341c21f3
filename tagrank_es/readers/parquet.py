"""Parquet, with the record's fields as columns."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from tagrank_es.errors import InputError
from tagrank_es.readers.entries import Entry, entry
from tagrank_es.records import parse_record


def read_parquet(source: str) -> Iterator[Entry]:
    try:
        with pq.ParquetFile(source) as file:
            batches = file.iter_batches(batch_size=1024)
            rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
            for number, row in enumerate(rows, 1):
                yield entry(number, parse_record, row)
    except pa.ArrowException as error:
        raise InputError(f"{source}: {error}") from None
