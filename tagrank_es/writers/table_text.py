"""The text of a CSV or TSV file, in which cells can change while every other byte stays.

The csv module cannot do this, as it forgets how each cell was quoted and each line ended.
"""

import codecs
import io
import re
from collections.abc import Iterable
from itertools import accumulate

from tagrank_es.errors import InputError
from tagrank_es.readers.layout import Layout
from tagrank_es.readers.streams import open_bytes
from tagrank_es.writers.keywords import quoted

_QUOTED = re.compile(r' *+"((?:[^"]++|"")*+)"')


class Row:
    """One row, whose cells are got and set by the names of their columns."""

    def __init__(self, cells: list[str], header: list[str], delimiter: str) -> None:
        self.cells, self._header, self._delimiter = cells, header, delimiter  # Each cell has its quotes.
        self.changed = False

    def __getitem__(self, name: str) -> str:
        cell = self.cells[self._header.index(name)]
        return (inner[1].replace('""', '"') if (inner := _QUOTED.fullmatch(cell)) else cell).strip()

    def __setitem__(self, name: str, text: str) -> None:
        at, needs_quotes = self._header.index(name), any(mark in text for mark in '"\r\n' + self._delimiter)
        self.cells[at] = quoted(text) if needs_quotes or _QUOTED.fullmatch(self.cells[at]) else text
        self.changed = True


class TableText:
    """The table in the file `source`, whose `layout` a reader has worked out."""

    def __init__(self, source: str, layout: Layout) -> None:
        with open_bytes(source) as stream:
            content = stream.read()
        # With these encodings, a byte order mark stays in the text, and so is written again.
        self._encoding = codecs.lookup(layout.encoding).name.removesuffix("-sig")
        if self._encoding in ("utf-16", "utf-32"):
            self._encoding += "-le" if content.startswith(codecs.BOM_LE) else "-be"
        self._source, self._layout, self._text = source, layout, content.decode(self._encoding)
        lengths = map(len, io.StringIO(self._text, newline=""))
        self._starts = [int(self._text.startswith("\ufeff")), *accumulate(lengths)]  # Of each line.
        mark = re.escape(layout.delimiter)
        self._cell = re.compile(rf"{_QUOTED.pattern}(?=[{mark}\r\n]|\Z)|[^{mark}\r\n]*+")
        self._header, self._least_cells = list(layout.header), 0
        self._rows: dict[tuple[int, int], Row] = {}  # By where they start and end.

    def add_columns(self, names: Iterable[str]) -> None:
        """Give the header those of `names` that it lacks. Rows get cells for them as they are asked for."""
        if new := [name for name in names if name not in self._header]:
            self.row(self._layout.header_line).cells[len(self._header) :] = new
            self._header += new
            self._least_cells = len(self._header)

    def row(self, line: int) -> Row:
        """The row that starts on `line`, counted from 1. Changing it changes the table."""
        start, cells = self._starts[line - 1], list[str]()
        end = start - 1
        while not cells or self._text.startswith(self._layout.delimiter, end):
            cell = self._cell.match(self._text, end + 1)
            assert cell  # The pattern also matches nothing.
            cells.append(cell[0])
            end = cell.end()
        cells += [""] * (self._least_cells - len(cells))
        return self._rows.setdefault((start, end), Row(cells, self._header, self._layout.delimiter))

    def content(self) -> bytes:
        """The whole table as it now is."""
        pieces, done = [], 0
        for (start, end), row in sorted(self._rows.items()):
            pieces += [self._text[done:start], self._layout.delimiter.join(row.cells)]
            done = end
        try:
            return "".join([*pieces, self._text[done:]]).encode(self._encoding)
        except UnicodeEncodeError as error:
            lacking = error.object[error.start : error.end]
            raise InputError(
                f"{self._source}: {self._encoding} has no {lacking!r}; save it as UTF-8"
            ) from None
