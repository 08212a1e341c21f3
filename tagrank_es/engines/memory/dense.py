"""Exact top-k search over dense vectors: a matrix product for each block of photos, then the shortlist."""

import numpy as np

from tagrank_es.columns import simd
from tagrank_es.columns.arrays import Floats, Ints, without_allocation
from tagrank_es.columns.simd import LANES
from tagrank_es.engines.memory.shortlist import Shortlister, Shortlists, offer, trim

_SCORES_AT_ONCE = 1 << 20  # So that they are still in the cache when they are read.


class DenseIndex:
    def __init__(self, vectors: Floats, owners: Ints) -> None:
        """The rows come in the order of their hashes."""
        self.rows = np.arange(len(vectors))
        self._vectors = np.pad(vectors, ((0, -len(vectors) % LANES), (0, 0)))
        self._shortlister = Shortlister(owners)

    def search(self, vectors: Floats, rows: Ints, k: int) -> Ints:
        """The shortlist keys of these rows' k nearest owners."""

        def offer_all(some: Ints, lists: Shortlists) -> None:
            queries, block = vectors[some], (_SCORES_AT_ONCE // len(some) // LANES + 1) * LANES
            for first in range(0, len(self._vectors), block):
                similarities = queries @ self._vectors[first : first + block].T
                # Positive floats are ordered as their bits are.
                _offer_block(similarities.view(np.int32), first, lists)

        return self._shortlister.best(offer_all, rows, k)


@without_allocation
def _offer_block(similarity_bits: Ints, first: int, lists: Shortlists) -> None:
    for query, bits in enumerate(similarity_bits):
        for start in range(0, len(bits), LANES):
            lanes = simd.load(bits, start)
            if simd.any_above(lanes, lists.thresholds[query]):
                flags = simd.flags_above(lanes, lists.thresholds[query])
                while flags:
                    place = start + simd.lowest_flag(flags)
                    flags &= flags - 1
                    offer(lists, query, bits[place], first + place)
                trim(lists, query, first + start + LANES)
