"""What tagrank knows of words before it has seen a collection: how tags split, and what words look like.

scripts/build_word_vectors.py makes the table.
"""

import math
import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import as_file, files
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints, places_in
from tagrank_es.columns.batch import stable_hashes
from tagrank_es.lexicon.wordnet import is_lemma, lemma

_LETTERS = re.compile("[a-z]+")
_LONGEST_TAG, _LONGEST_WORD = 60, 15
_LETTER_COST = 7.0  # Of a letter that is in no word. A word costs the logarithm of its rarity.
_RARE_WORD_COST = 15.0


class Table(NamedTuple):
    costs: dict[str, float]
    keys: Ints
    vectors: Ints


@cache
def _table() -> Table:
    with as_file(files("tagrank_es.data") / "word-vectors.npz") as path, np.load(path) as arrays:
        words = arrays["words"].tobytes().decode().split("\n")
        # Most two-letter "words" are abbreviations, which would let any string be spelled.
        costs = {w: 3 + math.log(rank + 50) for rank, w in enumerate(words) if len(w) > 2 or rank < 200}
        return Table(costs, arrays["keys"], arrays["vectors"])


@lru_cache(maxsize=1 << 18)
def split(tag: str) -> tuple[str, ...]:
    """The English words in a tag: goldengatebridge gives golden, gate and bridge."""
    plain = tag if tag.isascii() else unicodedata.normalize("NFKD", tag).encode("ascii", "ignore").decode()
    return tuple(
        word for letters in _LETTERS.findall(plain[:_LONGEST_TAG]) for word in _cheapest_words(letters)
    )


def _cheapest_words(letters: str) -> tuple[str, ...]:
    costs = _table().costs
    if letters in costs or (len(letters) > 2 and is_lemma(letters)):
        return (letters,)
    best: list[tuple[float, tuple[str, ...]]] = [(0, ())]
    for end in range(1, len(letters) + 1):
        cheapest, words = best[-1][0] + _LETTER_COST, best[-1][1]
        for start in range(max(0, end - _LONGEST_WORD), end - 1):
            word = letters[start:end]
            cost = costs.get(word) or (end - start > 3 and is_lemma(word) and _RARE_WORD_COST)
            if cost and best[start][0] + cost < cheapest:
                cheapest, words = best[start][0] + cost, (*best[start][1], word)
        best.append((cheapest, words))
    return best[-1][1]


def meanings(names: list[str]) -> tuple[Floats, Floats]:
    """A unit vector for each name, and how much of the name it stands for, from 0 to 1.

    A name that the table lacks gets the mean of its words' vectors, with long words counting more.
    """
    vectors = listed_vectors([name.replace(" ", "") for name in names])
    known = np.array(vectors.any(axis=1), np.float64)
    parts = [(row, word) for row in np.flatnonzero(known == 0).tolist() for word in split(names[row])]
    if parts:
        rows, words = zip(*parts, strict=True)
        found = listed_vectors([lemma(word) or word for word in words])
        lengths = np.array([len(word) / len(names[row]) for row, word in parts]) * found.any(axis=1)
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        composed = np.array(rows)[firsts]
        vectors[composed] = np.add.reduceat(found * lengths[:, None], firsts)
        known[composed] = 0.9 * np.add.reduceat(lengths, firsts).clip(max=1)
    return unit(vectors), known


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.sqrt((vectors**2).sum(axis=1, keepdims=True)), 1e-9)


def listed_vectors(keys: list[str]) -> Floats:
    """A unit vector for each key that the table has, and zeros for the others."""
    places = places_in(_table().keys, stable_hashes(keys))
    return unit(_table().vectors[places].astype(np.float32) * (places >= 0)[:, None])
