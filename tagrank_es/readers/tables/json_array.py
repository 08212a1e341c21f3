"""A JSON array of records, or records that each spread over several lines, read a piece at a time."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO

from tagrank_es.readers.entries import Entry, LineError
from tagrank_es.readers.options import Reading
from tagrank_es.readers.tables.jsonl import json_row
from tagrank_es.readers.tables.rows import read_rows
from tagrank_es.records import MAX_RECORD_BYTES

_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_DECODER = json.JSONDecoder()


def read_json_array(stream: IO[bytes], reading: Reading) -> Iterator[Entry]:
    """The photos in a stream of JSON arrays and objects."""
    mapped = bool(reading.options.fields)
    return read_rows(((line, json_row(text, mapped)) for line, text in _items(_Window(stream))), reading)


def _items(window: "_Window") -> Iterator[tuple[int, bytes]]:
    while window.next_character():
        if not window.take("["):
            yield window.value()
            continue
        while not window.take("]"):
            if not window.next_character():
                raise LineError(window.line, "the file ends before its array does")
            yield window.value()
            window.take(",")


class _Window:
    """Holds enough of the text for one record of the largest size."""

    def __init__(self, stream: IO[bytes]) -> None:
        pieces = iter(lambda: stream.read(4 * MAX_RECORD_BYTES), b"")
        self._pieces = codecs.iterdecode(pieces, "utf-8", "surrogateescape")
        self._text, self._at, self.line = "", 0, 1

    def next_character(self) -> str:
        """Past any spaces. Empty at the end."""
        while True:
            spaces = _SPACE.match(self._text, self._at)
            self._advance(spaces.end() if spaces else self._at)
            if len(self._text) - self._at > MAX_RECORD_BYTES or not (piece := next(self._pieces, "")):
                return self._text[self._at : self._at + 1]
            self._text, self._at = self._text[self._at :] + piece, 0

    def take(self, character: str) -> bool:
        found = self.next_character() == character
        self._at += found
        return found

    def value(self) -> tuple[int, bytes]:
        line, start = self.line, self._at
        try:
            self._advance(_DECODER.raw_decode(self._text, start)[1])
        except (ValueError, RecursionError) as error:
            self._advance(getattr(error, "pos", start))
            oversized = f", or a record past {MAX_RECORD_BYTES:,} bytes" if next(self._pieces, "") else ""
            raise LineError(self.line, f"not valid JSON{oversized}: {getattr(error, 'msg', error)}") from None
        return line, self._text[start : self._at].encode(errors="surrogateescape")

    def _advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to
