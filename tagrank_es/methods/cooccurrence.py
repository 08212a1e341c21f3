"""Which tags go together: how many users have put two tags on one photo, leaving out the asker's own user."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints, compiled, without_allocation
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.usage import TagUsage, Usage

MOST_PAIRED = (
    32  # Pairs grow with the square of a list's length, so a long list's commonest tags stand for it.
)


class PairCounts(NamedTuple):
    """What compiled code needs to call `count_pair`."""

    starts: Ints  # These three are a symmetric sparse matrix of tags by tags.
    others: Ints
    counts: Floats
    use_weights: Floats
    use_starts: Ints  # These two list the photos of each use.
    use_photos: Ints


class Cooccurrence:
    """A user counts once for a pair, with the lesser weight of their two uses."""

    def __init__(self, usage: TagUsage) -> None:
        self._usage, tags = usage, usage.tags
        kept = self._is_paired(tags, tags.ids)
        photos, uses = tags.where(kept), usage.use_of_entry[kept]
        by_use = SparseRows.from_entries(len(usage.use_tags), uses, photos.rows, photos.weights, [])
        by_tag = np.argsort(usage.use_tags[:-1], kind="stable"), np.append(0, usage.tag_users.cumsum())
        starts, others, counts = _count_pairs(
            by_tag, (by_use.starts, by_use.ids), (photos.starts, photos.ids, uses), usage.use_weights
        )
        self.pairs = PairCounts(starts, others, counts, usage.use_weights, by_use.starts, by_use.ids)

    def paired(self, tags: SparseRows) -> SparseRows:
        """The tags that stand for each list, whatever its order."""
        if tags.sizes.max(initial=0) <= MOST_PAIRED:
            return tags
        return tags.where(self._is_paired(tags, tags.ids_in(self._usage.tags.numbering)))

    def count(self, usage: Usage, entries: Ints, other_usage: Usage, other_entries: Ints) -> Floats:
        """For each two entries of one photo, the users who have put their two different tags together."""
        some = usage.ids[entries], usage.own_uses[entries]
        return _count_each(
            self.pairs, some, (other_usage.ids[other_entries], other_usage.own_uses[other_entries])
        )

    def _is_paired(self, tags: SparseRows, ids: Ints) -> Flags:
        long = np.flatnonzero(tags.sizes[tags.rows] > MOST_PAIRED)
        names = replace(tags, ids=tags.ids[long]).compact()
        keys = names.alphabetical_ranks()[names.ids], -self._usage.tag_users[ids[long]], tags.rows[long]
        keep = np.ones(len(ids), np.bool_)
        keep[long[np.lexsort(keys)]] = tags.positions[long] < MOST_PAIRED
        return keep


@without_allocation
def count_pair(pairs: PairCounts, tag: int, other: int, own_use: int, other_own_use: int) -> float:
    """The numbers are those in a `Usage`."""
    if tag < 0 or other < 0:
        return 0.0
    if pairs.starts[tag + 1] - pairs.starts[tag] > pairs.starts[other + 1] - pairs.starts[other]:
        tag, other = other, tag
    low, size = pairs.starts[tag], pairs.starts[tag + 1] - pairs.starts[tag]
    while size > 1:
        half = size // 2
        low += half * (pairs.others[low + half] <= other)
        size -= half
    if size == 0 or pairs.others[low] != other:
        return 0.0
    if own_use >= 0 and other_own_use >= 0 and _share_a_photo(pairs, own_use, other_own_use):
        own = min(pairs.use_weights[own_use], pairs.use_weights[other_own_use])
        return max(float(pairs.counts[low] - np.float32(own)), 0.0)
    return float(pairs.counts[low])


@without_allocation
def _share_a_photo(pairs: PairCounts, use: int, other_use: int) -> bool:
    left, right = pairs.use_starts[use], pairs.use_starts[other_use]
    while left < pairs.use_starts[use + 1] and right < pairs.use_starts[other_use + 1]:
        photo, other_photo = pairs.use_photos[left], pairs.use_photos[right]
        if photo == other_photo:
            return True
        left += photo < other_photo
        right += other_photo < photo
    return False


@compiled
def _count_each(pairs: PairCounts, some: tuple[Ints, Ints], others: tuple[Ints, Ints]) -> Floats:
    counts = np.empty(len(some[0]))
    for place in range(len(counts)):
        counts[place] = count_pair(pairs, some[0][place], others[0][place], some[1][place], others[1][place])
    return counts


@compiled
def _count_pairs(
    by_tag: tuple[Ints, Ints], by_use: tuple[Ints, Ints], photos: tuple[Ints, Ints, Ints], weights: Floats
) -> tuple[Ints, Ints, Floats]:
    """One tag at a time, its uses' photos add to a dense row, which is then packed."""
    (uses, tag_starts), (use_starts, use_photos), (photo_starts, ids, entry_uses) = by_tag, by_use, photos
    size, room = len(tag_starts) - 1, (np.diff(photo_starts) ** 2).sum()
    starts, others, counts = (
        np.zeros(size + 1, np.int64),
        np.empty(room, np.int32),
        np.empty(room, np.float32),
    )
    sums, last_use = np.zeros(size), np.full(size, -1)
    end = 0
    for tag in range(size):
        for use in uses[tag_starts[tag] : tag_starts[tag + 1]]:
            for photo in use_photos[use_starts[use] : use_starts[use + 1]]:
                for entry in range(photo_starts[photo], photo_starts[photo + 1]):
                    other = ids[entry]
                    if other != tag and last_use[other] != use:
                        if sums[other] == 0:
                            others[end] = other
                            end += 1
                        sums[other] += min(weights[use], weights[entry_uses[entry]])
                        last_use[other] = use
        others[starts[tag] : end].sort()
        for place in range(starts[tag], end):
            counts[place], sums[others[place]] = sums[others[place]], 0
        starts[tag + 1] = end
    return starts, others[: starts[-1]].copy(), counts[: starts[-1]].copy()
