"""CSV and TSV: one photo a row."""

from collections.abc import Iterator
from typing import IO

from tagrank_es.errors import InputError, RecordError
from tagrank_es.readers.entries import Entry, Row
from tagrank_es.readers.names import USUAL_NAMES, candidates, plain_name
from tagrank_es.readers.options import Reading
from tagrank_es.readers.streams import text_lines
from tagrank_es.readers.tables.columns import Columns
from tagrank_es.readers.tables.coordinates import BLANKS
from tagrank_es.readers.tables.delimited import Table, read_table
from tagrank_es.readers.tables.rows import read_rows
from tagrank_es.readers.tables.values import Values

_NULLS = frozenset({"", "NULL", "\\N", "N/A", "#N/A"})  # What databases and spreadsheets write for nothing.


def read_photo_table(stream: IO[bytes], reading: Reading) -> Iterator[Entry]:
    """The photos in a CSV or TSV file."""
    if table := open_table(stream, reading):
        yield from table_photos(table, reading, Columns(reading))


def open_table(stream: IO[bytes], reading: Reading) -> Table | None:
    """The table with its header found, or None if there is no text."""
    chosen = {field: [plain_name(column)] for field, column in reading.options.fields.items() if column}
    remedy = "if it is a table, save it as UTF-8 or name its encoding, as in --encoding cp1252 or utf-16"
    lines = text_lines(stream, reading.options.encoding, remedy)
    table = read_table(lines, lambda names: len(candidates(names, USUAL_NAMES | chosen)))
    if table and len(table.header) < 2 and not candidates(table.header, USUAL_NAMES | chosen):
        raise InputError("not JSON, Parquet, YFCC100M or a table with a header row")
    return table


def table_photos(
    table: Table, reading: Reading, columns: Columns, values: Values | None = None
) -> Iterator[Entry]:
    """The photos in the rows. `columns` and `values` learn the table's layout on the way."""
    used = columns.declare(table.header)
    owner, _ = columns.plan(tuple(table.header)).get("owner", ("", ""))
    return read_rows(_named(table, used, owner), reading, columns, values)


def _named(table: Table, used: list[str], owner: str) -> Iterator[Row]:
    places = [(name, place) for place, name in enumerate(table.header) if name in used]
    for line, cells in table.rows:
        if isinstance(cells, RecordError):
            yield line, cells
            continue
        row = {name: None if (cell := cells[place]) in _NULLS else cell for name, place in places}
        if owner and str(row[owner]).lower() in BLANKS:  # Or these photos would all be one owner's.
            row[owner] = None
        yield line, row
