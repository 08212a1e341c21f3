"""Exact top-k search over sparse vectors.

Scores add up as integers, one block of photos at a time, so the sums stay in the fastest cache. A weight
of 9 bits is a whole number of 1/32,768ths unless it is under 1/128. Such a fine weight is rounded up, so
the sum is then an upper bound, and a photo that passes on it is scored again from its true weights.
"""

from typing import NamedTuple

import numpy as np

from tagrank_es.columns import simd
from tagrank_es.columns.arrays import Flags, Floats, Ints, compiled, without_allocation
from tagrank_es.columns.simd import LANES, SCATTERED
from tagrank_es.engines.memory.shortlist import Shortlists, offer, trim

STEPS = 1 << 15
BLOCK = 8_192
GROUP = 128  # Queries that take a block in turn, while its postings are in the cache.
END = 0xFFFF_FFFF  # SCATTERED of these close each list of postings.


class Rows(NamedTuple):
    starts: Ints
    concepts: Ints
    weights: Floats


class Postings(NamedTuple):
    """For each concept, the photos that have it: as a list if few do, else as a full column of steps."""

    is_column: Flags  # These three are for each concept.
    starts: Ints  # In `columns`, or in `places` and `steps`.
    most_steps: Ints
    columns: Ints
    places: Ints
    steps: Ints
    has_fine_weight: Flags  # For each photo.


class Terms(NamedTuple):
    """The entries of the queries, with each query's columns before its lists."""

    steps: Ints
    cursors: Ints  # Where the column starts, or how far the list has been read.
    first_lists: Ints  # The rest are for each query.
    ceilings: Ints  # The most that any photo can score.
    is_fine: Flags


@compiled
def search(queries: Rows, photos: Rows, postings: Postings, lists: Shortlists) -> None:
    terms, aligned = _terms(queries, postings), np.zeros(BLOCK + LANES + 16, np.int32)
    sums = aligned[-aligned.ctypes.data % 64 // 4 :]  # Zero between blocks. The last LANES are for scratch.
    for group in range(0, len(lists.keys), GROUP):
        _search_group(queries, terms, group, photos, postings, lists, sums)


@compiled
def _terms(queries: Rows, postings: Postings) -> Terms:
    size, entries = len(queries.starts) - 1, queries.starts[-1]
    terms = Terms(
        np.empty(entries, np.int32),
        np.empty(entries, np.uint64),
        np.empty(size, np.int64),
        np.zeros(size, np.int64),
        np.zeros(size, np.bool_),
    )
    for query in range(size):
        low, high = queries.starts[query], queries.starts[query + 1]
        for entry in range(low, high):
            concept, steps = queries.concepts[entry], queries.weights[entry] * STEPS
            if postings.is_column[concept]:
                term, low = low, low + 1
            else:
                term = high = high - 1
            terms.steps[term], terms.cursors[term] = np.ceil(steps), postings.starts[concept]
            terms.ceilings[query] += terms.steps[term] * np.int64(postings.most_steps[concept])
            terms.is_fine[query] |= terms.steps[term] != steps
        terms.first_lists[query] = low
    return terms


@without_allocation
def _search_group(
    queries: Rows, terms: Terms, group: int, photos: Rows, postings: Postings, lists: Shortlists, sums: Ints
) -> None:
    everyone = len(postings.has_fine_weight)
    for first in range(0, everyone, BLOCK):
        for query in range(group, min(group + GROUP, len(lists.keys))):
            threshold = _as_sum(lists.thresholds[query])
            # At the ceiling, later photos can only tie, and they lose ties.
            if threshold >= terms.ceilings[query]:
                continue
            low, middle, high = queries.starts[query], terms.first_lists[query], queries.starts[query + 1]
            if not _add_lists(sums, first, terms, middle, high, postings) and low == middle:
                continue
            for start in range(first, min(first + BLOCK, everyone), LANES):
                lanes = simd.load(sums, start - first)
                simd.store(sums, start - first, simd.zeros())
                for term in range(np.uint64(low), np.uint64(middle)):
                    column = simd.load(postings.columns, np.int64(terms.cursors[term]) + start)
                    lanes = simd.multiply_add(column, terms.steps[term], lanes)
                if not simd.any_above(lanes, threshold):
                    continue
                flags = simd.flags_above(lanes, threshold)
                simd.store(sums, BLOCK, lanes)
                while flags:
                    lane = simd.lowest_flag(flags)
                    flags &= flags - 1
                    similarity = np.float32(sums[BLOCK + lane]) / np.float32(STEPS * STEPS)
                    if terms.is_fine[query] or postings.has_fine_weight[start + lane]:
                        similarity = _dot(queries, query, photos, start + lane)
                    offer(lists, query, np.float32(similarity).view(np.int32), start + lane)
                trim(lists, query, start + LANES)
                threshold = _as_sum(lists.thresholds[query])


@without_allocation
def _as_sum(similarity_bits: int) -> int:
    return int(np.float64(np.int32(similarity_bits).view(np.float32)) * (STEPS * STEPS))


@without_allocation
def _add_lists(sums: Ints, first: int, terms: Terms, low: int, high: int, postings: Postings) -> bool:
    """Add what these terms give the block that starts at `first`. Returns whether they give anything."""
    # Unsigned indexes spare Numba's check for negative ones.
    places, steps, base, end = postings.places, postings.steps, np.uint64(first), np.uint64(first + BLOCK)
    found = False
    for term in range(np.uint64(low), np.uint64(high)):
        cursor, ours = terms.cursors[term], terms.steps[term]
        while places[cursor + np.uint64(SCATTERED - 1)] < end:
            simd.scatter(sums, first, places, steps, cursor, ours)
            cursor += np.uint64(SCATTERED)
        while places[cursor] < end:
            sums[places[cursor] - base] += np.int32(steps[cursor]) * ours
            cursor += np.uint64(1)
        simd.prefetch(places, cursor + 16)  # The next line of the cache, for the next block.
        simd.prefetch(steps, cursor + 32)
        found |= cursor != terms.cursors[term]
        terms.cursors[term] = cursor
    return found


@without_allocation
def _dot(queries: Rows, query: int, photos: Rows, place: int) -> np.float32:
    """The sum in float64, cast to float32, as Lucene does it. A query's concepts are sorted."""
    total = 0.0
    for entry in range(photos.starts[place], photos.starts[place + 1]):
        concept, low, high = photos.concepts[entry], queries.starts[query], queries.starts[query + 1] - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if queries.concepts[middle] < concept else (low, middle)
        if queries.concepts[low] == concept:
            total += np.float64(queries.weights[low]) * photos.weights[entry]
    return np.float32(total)
