"""Exact top-k search over sparse vectors.

Scores add up as integers, one block of photos at a time, so the sums stay in the fastest cache. A weight
of 9 bits is a whole number of 1/32,768ths unless it is under 1/128. Such a fine weight is rounded up, so
the sum is then an upper bound, and a photo that passes on it is scored again from its true weights.
"""

from typing import NamedTuple

import numpy as np

from tagrank_es.arrays import Flags, Floats, Ints, compiled, without_allocation
from tagrank_es.corpus.memory.shortlist import cut, finish, key_of, new_shortlist
from tagrank_es.corpus.memory.simd import LANES, flags_above, lowest_flag

STEPS = 1 << 15
BLOCK = 4_096
GROUP = 128  # Queries that take a block in turn, while its postings are in the cache.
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


class Progress(NamedTuple):
    """How far a group of queries has come."""

    steps: Ints  # These two are for each entry of the queries.
    cursors: Ints
    keys: Ints  # The rest are for each query of the group: its shortlist,
    sizes: Ints
    bars: Ints  # the sum that a photo must beat to get on it,
    ceilings: Ints  # and the most that any photo can score.
    is_fine: Flags


@compiled
def search(queries: Rows, twins: Ints, photos: Rows, postings: Postings, owners: Ints, best: Ints) -> None:
    """Fill each row of `best` with the keys of that query's nearest owners, or copy its earlier twin's."""
    k, entries = best.shape[1], len(queries.concepts)
    room, table = new_shortlist(k)
    counters = np.empty((3, GROUP), np.int64)
    progress = Progress(
        np.empty(entries, np.uint16),
        np.empty(entries, np.int64),
        np.empty((min(GROUP, len(best)), len(room)), np.int64),
        counters[0],
        counters[1],
        counters[2],
        np.empty(GROUP, np.bool_),
    )
    distinct = np.array([query for query in range(len(best)) if twins[query] == query])
    aligned = np.empty(BLOCK + 16, np.int32)
    sums = aligned[-aligned.ctypes.data % 64 // 4 :][:BLOCK]
    for start in range(0, len(distinct), GROUP):
        _search_group(
            queries, distinct[start : start + GROUP], photos, postings, owners, progress, sums, table, best
        )
    for query in range(len(best)):
        for slot in range(k):
            best[query, slot] = best[twins[query], slot]


@without_allocation
def _search_group(
    queries: Rows,
    group: Ints,
    photos: Rows,
    postings: Postings,
    owners: Ints,
    progress: Progress,
    sums: Ints,
    table: Ints,
    best: Ints,
) -> None:
    k = best.shape[1]
    for member, query in enumerate(group):
        _begin(queries, query, postings, progress, member)
    for first in range(0, len(postings.has_fine_weight), BLOCK):
        for member, query in enumerate(group):
            keys, size, bar = progress.keys[member], progress.sizes[member], progress.bars[member]
            # At the ceiling, later photos can only tie, and they lose ties.
            if bar >= progress.ceilings[member] or not _add_block(
                sums, first, queries, query, postings, progress
            ):
                continue
            for start in range(0, BLOCK, LANES):
                flags = flags_above(sums, start, bar)
                while flags:
                    lane = start + lowest_flag(flags)
                    flags &= flags - 1
                    similarity = np.float32(sums[lane]) / np.float32(STEPS * STEPS)
                    if progress.is_fine[member] or postings.has_fine_weight[first + lane]:
                        similarity = _dot(queries, query, photos, first + lane)
                    keys[size] = key_of(np.float32(similarity).view(np.int32), first + lane)
                    size += 1
                if size >= 2 * k:
                    size, bits = cut(keys, size, k, owners, table)
                    bar = int(np.float64(np.int32(bits).view(np.float32)) * (STEPS * STEPS))
            progress.sizes[member], progress.bars[member] = size, bar
    for member, query in enumerate(group):
        finish(progress.keys[member], progress.sizes[member], owners, table, best[query])


@without_allocation
def _begin(queries: Rows, query: int, postings: Postings, progress: Progress, member: int) -> None:
    progress.sizes[member] = progress.bars[member] = progress.ceilings[member] = 0
    progress.is_fine[member] = False
    for entry in range(queries.starts[query], queries.starts[query + 1]):
        concept, steps = queries.concepts[entry], queries.weights[entry] * STEPS
        progress.steps[entry], progress.cursors[entry] = np.ceil(steps), postings.starts[concept]
        progress.ceilings[member] += int(progress.steps[entry]) * int(postings.most_steps[concept])
        progress.is_fine[member] |= progress.steps[entry] != steps


@without_allocation
def _add_block(
    sums: Ints, first: int, queries: Rows, query: int, postings: Postings, progress: Progress
) -> bool:
    """Set `sums` to the scores of the block that starts at `first`, unless all would be zero."""
    started, entries = False, range(queries.starts[query], queries.starts[query + 1])
    for entry in entries:
        column = postings.column_of[queries.concepts[entry]]
        if column >= 0:
            theirs, ours = postings.columns[column, first : first + BLOCK], np.int32(progress.steps[entry])
            if started:
                for lane in range(BLOCK):
                    sums[lane] += np.int32(theirs[lane]) * ours
            else:
                for lane in range(BLOCK):
                    sums[lane] = np.int32(theirs[lane]) * ours
            started = True
    # Unsigned indexes spare Numba's check for negative ones.
    places, steps, base, end = postings.places, postings.steps, np.uint64(first), np.uint64(first + BLOCK)
    for entry in entries:
        cursor, ours = np.uint64(progress.cursors[entry]), np.int32(progress.steps[entry])
        if not started and places[cursor] < end:
            for lane in range(BLOCK):
                sums[lane] = 0
            started = True
        while places[cursor] < end:
            sums[places[cursor] - base] += np.int32(steps[cursor]) * ours
            cursor += np.uint64(1)
        progress.cursors[entry] = cursor
    return started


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
