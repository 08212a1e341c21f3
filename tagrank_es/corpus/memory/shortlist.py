"""Keeps the best photo of each of the k best owners while a search runs.

A candidate is one int64: the bits of its float32 similarity, then its place counted from the end. So a
larger key is a better voter, ties included. Candidates are appended as they come, and the list is cut
back whenever it has doubled, which costs less than a heap and lets an owner's better photo in at no cost.
"""

import numpy as np

from tagrank_es.arrays import Ints, compiled
from tagrank_es.corpus.memory.simd import LANES
from tagrank_es.corpus.voters import Voters

LAST_PLACE = 0x7FFF_FFFF


def owners_to_tell_apart(owners: Ints) -> Ints:
    """The owners for `cut`: none if no owner has two photos, which spares it the work."""
    return owners if (np.diff(np.sort(owners)) == 0).any() else owners[:0]


@compiled
def new_shortlist(k: int) -> tuple[Ints, Ints]:
    """Room for the keys, and a hash table for `cut` to work in."""
    slots = 256
    while slots < 4 * (2 * k + LANES):
        slots *= 2
    return np.empty(2 * k + LANES, np.int64), np.empty(slots, np.int16)


@compiled
def key_of(similarity_bits: np.int32, place: int) -> int:
    return (np.int64(similarity_bits) << 32) | (LAST_PLACE - place)  # type: ignore[return-value]


@compiled
def cut(keys: Ints, size: int, k: int, owners: Ints, table: Ints) -> tuple[int, int]:
    """Keep the best k. Returns how many there are, and the similarity bits that a later photo must beat."""
    if len(owners):
        size = _best_of_each_owner(keys, size, owners, table)
    if size < k:
        return size, 0
    _select(keys, size, k)
    return k, keys[k - 1] >> 32


@compiled
def finish(keys: Ints, size: int, owners: Ints, table: Ints, best: Ints) -> None:
    """Write the best keys into `best`, in no order."""
    size, _ = cut(keys, size, len(best), owners, table)
    for place in range(size):
        best[place] = keys[place]


@compiled
def read_out(
    best: Ints, index: tuple[Ints, Ints, Ints], askers: tuple[Ints, Ints, Ints], voters: Voters
) -> None:
    """Turn rows of keys, sorted upward, into voters, leaving out each asker and its owner.

    `index` has a handle, hash and owner for each place; `askers` a row of `voters`, hash and owner for each
    row of `best`.
    """
    handles, hashes, owners = index
    for query in range(len(best)):
        row, own_hash, own_owner, found = askers[0][query], askers[1][query], askers[2][query], 0
        for key in best[query, ::-1]:
            if key == 0 or found == voters.handles.shape[1]:
                break
            place = LAST_PLACE - (key & LAST_PLACE)
            if owners[place] != own_owner and hashes[place] != own_hash:
                voters.handles[row, found] = handles[place]
                voters.owners[row, found] = owners[place]
                voters.similarities[row, found] = np.int32(key >> 32).view(np.float32)
                found += 1


@compiled
def _best_of_each_owner(keys: Ints, size: int, owners: Ints, table: Ints) -> int:
    for slot in range(len(table)):
        table[slot] = -1
    kept, mask = 0, len(table) - 1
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
