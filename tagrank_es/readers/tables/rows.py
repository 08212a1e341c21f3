"""Photos from rows of named values: the part that tables, JSON, Parquet and indexes share."""

from collections.abc import Iterable, Iterator
from itertools import islice

from tagrank_es.errors import InputError
from tagrank_es.photo import Photo
from tagrank_es.readers.entries import Entry, LineError, Row, entry
from tagrank_es.readers.options import Reading
from tagrank_es.readers.tables.columns import Columns
from tagrank_es.readers.tables.tag_rows import is_one_tag_a_row
from tagrank_es.readers.tables.values import Values

LOOK_AHEAD = 2_000  # Rows that are seen together, to learn how the source spells things.


def read_rows(
    rows: Iterable[Row], reading: Reading, columns: Columns | None = None, values: Values | None = None
) -> Iterator[Entry]:
    """`columns` is for a source that has declared them, and `values` for a caller who needs them later."""
    started = columns is not None
    columns = columns or Columns(reading)
    values = values or Values(reading)
    tags_seen, first_window = False, True
    remaining = iter(rows)
    for line, found in remaining:
        if not isinstance(found, dict):
            tags_seen = tags_seen or (isinstance(found, Photo) and bool(found.tags))
            yield line, found
            continue
        ahead = [(line, found), *islice(remaining, LOOK_AHEAD - 1)]
        tags_seen = tags_seen or any(isinstance(row, Photo) and row.tags for _, row in ahead)
        if not started:
            columns.start({name for _, row in ahead if isinstance(row, dict) for name in row})
            started = True
        picked = [(line, columns.pick(row) if isinstance(row, dict) else row) for line, row in ahead]
        if not tags_seen:
            named = (row for _, row in ahead if isinstance(row, dict))
            columns.refuse_unnamed_tags(named, all_rows=len(ahead) < LOOK_AHEAD)
            tags_seen = any(isinstance(row, dict) and "tags" in row for _, row in picked)
        if first_window and is_one_tag_a_row(picked, columns.tags_column):
            rest = ((line, columns.pick(row) if isinstance(row, dict) else row) for line, row in remaining)
            picked = values.gathered(picked, rest)
        first_window = False
        yield from _photos(picked, values)
    columns.finish(tags_seen)


def _photos(picked: list[Row], values: Values) -> Iterator[Entry]:
    values.learn([row for _, row in picked if isinstance(row, dict)])
    for line, row in picked:
        try:
            yield entry(line, values.photo, row) if isinstance(row, dict) else (line, row)
        except InputError as error:
            raise LineError(line, str(error)) from None
