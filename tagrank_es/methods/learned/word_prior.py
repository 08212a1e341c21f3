"""How relevant a tag usually is, by two linear models: one of its letters, and one of its embedding."""

from typing import Any, NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints, compiled
from tagrank_es.methods.learned.words import describe

GRAM_BUCKETS = 1 << 14


class WordPrior(NamedTuple):
    letters: Floats  # A weight for each bucket of letter n-grams,
    embedding: Floats  # and for each axis of the embedding.

    def of(self, names: list[str]) -> Floats:
        """At [model, name]."""
        return _predict(*_letter_grams(names), describe(names).embeddings, self.letters, self.embedding)


def gram_matrix(names: list[str]) -> Any:
    """The sparse matrix that `WordPrior.letters` weighs."""
    from scipy.sparse import csr_array

    starts, buckets = _letter_grams(names)
    sizes = np.diff(starts)
    return csr_array((1 / np.sqrt(sizes.repeat(sizes)), buckets, starts), shape=(len(sizes), GRAM_BUCKETS))


@compiled
def _predict(starts: Ints, buckets: Ints, embeddings: Floats, letters: Floats, embedding: Floats) -> Floats:
    priors = np.zeros((2, len(embeddings)))
    for name in range(len(embeddings)):
        for place in range(starts[name], starts[name + 1]):
            priors[0, name] += letters[buckets[place]]
        priors[0, name] /= np.sqrt(max(starts[name + 1] - starts[name], 1))
        for axis in range(len(embedding)):
            priors[1, name] += embeddings[name, axis] * embedding[axis]
    return priors


def _letter_grams(names: list[str]) -> tuple[Ints, Ints]:
    """Row starts and buckets of each name's runs of 2 to 5 bytes. All digits count as one."""
    text = "\0".join(["", *(name[:60].replace("\0", "").replace(" ", "") for name in names), ""]).encode()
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
