"""Everyday categories: a poodle is a dog, a pet and an animal.

scripts/build_categories.py makes the table.
"""

import gzip
from functools import lru_cache
from importlib.resources import files

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.inference.words import expanded, senses_alone


class Categories:
    """The table in one lexicon's senses. Get it from `categories_of`.

    Attributes:
        main_names: For another name of a category, such as "plant life", the sense that it is stored under.
        other_names: For a category's sense, its other names.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        table = gzip.decompress((files("tagrank_es.data") / "categories.txt.gz").read_bytes()).decode()
        self._broader: dict[str, tuple[str, ...]] = {}
        self.main_names: dict[str, str] = {}
        self.other_names: dict[str, list[str]] = {}
        for line in table.splitlines():
            names, nouns = (column.split(", ") for column in line.split("\t"))
            main, *others = senses_alone(names, lexicon).entry_names()
            self.main_names |= {other: main for other in others if other != main}
            self.other_names[main] = names[1:]
            for noun in {*nouns, *others} - {main}:
                self._broader[noun] = (*self._broader.get(noun, ()), main)

    def broader(self, senses: SparseRows) -> SparseRows:
        """For each row, the categories of its senses, each at the weight of its member."""
        return expanded(senses, SparseRows.of([self._broader.get(name, ()) for name in senses.names]))


@lru_cache(maxsize=8)
def categories_of(lexicon: Lexicon) -> Categories:
    """It is read once for each lexicon."""
    return Categories(lexicon)


def with_categories(senses: SparseRows, lexicon: Lexicon) -> SparseRows:
    """Each row, followed by the categories of its senses."""
    return senses.beside(categories_of(lexicon).broader(senses))
