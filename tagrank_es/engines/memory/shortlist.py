"""Keeps the best photo of each of the k best owners while a search runs.

A candidate is one int64: the bits of its float32 similarity, then its place counted from the end. So a
larger key is a better voter, ties included. Candidates are appended as they come, and the list is cut
back whenever it has doubled, which costs less than a heap and lets an owner's better photo in at no cost.

Photos lie in the order of their hashes, which is a random one. So the first tenth of them holds about a
tenth of the final voters, and a cut can estimate that far fewer than k of its candidates will last, and
raise the threshold early. A query whose estimate was too high ends with too few voters, and is searched
again without one: the result is exact either way.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints, compiled, without_allocation
from tagrank_es.columns.simd import LANES

LAST_PLACE = 0x7FFF_FFFF
_PHOTOS_AN_OWNER = 3  # An owner with several near photos is met that much sooner.


class Shortlists(NamedTuple):
    """One for each query."""

    keys: Ints
    sizes: Ints
    limits: Ints  # The size at which to cut.
    thresholds: Ints  # The similarity bits that a photo must beat to get on.
    k: int
    pace: float  # The share of the final voters to expect from each photo.
    owners: Ints  # Of the photos. Empty if no owner has two, which spares a cut the work.
    table: Ints  # For a cut to work in.


class Shortlister:
    """Runs searches over one index's photos."""

    def __init__(self, owners: Ints) -> None:
        shared = (np.diff(np.sort(owners)) == 0).any()
        self._owners = owners if shared else owners[:0]
        self._pace = (_PHOTOS_AN_OWNER if shared else 1) / max(len(owners), 1)

    def best(self, search: Callable[[Ints, Shortlists], None], queries: Ints, k: int) -> Ints:
        """Each query's k best keys, sorted upward. `search` offers photos to the lists of some queries."""
        best, lost = self._attempt(search, queries, k, self._pace)
        if lost.any():
            best[lost], _ = self._attempt(search, queries[lost], k, 1.0)
        best.sort(axis=1)
        return best

    def _attempt(
        self, search: Callable[[Ints, Shortlists], None], queries: Ints, k: int, pace: float
    ) -> tuple[Ints, Flags]:
        room = 2 * k + LANES
        keys, table = np.empty((len(queries), room), np.int64), np.empty(4 << room.bit_length() - 1, np.int16)
        sizes, limits, thresholds = np.zeros((3, len(queries)), np.int64)
        lists = Shortlists(keys, sizes, limits, thresholds, k, pace, self._owners, table)
        search(queries, lists)
        return _finish(lists), (sizes < k) & (thresholds > 0)


@without_allocation
def offer(lists: Shortlists, query: int, similarity_bits: np.int32, place: int) -> None:
    """Call `trim` at least once every LANES offers."""
    size = lists.sizes[query]
    lists.keys[query, size] = (np.int64(similarity_bits) << 32) | (LAST_PLACE - place)
    lists.sizes[query] = size + (similarity_bits > lists.thresholds[query])


@without_allocation
def trim(lists: Shortlists, query: int, photos_seen: int) -> None:
    if lists.sizes[query] > lists.limits[query]:
        expected = lists.k * min(photos_seen * lists.pace, 1)
        lasting = min(int(expected + 3 * np.sqrt(expected)) + 3, lists.k)  # Too few once in 500 times.
        size, threshold = _cut(
            lists.keys[query], lists.sizes[query], lasting, lists.k, lists.owners, lists.table
        )
        lists.sizes[query], lists.thresholds[query] = size, max(threshold, lists.thresholds[query])
        lists.limits[query] = min(2 * max(size, lasting) + 8, 2 * lists.k)


@compiled
def read_out(
    best: Ints,
    index: tuple[Ints, Ints, Ints],
    askers: tuple[Ints, Ints, Ints],
    voters: tuple[Ints, Ints, Floats],
) -> None:
    """Turn rows of keys, sorted upward, into voters, leaving out each asker and its owner.

    `index` has a handle, hash and owner for each place; `askers` a row of `voters`, hash and owner for each
    row of `best`.
    """
    handles, hashes, owners = index
    for query in range(len(best)):
        row, own_hash, own_owner, found = askers[0][query], askers[1][query], askers[2][query], 0
        for key in best[query, ::-1]:
            if key == 0 or found == voters[0].shape[1]:
                break
            place = LAST_PLACE - (key & LAST_PLACE)
            if owners[place] != own_owner and hashes[place] != own_hash:
                voters[0][row, found] = handles[place]
                voters[1][row, found] = owners[place]
                voters[2][row, found] = np.int32(key >> 32).view(np.float32)
                found += 1


@compiled
def _finish(lists: Shortlists) -> Ints:
    best = np.zeros((len(lists.keys), lists.k), np.int64)
    for query, keys in enumerate(lists.keys):
        lists.sizes[query], _ = _cut(keys, lists.sizes[query], lists.k, lists.k, lists.owners, lists.table)
        for place in range(lists.sizes[query]):
            best[query, place] = keys[place]
    return best


@compiled
def _cut(keys: Ints, size: int, lasting: int, k: int, owners: Ints, table: Ints) -> tuple[int, int]:
    """Keep the `lasting` best and their ties, up to k. Returns how many, and the bits to beat from now on."""
    threshold = 0
    if len(owners):
        size = _best_of_each_owner(keys, size, owners, table)
    if lasting < min(size, k):
        _select(keys, size, lasting)
        threshold, kept = (keys[lasting - 1] >> 32) - 1, lasting
        for place in range(lasting, size):
            keys[kept] = keys[place]
            kept += keys[place] >> 32 > threshold
        size = kept
    if size < k:
        return size, threshold
    _select(keys, size, k)
    return k, keys[k - 1] >> 32


@compiled
def _best_of_each_owner(keys: Ints, size: int, owners: Ints, table: Ints) -> int:
    kept, mask = 0, 63
    while mask < min(4 * size, len(table) - 1):
        mask = 2 * mask + 1
    for slot in range(mask + 1):
        table[slot] = -1
    for candidate in range(size):
        key = keys[candidate]
        owner = owners[LAST_PLACE - (key & LAST_PLACE)]
        slot = owner & mask
        while table[slot] >= 0 and owners[LAST_PLACE - (keys[table[slot]] & LAST_PLACE)] != owner:
            slot = (slot + 1) & mask
        if table[slot] < 0:
            table[slot] = kept
            keys[kept] = key
            kept += 1
        else:
            keys[table[slot]] = max(keys[table[slot]], key)
    return kept


@compiled
def _select(keys: Ints, size: int, k: int) -> None:
    """Quickselect: the kth largest key ends at k - 1, after the larger ones. The inner loop has no branch."""
    low, high = 0, size - 1
    while low < high:
        middle = (low + high) // 2
        pivot = keys[middle]
        keys[middle] = keys[high]
        split = np.uint64(low)
        for place in range(np.uint64(low), np.uint64(high)):
            key = keys[place]
            keys[place] = keys[split]
            keys[split] = key
            split += np.uint64(key > pivot)
        keys[high] = keys[split]
        keys[split] = pivot
        if np.int64(split) >= k - 1:
            high = np.int64(split) - 1  # type: ignore[assignment]
        if np.int64(split) <= k - 1:
            low = np.int64(split) + 1  # type: ignore[assignment]
