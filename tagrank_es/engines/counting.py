"""Counts the tags of voters, whichever engine found them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tagrank_es.columns.arrays import Ints, compiled
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.voters import Voters, VoterTable

Tags = tuple[Ints, Ints]  # Starts and ids.


def count_votes(tags: SparseRows, voters: Voters, depths: Sequence[int]) -> Ints:
    """At [d, e], how many of the first `depths[d]` voters carry the tag of entry e."""
    carried, votes = voters.table.tags, np.zeros((len(depths), len(tags.ids)), np.int32)
    asked, theirs = (tags.starts, tags.ids_in(carried.numbering)), (carried.starts, carried.ids)
    _count_votes(asked, theirs, len(carried.names), voters.handles, np.array(depths), votes)
    return votes


def popular_tags(voters: Voters, limit: int) -> SparseRows:
    """Each photo's most voted tags, weighted by their votes. Ties go by name."""
    carried = voters.table.derive(_alphabetical)
    size = len(carried.names)
    best = _tally_all((carried.starts, carried.ids), size, voters.handles, limit)
    votes, from_end = np.divmod(best[best > 0], max(size, 1))
    rows, ids = np.nonzero(best)[0], size - 1 - from_end
    return SparseRows.from_entries(len(best), rows, ids, votes.astype(np.float32), carried.names).compact()


def _alphabetical(table: VoterTable) -> SparseRows:
    """The table's tags, numbered in the order of their names."""
    tags = table.tags
    return replace(tags, ids=tags.alphabetical_ranks()[tags.ids].astype(np.int32), names=sorted(tags.names))


@compiled
def _count_votes(
    asked: Tags, carried: Tags, vocabulary: int, handles: Ints, depths: Ints, votes: Ints
) -> None:
    """Set votes[d, e] for each asked entry e. An id of -1 is a tag that nobody carries."""
    (asked_starts, asked_ids), (starts, ids) = asked, carried
    tally = np.zeros(vocabulary + 1, np.uint16)  # Only the asked tags are cleared, and only they are read.
    for row in range(len(handles)):
        entries = range(asked_starts[row], asked_starts[row + 1])
        for entry in entries:
            tally[asked_ids[entry]] = 0
        counted = 0
        for level in range(len(depths)):
            while counted < min(depths[level], handles.shape[1]) and handles[row, counted] >= 0:
                voter = handles[row, counted]
                for place in range(np.uint64(starts[voter]), np.uint64(starts[voter + 1])):
                    tally[np.uint32(ids[place])] += 1
                counted += 1
            for entry in entries:
                votes[level, entry] = tally[asked_ids[entry]]


@compiled
def _tally_all(carried: Tags, vocabulary: int, handles: Ints, limit: int) -> Ints:
    """Each row's `limit` most voted tags, as votes * vocabulary + (vocabulary - 1 - id), or 0."""
    starts, ids = carried
    tally, seen = np.zeros(vocabulary, np.int64), np.empty(vocabulary, np.int32)
    best = np.zeros((len(handles), limit), np.int64)
    for row in range(len(handles)):
        distinct, top = 0, best[row]
        for voter in handles[row]:
            for place in range(starts[voter], starts[voter + 1] if voter >= 0 else 0):
                if tally[ids[place]] == 0:
                    seen[distinct] = ids[place]
                    distinct += 1
                tally[ids[place]] += 1
        for tag in seen[:distinct]:
            key, slot = tally[tag] * vocabulary + (vocabulary - 1 - tag), limit - 1
            tally[tag] = 0
            if key > top[slot]:
                while slot > 0 and top[slot - 1] < key:
                    top[slot] = top[slot - 1]
                    slot -= 1
                top[slot] = key
    return best
