"""Counts the tags of voters, whichever engine found them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints, compiled
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.voters import Voters, VoterTable

Tags = tuple[Ints, Ints]  # Starts and ids.


class WeightedVoters(NamedTuple):
    """For each photo of a voter table, what it votes for and with what weight."""

    senses: SparseRows
    weights: Floats
    ownerless: Flags  # Ownerless voters that are equally near may well be one person, so they share one vote.


def count_votes(
    tags: SparseRows, voters: Voters, depths: Sequence[int], carried: SparseRows | None = None
) -> Ints:
    """At [d, e], how many of the first `depths[d]` voters carry the tag of entry e.

    `carried` has a row for each photo of the voters' table, in place of its tags.
    """
    weights = np.ones(voters.handles.shape, np.float32)
    carried = voters.table.tags if carried is None else carried
    return _sum_votes(tags, carried, voters, weights, depths)[0].astype(np.int32)


def weigh_votes(
    tags: SparseRows, voters: Voters, table: WeightedVoters, depths: Sequence[int]
) -> tuple[Floats, Floats]:
    """At [d, e], the weight of the voters that `count_votes` counts; and that of all voters to that depth."""
    weights = _voter_weights(voters.handles, voters.similarities, table.weights, table.ownerless)
    return _sum_votes(tags, table.senses, voters, weights, depths)


def _sum_votes(
    tags: SparseRows, carried: SparseRows, voters: Voters, weights: Floats, depths: Sequence[int]
) -> tuple[Floats, Floats]:
    asked, theirs = (tags.starts, tags.ids_in(carried.numbering)), (carried.starts, carried.ids)
    return _tally_asked(asked, theirs, len(carried.names), (voters.handles, weights), np.array(depths))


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
def _voter_weights(handles: Ints, similarities: Floats, weights: Floats, ownerless: Flags) -> Floats:
    found = np.zeros(handles.shape, np.float32)
    for row, voters in enumerate(handles):
        first = 0
        while first < len(voters) and voters[first] >= 0:
            end, sharing = first, 0
            while (
                end < len(voters) and voters[end] >= 0 and similarities[row, end] == similarities[row, first]
            ):
                sharing += ownerless[voters[end]]
                end += 1
            for place in range(first, end):
                found[row, place] = weights[voters[place]] / (sharing if ownerless[voters[place]] else 1)
            first = end
    return found


@compiled
def _tally_asked(
    asked: Tags, carried: Tags, vocabulary: int, voters: tuple[Ints, Floats], depths: Ints
) -> tuple[Floats, Floats]:
    """An asked id of -1 is a tag that nobody carries."""
    (asked_starts, asked_ids), (starts, ids), (handles, weights) = asked, carried, voters
    votes, totals = np.zeros((len(depths), len(asked_ids))), np.zeros((len(depths), len(asked_ids)))
    tally = np.zeros(vocabulary + 1, np.float32)  # Only the asked tags are cleared, and only they are read.
    for row in range(len(handles)):
        entries = range(asked_starts[row], asked_starts[row + 1])
        for entry in entries:
            tally[asked_ids[entry]] = 0
        counted, total = 0, 0.0
        for level in range(len(depths)):
            while counted < min(depths[level], handles.shape[1]) and handles[row, counted] >= 0:
                voter, weight = handles[row, counted], weights[row, counted]
                for place in range(np.uint64(starts[voter]), np.uint64(starts[voter + 1])):
                    tally[np.uint32(ids[place])] += weight
                counted, total = counted + 1, total + weight
            for entry in entries:
                votes[level, entry], totals[level, entry] = tally[asked_ids[entry]], total
    return votes, totals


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
