"""Tags that come as one string: what separates them, and the tags between."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from tagrank_es.errors import InputError
from tagrank_es.readers.tables.tag_lists import as_list, is_list, split_at, tag_names

SEPARATORS = {
    "comma": ",",
    "semicolon": ";",
    "bar": "|",
    "newline": "\n",
    "tab": "\t",
    "space": " ",
    "none": "",
}

MARKS = ",;|\n\t，、"
_NAMES = {mark: name for name, mark in SEPARATORS.items()}
_CELLS_TO_A_STRAY = 10  # So many that agree outweigh one with another mark.
_QUOTED = re.compile(r'"[^"]*+"')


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
        """Settle the separator with these further cells, or raise `InputError` if they leave it unclear."""
        if self._given:
            return
        for cell in cells:
            if isinstance(cell, str) and not is_list(cell):
                self._count(cell)
            elif isinstance(cell, list):
                self._lists_seen = True
        separator = self._likeliest()
        if self._separator not in (None, separator):
            raise self._ambiguity()
        self._separator = separator

    def split(self, cell: str) -> Any:
        """The tags in a cell. A list that is cut short raises `RecordError`."""
        if is_list(cell):
            return tag_names(as_list(cell))
        return [cell] if self._separator == "" else split_at(self._separator or ",", cell)

    @property
    def separator(self) -> str | None:
        """As given or learned: "" where a cell is one tag, and None while every cell is one word."""
        return self._separator

    def _count(self, cell: str) -> None:
        bare = (_QUOTED.sub("_", cell) if '"' in cell else cell).strip()
        marks = frozenset(filter(bare.__contains__, MARKS))
        words = 0 if marks else len(bare.split())
        if marks:
            self._marks[marks] += 1
        elif words:
            self._words[words] += 1
        for mark in marks or " " * (words > 1):
            self._examples.setdefault(mark, cell)

    def _likeliest(self) -> str | None:
        """None while every cell is one word."""
        spaced, wordy = (sum(n for words, n in self._words.items() if words >= least) for least in (2, 3))
        cells = Counter({mark: sum(n for has, n in self._marks.items() if mark in has) for mark in MARKS})
        (mark, marked), (_, runner_up) = cells.most_common(2)
        too_long_for_phrases = wordy >= max(3, self._words.total() / 2) and max(self._words) > 3
        if marked:
            strays = self._marks.total() - marked
            few_strays = 100 * strays <= marked or (strays == 1 and marked >= _CELLS_TO_A_STRAY)
            if 2 * runner_up <= marked and few_strays and wordy <= marked and spaced <= 3 * marked:
                return mark
            if too_long_for_phrases and wordy >= _CELLS_TO_A_STRAY * self._marks.total():
                return " "
        elif not spaced:
            return None
        elif self._lists_seen:  # Elasticsearch and ExifTool write a list of one as its item.
            return ""
        elif too_long_for_phrases:
            return " "
        raise self._ambiguity()

    def _ambiguity(self) -> InputError:
        names = [_NAMES.get(mark, mark) for mark in self._examples]
        examples = " and ".join(repr(cell[:60]) for cell in dict.fromkeys(self._examples.values()))
        choices = " or ".join(names if len(names) > 1 else [*names, "none"])
        return InputError(f"cannot tell what separates the tags in {examples}. Say --tag-separator {choices}")
