"""JSON Lines: one record a line."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers.entries import Entry
from tagrank_es.readers.options import Reading
from tagrank_es.readers.streams import bounded_lines
from tagrank_es.readers.tables.rows import Row, read_rows
from tagrank_es.records import EXACT_DECODER, decode, to_photo

_ANY_OBJECT = msgspec.json.Decoder(dict[str, Any])


def read_jsonl(stream: IO[bytes], reading: Reading) -> Iterator[Entry]:
    return read_rows(_rows(stream, bool(reading.options.fields)), reading)


def _rows(stream: IO[bytes], mapped: bool) -> Iterator[Row]:
    for number, line in enumerate(bounded_lines(stream), 1):
        text = line.removeprefix(BOM_UTF8)
        if text and not text.isspace():
            yield number, json_row(text, mapped)


def json_row(text: bytes, mapped: bool) -> dict[str, Any] | Photo | RecordError:
    """The photo at once, if the object is exactly a record and no field is mapped; or else its values."""
    if not mapped:
        try:
            return to_photo(decode(text, EXACT_DECODER))
        except RecordError:
            pass
    try:
        return decode(text, _ANY_OBJECT)
    except RecordError as error:
        return error
