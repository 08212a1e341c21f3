"""Which tags go together, counted over the sample in owners, leaving out the asking photo's own."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints, places_in
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.cooccurrence import MOST_PAIRED, Cooccurrence
from tagrank_es.methods.usage import TagUsage, Usage


def sample_counts(statistics: Statistics) -> tuple[TagUsage, Cooccurrence]:
    """Of tags as they were typed, as the papers count them. Call it through `statistics.derive`."""
    usage = TagUsage(statistics.sample.tags, statistics.owners_of(statistics.sample))
    return usage, Cooccurrence(usage)


class Pairs:
    """The counts as each photo of a context sees them."""

    def __init__(self, context: QueryContext) -> None:
        statistics, sample = context.statistics, context.statistics.sample
        self._usage, self.counts = statistics.derive(sample_counts)
        # A photo may have changed hands since the sample was drawn.
        self._own, sampled = (
            statistics.owners_of(context.batch).copy(),
            places_in(sample.hashes, context.batch.hashes),
        )
        self._own[sampled >= 0] = statistics.owners_of(sample)[sampled[sampled >= 0]]
        self.owners = len(self._usage.users) - (places_in(self._usage.users, self._own) >= 0)

    def usage(self, tags: SparseRows) -> Usage:
        return self._usage.of(tags, self._own)

    def links(self, tags: SparseRows, context: SparseRows) -> "Links":
        """Each entry of `tags` with each tag in the same row of `context` that it has been seen with."""
        usage, theirs, found = self.usage(tags), self.usage(context), [np.zeros((3, 0), np.int64)]
        paired = self.counts.paired(replace(context, weights=np.arange(len(context.ids), dtype=np.float64)))
        for entries, places in slots(paired.starts, tags.rows, MOST_PAIRED):
            others = paired.weights[places].astype(np.int64)
            both = self.counts.count(usage, entries, theirs, others).astype(np.int64)
            both = np.where(usage.ids[entries] == theirs.ids[others], usage.users[entries], both)
            found.append(np.stack([entries, others, both])[:, both > 0])
        entries, others, both = np.hstack(found)
        is_loop, users = (
            usage.ids[entries] == theirs.ids[others],
            (usage.users[entries], theirs.users[others]),
        )
        return Links(entries, others, is_loop, both, *users, self.owners[tags.rows[entries]])


class Links(NamedTuple):
    entries: Ints
    others: Ints  # Entries of the context.
    is_loop: Flags
    both: Ints
    users: Ints
    others_users: Ints
    owners: Ints

    def similarities(self) -> Floats:
        """exp(-d), where d is the normalised Google distance of Cilibrasi and Vitányi."""
        more, fewer = np.maximum(self.users, self.others_users), np.minimum(self.users, self.others_users)
        return np.exp(-np.log(more / self.both) / np.log((self.owners + 1) / fewer))


def slots(starts: Ints, rows: Ints, limit: int) -> Iterator[tuple[Ints, Ints]]:
    """Joins each of `rows` to that row's first entries, a position at a time so that memory stays small.

    Yields places in `rows`, and the entry that each is joined to.
    """
    places, entries, ends = np.arange(len(rows)), starts[rows], starts[rows + 1]
    for _ in range(limit):
        left = entries < ends
        if not left.any():
            return
        places, entries, ends = places[left], entries[left], ends[left]
        yield places, entries
        entries = entries + 1
