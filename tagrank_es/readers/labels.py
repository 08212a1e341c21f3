"""Label files: for a photo's tag, a grade from 1 to 5, or a judgement of 0 or 1."""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from tagrank_es.errors import InputError
from tagrank_es.photo import tag_key

Labels = dict[str, dict[str, int]]  # By photo id, then by tag key.

_COLUMNS = ("id", "tag", "grade")
_GRADES = {f"{grade}{decimals}": grade for grade in range(6) for decimals in ("", ".0", ",0")}
_SCALES = "use grades from 1 to 5, or judgements of 0 and 1"


def read_labels(path: Path | str) -> Labels:
    """A table with the columns id, tag and grade, separated by tabs, commas or semicolons."""
    labels: Labels = {}
    first_line_of: dict[int, int] = {}
    for line, photo_id, tag, grade in _entries(Path(path)):
        first_line_of.setdefault(grade, line)
        if (earlier := labels.setdefault(photo_id, {}).setdefault(tag, grade)) != grade:
            raise InputError(f"{path}:{line}: {tag!r} of photo {photo_id!r} already has the grade {earlier}")
    if not labels:
        raise InputError(f"{path}: there are no labels under the header")
    if 0 in first_line_of and (top := max(first_line_of)) > 1:
        raise InputError(
            f"{path}:{first_line_of[0]}: a 0, but line {first_line_of[top]} has a {top}; {_SCALES}"
        )
    return labels


def are_judgements(labels: Labels) -> bool:
    """Whether the labels say just yes or no."""
    return all(grade <= 1 for grades in labels.values() for grade in grades.values())


def _entries(path: Path) -> Iterator[tuple[int, str, str, int]]:
    for line, (photo_id, tag, grade) in _rows(path):
        if not (photo_id and tag):
            raise InputError(f"{path}:{line}: the {'tag' if photo_id else 'id'} is empty")
        if grade not in _GRADES:
            raise InputError(
                f"{path}:{line}: the grade is {repr(grade[:40]) if grade else 'empty'}; {_SCALES}"
            )
        yield line, photo_id, tag_key(tag), _GRADES[grade]


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The trimmed id, tag and grade of each row that is not empty, with its line number."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            line, separator, header, quoted = _header(path, lines)
            # In a TSV, a quote is part of the tag, unless the header shows that its writer uses quotes.
            quoting = csv.QUOTE_NONE if separator == "\t" and not quoted else csv.QUOTE_MINIMAL
            split = partial(csv.reader, delimiter=separator, quoting=quoting, skipinitialspace=True)  # type: ignore[arg-type]
            rows = split(chain([""] * line, lines))
            for written in rows:
                # A spreadsheet that took each line for one cell saves it in quotes.
                row = next(split(written)) if quoted and len(written) == 1 else written
                cells = [cell.strip() for cell in row] + [""] * (len(header) - len(row))
                if any(cells[len(header) :]):
                    raise InputError(f"{path}:{rows.line_num}: {len(row)} cells under {len(header)} columns")
                if any(cells):
                    yield rows.line_num, [cells[header.index(column)] for column in _COLUMNS]
    except UnicodeDecodeError:
        raise InputError(f"{path}: the text is not UTF-8") from None
    except csv.Error as error:
        raise InputError(f"{path}:{rows.line_num}: {error}") from None


def _header(path: Path, lines: Iterator[str]) -> tuple[int, str, list[str], bool]:
    """The header's line, separator and names, and whether it has quotes. A title may stand above it."""
    for number, line in zip(range(1, 21), lines, strict=False):
        for separator in "\t,;":
            names = [name.strip().strip('"').lower() for name in line.split(separator)]
            if all(column in names for column in _COLUMNS):
                if twice := [column for column in _COLUMNS if names.count(column) > 1]:
                    raise InputError(f"{path}:{number}: two columns are named {twice[0]}")
                return number, separator, names, '"' in line
    raise InputError(f"{path}:1: a header must name the columns id, tag and grade")
