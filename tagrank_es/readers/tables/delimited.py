"""Delimited text as spreadsheets and scripts save it: finding its header, and its rows of cells."""

import csv
from collections.abc import Callable, Iterator
from itertools import chain, dropwhile, islice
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
    start = list(islice(dropwhile(lambda line: _is_blank(line[1]), lines), _HEADER_LINES))
    if not start:
        return None
    guesses = []
    for index, (_, line) in enumerate(start):
        splits = {delimiter: _header(line, delimiter) for delimiter in _DELIMITERS}
        hits, width, delimiter = max(
            (known(cells), sum(map(bool, cells)), by) for by, cells in splits.items()
        )
        if not _is_blank(line):
            guesses.append(((hits > 1, width > 1, hits > 0), index, splits[delimiter], delimiter))
    _, index, header, delimiter = max(guesses, key=lambda guess: guess[0])
    return Table(header, _rows(chain(start[index + 1 :], lines), header, delimiter))


def _is_blank(line: str) -> bool:
    return not line.strip('\r\n" ' + _DELIMITERS)


def _header(line: str, delimiter: str) -> list[str]:
    try:
        return [name.strip() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return []


def _rows(lines: Lines, header: list[str], delimiter: str) -> Iterator[tuple[int, list[str] | RecordError]]:
    width, split_quoted = len(header), _quoted_rows(lines, delimiter)
    named = max((place for place, name in enumerate(header, 1) if name), default=0)
    for number, line in lines:
        written = split_quoted(number, line) if '"' in line else line.split(delimiter)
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


def _quoted_rows(rest: Lines, delimiter: str) -> Callable[[int, str], list[str] | RecordError]:
    """Splits a row that starts with the given line, and may go on over further ones."""
    waiting: list[str] = []
    lines = iter(lambda: waiting.pop() if waiting else next(rest)[1], None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)

    def split(number: int, first: str) -> list[str] | RecordError:
        waiting.append(first)
        lines_before = reader.line_num
        try:
            return next(reader)
        except csv.Error as error:
            if reader.line_num > lines_before + 1:
                raise LineError(number, f"a quote opens here and is not properly closed ({error})") from None
            if delimiter == "\t":  # Many programs write TSV with no quoting, so a quote is just a character.
                return first.split(delimiter)
            return RecordError(f"the row cannot be split into cells: {error}")

    return split
