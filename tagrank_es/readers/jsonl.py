"""JSON Lines: one record a line."""

from codecs import BOM_UTF8
from collections.abc import Iterator

from tagrank_es.readers.entries import Entry, entry
from tagrank_es.readers.streams import bounded_lines, open_bytes
from tagrank_es.records import parse_json


def read_jsonl(source: str) -> Iterator[Entry]:
    with open_bytes(source) as stream:
        for number, line in enumerate(bounded_lines(stream), 1):
            record = line.removeprefix(BOM_UTF8)
            if record.strip():
                yield entry(number, parse_json, record)
