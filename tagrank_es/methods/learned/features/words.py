"""What a tag's spelling says, whatever photo it is on."""

import math
from collections.abc import Callable
from itertools import count, repeat
from threading import Lock
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints, compiled
from tagrank_es.lexicon.embedding import meanings, split
from tagrank_es.lexicon.wordnet import Word, lemma, word

GRAM_BUCKETS = 1 << 14
_REMEMBERED = 200_000
_NO_WORD = Word(word_class=-1, uses=0, senses=0, depth=0, physical=-1, proper=-1)
# Places in WordNet's classes: adjectives, acts, animals, artifacts, attributes, communication, food,
# groups, locations, natural objects, people, plants and times.
_CLASSES = (0, 4, 5, 6, 7, 10, 13, 14, 15, 17, 18, 20, 28)

SPELLING = (
    *("in_wordnet", "words", "in_words", "length", "digits", "symbols", "non_ascii", "known"),
    *("uses", "senses", "depth", "physical", "proper"),
    *(f"class_{number}" for number in _CLASSES),
)


class Words(NamedTuple):
    """One row a name."""

    names: list[str]
    spelling: Floats  # The columns are SPELLING.
    meaning: Floats


def describe(names: list[str]) -> Words:
    rows = _MEMORY.rows(names)
    return Words(names, rows[:, : len(SPELLING)], np.ascontiguousarray(rows[:, len(SPELLING) :]))


def _describe_afresh(names: list[str]) -> Floats:
    vectors, known = meanings(names)
    spelling = np.array(list(map(_spelling, names, known.tolist()))).reshape(
        -1, len(SPELLING) - len(_CLASSES) + 1
    )
    classes = spelling[:, -1:] == _CLASSES
    return np.hstack([spelling[:, :-1], classes, vectors * known[:, None]], dtype=np.float32)


def _spelling(tag: str, known: float) -> tuple[float, ...]:
    """SPELLING up to the classes, then the word's class."""
    words, whole, length = split(tag), lemma(tag), max(len(tag), 1)
    letters, digits, symbols = len(tag), 0, 0
    if not tag.isalpha():
        letters, digits = sum(map(str.isalpha, tag)), sum(map(str.isdigit, tag))
        symbols = sum(map(tag.count, ":=/.+*@#"))
    in_words = sum(map(len, words)) / max(letters, 1)
    head = whole or (lemma(words[-1]) if words and in_words > 0.8 else None)
    facts = word(head) if head else _NO_WORD
    return (
        *(
            whole is not None,
            len(words),
            in_words,
            length,
            digits / length,
            symbols,
            not tag.isascii(),
            known,
        ),
        *(math.log1p(facts.uses), facts.senses, facts.depth, facts.physical, facts.proper, facts.word_class),
    )


class _Memory:
    """Remembers rows by name, in one array, since batch after batch asks about the same tags."""

    def __init__(self, compute: Callable[[list[str]], Floats]) -> None:
        self._compute, self._lock = compute, Lock()
        self._places: dict[str, int] = {}
        self._size = 0
        self._rows: Floats = np.zeros((0, 0), np.float32)

    def rows(self, names: list[str]) -> Floats:
        with self._lock:
            if self._size + len(names) >= len(self._rows):
                self._places, self._size = {}, 0
                self._rows = np.empty((_REMEMBERED + len(names), self._compute([]).shape[1]), np.float32)
            places = np.fromiter(map(self._places.get, names, repeat(-1)), np.int64, len(names))
            if len(lacking := np.flatnonzero(places < 0)):
                new = [names[place] for place in lacking.tolist()]
                places[lacking] = range(self._size, self._size + len(new))
                self._rows[places[lacking]] = self._compute(new)
                self._places.update(zip(new, count(self._size)))
                self._size += len(new)
            rows = self._rows  # Those that are filled never change.
        return rows.take(places, axis=0)


_MEMORY = _Memory(_describe_afresh)


def letter_groups(names: list[str]) -> tuple[Ints, Ints]:
    """Row starts and buckets of each name's runs of 2 to 5 bytes. All digits count as one."""
    text = "\0".join(["", *(name[:60].replace("\0", "") for name in names), ""]).encode()
    return _hash_runs(np.frombuffer(text, np.uint8), len(names))


@compiled
def _hash_runs(text: Ints, names: int) -> tuple[Ints, Ints]:
    starts, buckets = np.zeros(names + 1, np.int64), np.empty(4 * len(text), np.int32)
    name = size = 0
    for first in range(len(text) - 1):
        if text[first] == 0:
            starts[name] = size
            name += 1
        mixed = 0
        for last in range(first, min(first + 5, len(text))):
            mixed = (mixed * 257 + (49 if 48 <= text[last] <= 57 else text[last] + 1)) % 1_000_000_007
            if last > first:
                buckets[size] = (mixed * 40_503 >> 7) % GRAM_BUCKETS
                size += 1
                if text[last] == 0:
                    break
    starts[names] = size
    return starts, buckets[:size]
