"""Delimited text as spreadsheets and scripts save it: finding its header, and its rows of cells."""

import csv
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from tagrank_es.errors import RecordError
from tagrank_es.readers.entries import LineError

Lines = Iterator[tuple[int, str]]

_DELIMITERS = ",\t;|"
_HEADER_LINES = 50  # The header is among these.


class Table(NamedTuple):
    header: list[str]
    rows: Iterator[tuple[int, list[str] | RecordError]]


def read_table(lines: Lines, known: Callable[[list[str]], int]) -> Table | None:
    """`known` counts the column names in a row. The header is the first row with two, or else the likeliest.

    None if there is no text.
    """
    start = list(islice(lines, _HEADER_LINES))
    guesses = []
    for index, (_, line) in enumerate(start):
        splits = {delimiter: _header(line, delimiter) for delimiter in _DELIMITERS}
        hits, width, delimiter = max(
            (known(cells), sum(map(bool, cells)), by) for by, cells in splits.items()
        )
        if line.strip('\r\n" ' + _DELIMITERS):
            guesses.append(((hits > 1, width > 1, hits > 0), index, splits[delimiter], delimiter))
    if not guesses:
        return read_table(lines, known) if start else None
    _, index, header, delimiter = max(guesses, key=lambda guess: guess[0])
    return Table(header, _rows(chain(start[index + 1 :], lines), header, delimiter))


def _header(line: str, delimiter: str) -> list[str]:
    try:
        return [name.strip() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return []


def _rows(lines: Lines, header: list[str], delimiter: str) -> Iterator[tuple[int, list[str] | RecordError]]:
    width = len(header)
    named = max((place for place, name in enumerate(header, 1) if name), default=0)
    for number, line in lines:
        written = _quoted_row(number, line, lines, delimiter) if '"' in line else line.split(delimiter)
        if isinstance(written, RecordError):
            yield number, written
            continue
        cells = list(map(str.strip, written))
        if not any(cells) or cells == header:
            continue
        if len(cells) < named or any(cells[named:]):
            hint = f"; a cell that holds {delimiter!r} needs quotes" if len(cells) > named else ""
            yield number, RecordError(f"the row has {len(cells)} cells, where the header names {named}{hint}")
        else:
            yield number, cells if len(cells) == width else (cells + [""] * width)[:width]


def _quoted_row(number: int, first: str, rest: Lines, delimiter: str) -> list[str] | RecordError:
    """A row that may go on over further lines."""
    lines = chain([first], (line for _, line in rest))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader)
    except csv.Error as error:
        if reader.line_num > 1:
            raise LineError(number, f"a quote opens here and is not properly closed ({error})") from None
        if delimiter == "\t":  # Many programs write TSV with no quoting, so a quote is just a character.
            return first.split(delimiter)
        return RecordError(f"the row cannot be split into cells: {error}")
