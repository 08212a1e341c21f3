"""Delimited text as spreadsheets and scripts save it: finding its header, and its rows of cells."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from tagrank_es.errors import RecordError
from tagrank_es.readers.entries import LineError

Lines = Iterator[tuple[int, str]]

_DELIMITERS = ",\t;|"
_HEADER_LINES = 50  # The header is among these.
_MANY_LINES = 8  # No text has so many by chance, each with as many delimiters as the header.
_DIGITS = re.compile(r"\d+")


class Table(NamedTuple):
    """A header, and the rows under it, each with the number of its first line."""

    header: list[str]
    rows: Iterator[tuple[int, list[str] | RecordError]]
    header_line: int
    delimiter: str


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
    return Table(
        header, _rows(chain(start[index + 1 :], lines), header, delimiter), start[index][0], delimiter
    )


def _is_blank(line: str) -> bool:
    return not line.strip('\r\n" ' + _DELIMITERS)


def _header(line: str, delimiter: str) -> list[str]:
    try:
        return [name.strip() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return []


def _rows(lines: Lines, header: list[str], delimiter: str) -> Iterator[tuple[int, list[str] | RecordError]]:
    width, split_quoted = len(header), _quoted_rows(lines, delimiter, len(header))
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


def _quoted_rows(rest: Lines, delimiter: str, width: int) -> Callable[[int, str], list[str] | RecordError]:
    """Splits a row that starts with the given line, and may go on over further ones."""
    waiting: list[str] = []
    further: list[str] = []

    def next_line() -> str:
        if waiting:
            return waiting.pop()
        further.append(next(rest)[1])
        return further[-1]

    reader = csv.reader(iter(next_line, None), delimiter=delimiter, skipinitialspace=True, strict=True)

    def split(number: int, first: str) -> list[str] | RecordError:
        waiting.append(first)
        further.clear()
        try:
            cells = next(reader)
        except csv.Error as error:
            if further:
                raise LineError(number, f"a quote opens here and is not properly closed ({error})") from None
            if delimiter == "\t":  # Many programs write TSV with no quoting, so a quote is just a character.
                return first.split(delimiter)
            return RecordError(f"the row cannot be split into cells: {error}")
        if further and _are_rows([first, *further], delimiter, width):
            raise LineError(
                number,
                f"a quote opens here and closes on line {number + len(further)}, but the lines between look "
                "like rows; remove both, or write a quote that is part of the text twice, inside quotes",
            )
        return cells

    return split


def _are_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether the lines of one quoted row would each be a row, were its quotes just characters, as in 12"."""
    rows = [cells for line in lines if len(cells := line.strip().split(delimiter)) == width]
    if width < 2 or len(rows) < 0.9 * sum(not line.isspace() for line in lines) or len(rows) < 2:
        return False
    shapes = ({_DIGITS.sub("0", cell) for cell in column} for column in zip(*rows, strict=True))
    return len(rows) >= _MANY_LINES or any(len(alike) == 1 and "0" in min(alike) for alike in shapes)
