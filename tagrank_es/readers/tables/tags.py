"""Tags that come as one string: what separates them, and the tags between."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec

from tagrank_es.errors import InputError

SEPARATORS = {
    "comma": ",",
    "semicolon": ";",
    "bar": "|",
    "newline": "\n",
    "tab": "\t",
    "space": " ",
    "none": "",
}

_MARKS = ",;|\n\t，、"
_NAMES = {mark: name for name, mark in SEPARATORS.items()}
_QUOTED = re.compile(r'"[^"]*+"')
_PYTHON_TEXT = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_PYTHON_LIST = re.compile(rf"\[(?:\s*+(?:{_PYTHON_TEXT}),?)*+\s*+\]")


class TagCells:
    """Splits the cells of one source, all by the one separator that they show together."""

    def __init__(self, separator: str | None) -> None:
        self._given = separator is not None
        self._separator = separator
        self._marks: Counter[frozenset[str]] = Counter()  # Cells, by the marks in them.
        self._words: Counter[int] = Counter()  # Cells with no mark, by their number of words.
        self._lists_seen = False
        self._examples: dict[str, str] = {}

    def learn(self, cells: Iterable[Any]) -> None:
        if self._given:
            return
        for cell in cells:
            if isinstance(cell, str) and _as_list(cell) is None:
                self._count(cell)
            elif isinstance(cell, list):
                self._lists_seen = True
        separator = self._verdict()
        if self._separator not in (None, separator):
            raise self._doubt()
        self._separator = separator

    def split(self, cell: str) -> list[Any]:
        if (items := _as_list(cell)) is not None:
            return items
        if self._separator == "":
            return [cell]
        separator = self._separator or ","
        if '"' not in cell:
            return [tag.strip() for tag in cell.split(separator.strip(" ") or None)]
        found = _tag_pattern(separator).findall(cell)
        return [quoted.replace('""', '"') or bare.strip() for quoted, bare in found]

    def _count(self, cell: str) -> None:
        bare = _QUOTED.sub("_", cell).strip()
        marks = frozenset(filter(bare.__contains__, _MARKS))
        words = 0 if marks else len(bare.split())
        if marks:
            self._marks[marks] += 1
        elif words:
            self._words[words] += 1
        for mark in marks or " " * (words > 1):
            self._examples.setdefault(mark, cell)

    def _verdict(self) -> str | None:
        """None while every cell is one word."""
        spaced, wordy = (sum(n for words, n in self._words.items() if words >= least) for least in (2, 3))
        cells = Counter({mark: sum(n for has, n in self._marks.items() if mark in has) for mark in _MARKS})
        (mark, marked), (_, rival) = cells.most_common(2)
        if marked:
            strays = self._marks.total() - marked
            if 2 * rival <= marked and 100 * strays <= marked and wordy <= marked and spaced <= 3 * marked:
                return mark
        elif not spaced:
            return None
        elif self._lists_seen:  # Elasticsearch and ExifTool write a list of one as its item.
            return ""
        elif wordy >= max(3, self._words.total() / 2) and max(self._words) > 3:  # Too long for phrases.
            return " "
        raise self._doubt()

    def _doubt(self) -> InputError:
        names = [_NAMES.get(mark, mark) for mark in self._examples]
        examples = " and ".join(repr(cell[:60]) for cell in dict.fromkeys(self._examples.values()))
        choices = " or ".join(names if len(names) > 1 else [*names, "none"])
        return InputError(f"cannot tell what separates the tags in {examples}. Say --tag-separator {choices}")


@cache
def _tag_pattern(separator: str) -> re.Pattern[str]:
    """A tag in double quotes may hold the separator."""
    mark = re.escape(separator)
    spaces = rf"[^\S{mark}]*+"
    return re.compile(rf'{spaces}"((?:[^"]|"")*+)"{spaces}(?={mark}|$)|([^{mark}]+)')


def _as_list(cell: str) -> list[Any] | None:
    """The items of a list that JSON, Python, NumPy or PostgreSQL wrote into a cell."""
    if cell[:1] == "{" and cell[-1] == "}" and '":' not in cell:
        return TagCells(",").split(cell[1:-1] + ",")
    if cell[:1] != "[":
        return None
    with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
        return msgspec.json.decode(cell, type=list[Any])
    if _PYTHON_LIST.fullmatch(cell):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(text) for text in re.findall(_PYTHON_TEXT, cell)]
    return None
