"""How a CSV or TSV file is laid out, for writing it back with only its keywords changed."""

from collections import Counter
from typing import NamedTuple

from tagrank_es.photo import Photo
from tagrank_es.readers.entries import naming
from tagrank_es.readers.formats import format_of
from tagrank_es.readers.options import Reading, ReadOptions
from tagrank_es.readers.streams import open_bytes
from tagrank_es.readers.tables.columns import Columns
from tagrank_es.readers.tables.table import open_table, table_photos
from tagrank_es.readers.tables.values import Values


class Layout(NamedTuple):
    """Lines are those of the file, counted from 1."""

    header_line: int
    header: list[str]
    delimiter: str
    encoding: str
    tags_column: int | None  # Its place in the header.
    tag_separator: str  # "" where a cell is one tag.
    photos: dict[int, Photo]  # By the first line of their rows. Rejected rows are absent.


def read_layout(source: str, options: ReadOptions) -> Layout | None:
    """The layout of the file `source` as `read_photos` understands it, or None if it is no CSV or TSV."""
    reading = Reading(source, options, Counter(), lambda notice: None)
    with naming(source), open_bytes(source) as stream:
        if format_of(stream.peek(), reading) != "table" or not (table := open_table(stream, reading)):
            return None
        columns, values = Columns(reading), Values(reading)
        entries = table_photos(table, reading, columns, values)
        photos = {
            line: found for line, found in entries if isinstance(line, int) and isinstance(found, Photo)
        }
    tags = table.header.index(columns.tags_column) if columns.tags_column else None
    return Layout(
        table.header_line, table.header, table.delimiter, options.encoding, tags, values.tag_separator, photos
    )
