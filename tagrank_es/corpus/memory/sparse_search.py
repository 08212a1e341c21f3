"""Exact top-k search over sparse vectors.

Scores add up as integers, one block of photos at a time, so the sums stay in the fastest cache. A weight
of 9 bits is a whole number of 1/32,768ths unless it is under 1/128. Such a fine weight is rounded up, so
the sum is then an upper bound, and a photo that passes on it is scored again from its true weights.
"""

from typing import NamedTuple

import numpy as np

from tagrank_es.arrays import Flags, Floats, Ints, compiled
from tagrank_es.corpus.memory.shortlist import cut, finish, key_of, new_shortlist
from tagrank_es.corpus.memory.simd import LANES, flags_above, lowest_flag

STEPS = 1 << 15
BLOCK = 4_096
END = 0xFFFF_FFFF  # Closes each list of postings.


class Rows(NamedTuple):
    starts: Ints
    concepts: Ints
    weights: Floats


class Postings(NamedTuple):
    """For each concept, the photos that have it: as a list if few do, else as a full column of steps."""

    starts: Ints
    places: Ints
    steps: Ints
    column_of: Ints  # -1 for a concept that has a list.
    columns: Ints
    most_steps: Ints  # For each concept.
    has_fine_weight: Flags  # For each photo.


@compiled
def search(queries: Rows, asked: Ints, photos: Rows, postings: Postings, owners: Ints, best: Ints) -> None:
    """Fill each asked row of `best` with the keys of that query's nearest owners."""
    k = best.shape[1]
    keys, table = new_shortlist(k)
    sums = np.zeros(BLOCK, np.int32)
    for query in asked:
        concepts = queries.concepts[queries.starts[query] : queries.starts[query + 1]]
        weights = queries.weights[queries.starts[query] : queries.starts[query + 1]]
        steps, cursors, ceiling, is_fine = _prepare(concepts, weights, postings)
        size = bar = 0
        for first in range(0, len(postings.has_fine_weight), BLOCK):
            if bar >= ceiling:  # Later photos can only tie, and they lose ties.
                break
            if not _add_block(sums, first, concepts, steps, cursors, postings):
                continue
            for start in range(0, BLOCK, LANES):
                flags = flags_above(sums, start, bar)
                while flags:
                    lane = start + lowest_flag(flags)
                    flags &= flags - 1
                    similarity = np.float32(sums[lane]) / np.float32(STEPS * STEPS)
                    if is_fine or postings.has_fine_weight[first + lane]:
                        similarity = _dot(concepts, weights, photos, first + lane)
                    keys[size] = key_of(np.float32(similarity).view(np.int32), first + lane)
                    size += 1
                if size >= 2 * k:
                    size, bits = cut(keys, size, k, owners, table)
                    bar = int(np.float64(np.int32(bits).view(np.float32)) * (STEPS * STEPS))
        finish(keys, size, owners, table, best[query])


@compiled
def _prepare(concepts: Ints, weights: Floats, postings: Postings) -> tuple[Ints, Ints, int, bool]:
    """The query's steps, where its lists start, the most it can score, and whether it has a fine weight."""
    steps, cursors = np.empty(len(concepts), np.uint16), np.empty(len(concepts), np.int64)
    ceiling, is_fine = 0, False
    for term in range(len(concepts)):
        steps[term] = np.ceil(weights[term] * STEPS)
        cursors[term] = postings.starts[concepts[term]]
        ceiling += int(steps[term]) * int(postings.most_steps[concepts[term]])
        is_fine |= steps[term] != weights[term] * STEPS
    return steps, cursors, ceiling, is_fine


@compiled
def _add_block(
    sums: Ints, first: int, concepts: Ints, steps: Ints, cursors: Ints, postings: Postings
) -> bool:
    """Set `sums` to the scores of the block that starts at `first`, unless all would be zero."""
    started = False
    for term in range(len(concepts)):
        column = postings.column_of[concepts[term]]
        if column >= 0:
            theirs, ours = postings.columns[column, first : first + BLOCK], np.int32(steps[term])
            if started:
                for lane in range(BLOCK):
                    sums[lane] += np.int32(theirs[lane]) * ours
            else:
                for lane in range(BLOCK):
                    sums[lane] = np.int32(theirs[lane]) * ours
            started = True
    # Unsigned indexes spare Numba's check for negative ones.
    places, their_steps, base, end = (
        postings.places,
        postings.steps,
        np.uint64(first),
        np.uint64(first + BLOCK),
    )
    for term in range(len(concepts)):
        cursor, ours = np.uint64(cursors[term]), np.int32(steps[term])
        if not started and places[cursor] < end:
            sums[:] = 0
            started = True
        while places[cursor] < end:
            sums[places[cursor] - base] += np.int32(their_steps[cursor]) * ours
            cursor += np.uint64(1)
        cursors[term] = cursor
    return started


@compiled
def _dot(concepts: Ints, weights: Floats, photos: Rows, place: int) -> np.float32:
    """The sum in float64, cast to float32, as Lucene does it. `concepts` is sorted."""
    total = 0.0
    for entry in range(photos.starts[place], photos.starts[place + 1]):
        low, high = 0, len(concepts) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if concepts[middle] < photos.concepts[entry] else (low, middle)
        if concepts[low] == photos.concepts[entry]:
            total += np.float64(weights[low]) * photos.weights[entry]
    return np.float32(total)
