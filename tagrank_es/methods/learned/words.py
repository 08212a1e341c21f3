"""What a tag's text says, whatever photo it is on: its spelling, its WordNet entry and its embedding."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import count, repeat
from threading import Lock
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.embedding import meanings, split
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.lexicon.wordnet import Word, lemma, word

_REMEMBERED = 200_000
_DIGIT = re.compile(r"\d")
_NO_WORD = Word(word_class=-1, uses=0, senses=0, depth=0, physical=-1, proper=-1)


class Spelling(NamedTuple):
    """The last six are WordNet's, for the whole text or else its last word."""

    in_wordnet: float
    words: float
    in_words: float  # The share of its letters that are in English words.
    length: float
    digits: float
    symbols: float
    non_ascii: float
    embedded: float  # How much of it the embedding stands for.
    uses: float
    senses: float
    depth: float
    physical: float
    proper: float
    word_class: float


class Words(NamedTuple):
    """One row a name."""

    spelling: Floats  # The columns are those of `Spelling`.
    embeddings: Floats


def in_english(lexicon: Lexicon, tags: SparseRows, senses: SparseRows, known: Flags) -> SparseRows:
    """Entry for entry, the English words of a tag's sense, or the tag itself if the lexicon lacks it."""
    codes = np.where(known, senses.ids + len(tags.names), tags.ids)
    used = replace(tags, ids=codes, names=[*tags.names, *senses.names]).compact()
    typed = np.count_nonzero(np.bincount(tags.ids[~known]))
    phrases = (_phrase(lexicon, sense) for sense in used.names[typed:])
    texts = SparseRows.of([[*used.names[:typed], *phrases]])
    return replace(tags, ids=texts.ids[used.ids], names=texts.names)


def _phrase(lexicon: Lexicon, sense: str) -> str:
    """The words of `365days` would lose what marks it as a project's name."""
    return (not _DIGIT.search(sense) and " ".join(lexicon.words(sense))) or sense


def describe(names: list[str]) -> Words:
    rows, width = _CACHE.rows(names), len(Spelling._fields)
    return Words(rows[:, :width], np.ascontiguousarray(rows[:, width:]))


def _describe_afresh(names: list[str]) -> Floats:
    vectors, embedded = meanings(names)
    spelling = np.array(list(map(_spelling, names, embedded.tolist()))).reshape(-1, len(Spelling._fields))
    return np.hstack([spelling, vectors * embedded[:, None]], dtype=np.float32)


def _spelling(tag: str, embedded: float) -> Spelling:
    words, whole, length = split(tag), lemma(tag), max(len(tag), 1)
    letters, digits, symbols = len(tag), 0, 0
    if not tag.isalpha():
        letters, digits = sum(map(str.isalpha, tag)), sum(map(str.isdigit, tag))
        symbols = sum(map(tag.count, ":=/.+*@#"))
    in_words = sum(map(len, words)) / max(letters, 1)
    head = whole or (lemma(words[-1]) if words and in_words > 0.8 else None)
    entry = word(head) if head else _NO_WORD
    return Spelling(
        *(whole is not None, len(words), in_words, length, digits / length, symbols, not tag.isascii()),
        *(embedded, math.log1p(entry.uses), entry.senses, entry.depth, entry.physical, entry.proper),
        entry.word_class,
    )


class _RowCache:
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


_CACHE = _RowCache(_describe_afresh)
