"""Exact top-k search over dense vectors: a matrix product, then the shortlist."""

import numpy as np

from tagrank_es.arrays import Floats, Ints, compiled
from tagrank_es.corpus.memory.shortlist import cut, finish, key_of, new_shortlist, owners_to_tell_apart
from tagrank_es.corpus.memory.simd import LANES, flags_above, lowest_flag

_SCORES_AT_ONCE = 1 << 24


class DenseIndex:
    def __init__(self, vectors: Floats, owners: Ints) -> None:
        """The rows come in the order of their hashes."""
        self.rows = np.arange(len(vectors))
        self._vectors = np.pad(vectors, ((0, -len(vectors) % LANES), (0, 0)))
        self._owners = owners_to_tell_apart(owners)

    def search(self, vectors: Floats, k: int) -> Ints:
        """The shortlist keys of each row's k nearest owners."""
        best = np.zeros((len(vectors), k), np.int64)
        step = _SCORES_AT_ONCE // (len(self._vectors) + 1) + 1
        for start in range(0, len(vectors), step):
            similarities = vectors[start : start + step] @ self._vectors.T
            # Positive floats are ordered as their bits are.
            _keep_best(similarities.view(np.int32), self._owners, best[start : start + step])
        return best


@compiled
def _keep_best(similarity_bits: Ints, owners: Ints, best: Ints) -> None:
    k = best.shape[1]
    keys, table = new_shortlist(k)
    for query in range(len(best)):
        bits, size, bar = similarity_bits[query], 0, 0
        for start in range(0, len(bits), LANES):
            flags = flags_above(bits, start, bar)
            while flags:
                place = start + lowest_flag(flags)
                flags &= flags - 1
                keys[size] = key_of(bits[place], place)
                size += 1
            if size >= 2 * k:
                size, bar = cut(keys, size, k, owners, table)
        finish(keys, size, owners, table, best[query])
