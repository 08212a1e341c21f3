"""Which reader a file needs. Its content decides, and its ending only where the content cannot."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from typing import Literal

from tagrank_es.errors import InputError
from tagrank_es.readers.entries import Entry
from tagrank_es.readers.options import Reading
from tagrank_es.readers.streams import open_bytes
from tagrank_es.readers.tables.json_array import read_json_array
from tagrank_es.readers.tables.jsonl import read_jsonl
from tagrank_es.readers.tables.table import read_photo_table
from tagrank_es.readers.tables.yfcc import Autotags, is_yfcc, read_yfcc

PARQUET_START = b"PAR1"

_TABLE_ENDING = re.compile(r"(?i)\.[ct]sv(\.(gz|bz2|xz|zip))?$")
_BINARY = re.compile(rb"[\x01-\x08\x0e-\x19]")
_OBJECT_LINE = re.compile(rb"(?m)^\{")
_JSON_ENDING = re.compile(r"(?i)\.(json|jsonl|ndjson)(\.(gz|bz2|xz|zip))?$")
_ARRAY_START = re.compile(rb"\[\s*[{\]]")
# A lone brace; a line left open, with an indented one after it; or a second object on the first line.
_SPREAD_OBJECT = re.compile(rb'\{[ \t]*[\r\n]|\{[^\n]*[,\[{]\s*?\n[ \t]+["{]|\{[^\n]*\}\r\{')


Format = Literal["parquet", "json", "jsonl", "yfcc", "table"]


def read_file(reading: Reading, autotags: Autotags | None) -> Iterator[Entry]:
    """The photos in a file of records, or on standard input."""
    with open_bytes(reading.source) as stream:
        match format_of(stream.peek(), reading):
            case "parquet":
                from tagrank_es.readers.tables.arrow import read_parquet  # pyarrow is slow to import.

                yield from read_parquet(stream, reading)
            case "json":
                yield from read_json_array(stream, reading)
            case "jsonl":
                yield from read_jsonl(stream, reading)
            case "yfcc":
                yield from read_yfcc(stream, reading, autotags)
            case "table":
                yield from read_photo_table(stream, reading)


def format_of(head: bytes, reading: Reading) -> Format:
    """The format of a file that starts with `head`. Raises `InputError` if it has none that tagrank reads."""
    text = head.removeprefix(BOM_UTF8).lstrip()
    if head.startswith(PARQUET_START):
        return "parquet"
    if cause := _misnamed_or_binary(text, reading):
        raise InputError(cause)
    if _ARRAY_START.match(text) or _SPREAD_OBJECT.match(text):
        return "json"
    if text.startswith(b'{"') or (_OBJECT_LINE.search(text) and not _TABLE_ENDING.search(reading.source)):
        return "jsonl"
    return "yfcc" if is_yfcc(text) else "table"


def _misnamed_or_binary(text: bytes, reading: Reading) -> str | None:
    utf16 = text.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    if reading.source.lower().endswith(".parquet"):
        return "not a Parquet file"
    if not utf16 and reading.options.encoding == "utf-8" and len(_BINARY.findall(text[:1024])) > 8:
        return "a binary file, of no format that tagrank reads"
    if (
        text
        and _JSON_ENDING.search(reading.source)
        and not (_ARRAY_START.match(text) or _OBJECT_LINE.search(text))
    ):
        start = text[:40].decode(errors="replace")
        return "the text is UTF-16; save JSON as UTF-8" if utf16 else f"not JSON records: it starts {start!r}"
    return None
