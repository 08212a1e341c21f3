"""Exact top-k search over dense vectors: a matrix product for each block of photos, then the shortlist.

A single query spends its time reading the matrix. So it reads a copy with one byte a number, which gives
an upper bound on each similarity, and only the photos whose bound is high enough are scored exactly.
"""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from tagrank_es.columns import simd
from tagrank_es.columns.arrays import Floats, Ints, compiled, without_allocation
from tagrank_es.columns.dots import dot
from tagrank_es.columns.simd import LANES
from tagrank_es.engines.memory.shortlist import Shortlister, Shortlists, offer, trim

_SCORES_AT_ONCE = 1 << 20  # So that they are still in the cache when they are read.
_ROUNDING = 1e-4  # More than float32 can lose in a bound's sums.


class _Quantised(NamedTuple):
    """Each vector is `centre + steps * codes`, but for an error of known length."""

    codes: Ints
    centre: Floats
    steps: Floats
    errors: Floats


class DenseIndex:
    def __init__(self, vectors: Floats, rows: Ints, owners: Ints) -> None:
        """Of these rows of `vectors`, which come in the order of their hashes, with an owner for each."""
        self.rows = np.arange(len(rows))
        self._vectors = np.zeros((len(rows) + -len(rows) % LANES, vectors.shape[1]), np.float32)
        np.take(vectors, rows, axis=0, out=self._vectors[: len(rows)], mode="clip")  # "clip" spares a copy.
        self._shortlister = Shortlister(owners)

    def search(self, vectors: Floats, rows: Ints, k: int) -> Ints:
        """The shortlist keys of these rows' k nearest owners."""

        def offer_all(some: Ints, lists: Shortlists) -> None:
            queries, block = vectors[some], (_SCORES_AT_ONCE // len(some) // LANES + 1) * LANES
            for first in range(0, len(self._vectors), block):
                similarities = queries @ self._vectors[first : first + block].T
                # Positive floats are ordered as their bits are.
                _offer_block(similarities.view(np.int32), first, lists)

        def offer_to_one(some: Ints, lists: Shortlists) -> None:
            query = vectors[some[0]]
            _offer_bounded(query, _upper_bounds(query, self._quantised), self._vectors, lists)

        is_single = len(rows) == 1 and len(self.rows) > 0
        return self._shortlister.best(offer_to_one if is_single else offer_all, rows, k)

    @cached_property
    def _quantised(self) -> _Quantised:
        vectors = self._vectors[: len(self.rows)]
        lowest, highest = vectors.min(axis=0), vectors.max(axis=0)
        centre, steps = (lowest + highest) / 2, np.maximum(highest - lowest, _ROUNDING) / 254
        codes, errors = np.empty(vectors.shape, np.int8), np.empty(len(vectors), np.float32)
        for block in (slice(first, first + 256) for first in range(0, len(vectors), 256)):
            offsets = vectors[block] - centre
            codes[block] = np.rint(offsets / steps)
            errors[block] = np.linalg.norm(offsets - steps * codes[block], axis=1)
        return _Quantised(codes, centre, steps, errors)


@partial(compiled, fastmath={"reassoc", "contract"})
def _upper_bounds(query: Floats, photos: _Quantised) -> Floats:
    """By Cauchy-Schwarz, an error changes a dot product by at most its length times the query's."""
    scaled, length = query * photos.steps, np.float32(np.sqrt(dot(query, query)))
    bounds = length * photos.errors + np.float32(dot(query, photos.centre) + _ROUNDING)
    for place in range(len(bounds)):
        total, codes = np.float32(0), photos.codes[place]
        for number in range(len(scaled)):
            total += scaled[number] * np.float32(codes[number])
        bounds[place] += total
    return bounds


@compiled
def _offer_bounded(query: Floats, bounds: Floats, vectors: Floats, lists: Shortlists) -> None:
    for place, bits in enumerate(bounds.view(np.int32)):
        if bits > lists.thresholds[0]:
            offer(lists, 0, np.float32(dot(query, vectors[place])).view(np.int32), place)
            trim(lists, 0, place + 1)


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
