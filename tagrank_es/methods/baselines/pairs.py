"""Which tags go together, counted over the sample in owners, leaving out the asking photo's own."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints, places_in
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.context import QueryContext

PAIRED = 50  # Just a photo's first so many tags are paired, or the work would grow with their square.
UNKNOWN = -1  # As `ids_in` and `places_in` give it.


class PairTable:
    """Tags are numbered alphabetically. A tag paired with itself counts its users."""

    def __init__(self, statistics: Statistics) -> None:
        sample = statistics.sample
        self.names = sorted(sample.tags.names)
        self.numbering = {name: number for number, name in enumerate(self.names)}
        self.hashes = sample.hashes
        self.owners, self.owner_of_photo = np.unique(statistics.owners_of(sample), return_inverse=True)
        tags = sample.tags
        ids, owners = tags.ids_in(self.numbering), self.owner_of_photo[tags.rows]
        uses, paired = [self.code(ids, ids, owners)], tags.positions < PAIRED
        for entries, others in slots(tags.starts, tags.rows, PAIRED):
            kept = paired[entries] & (entries > others)
            entries, others = entries[kept], others[kept]
            uses.append(_distinct(self.code(ids[entries], ids[others], owners[entries])))
        self.uses = _distinct(np.concatenate(uses))
        self.pairs, self.counts = np.unique(self.uses // max(len(self.owners), 1), return_counts=True)

    def code(self, some: Ints, others: Ints, owners: Ints) -> Ints:
        """One number for a pair in either order and an owner. Sorted, a pair's owners stand together."""
        pairs = np.minimum(some, others) * np.int64(len(self.names)) + np.maximum(some, others)
        return pairs * len(self.owners) + owners


class Pairs:
    """The table as each photo of a context sees it."""

    def __init__(self, context: QueryContext) -> None:
        self.table = table = context.statistics.derive(PairTable)
        self.own = places_in(table.owners, context.statistics.owners_of(context.batch))
        # A photo may have changed hands since the sample was drawn.
        sampled = places_in(table.hashes, context.batch.hashes)
        self.own[sampled != UNKNOWN] = table.owner_of_photo[sampled[sampled != UNKNOWN]]
        self.owners = len(table.owners) - (self.own != UNKNOWN)

    def count(self, rows: Ints, some: Ints, others: Ints) -> Ints:
        """How many owners, apart from that of each row, have put both tags on one photo."""
        table, counts = self.table, np.zeros(len(rows), np.int64)
        known = np.flatnonzero((some != UNKNOWN) & (others != UNKNOWN))
        own = self.own[rows[known]]
        codes = table.code(some[known], others[known], own.clip(0))
        places = places_in(table.pairs, codes // max(len(table.owners), 1))
        seen = places != UNKNOWN
        is_own = (own[seen] != UNKNOWN) & (places_in(table.uses, codes[seen]) != UNKNOWN)
        counts[known[seen]] = table.counts[places[seen]] - is_own
        return counts

    def users(self, tags: SparseRows) -> Ints:
        ids = tags.ids_in(self.table.numbering)
        return self.count(tags.rows, ids, ids)

    def links(self, tags: SparseRows, context: SparseRows) -> "Links":
        """Each entry of `tags` with each tag in the same row of `context` that it has been seen with."""
        ids, context_ids = tags.ids_in(self.table.numbering), context.ids_in(self.table.numbering)
        rows, found = tags.rows, [np.zeros((3, 0), np.int64)]
        for entries, others in slots(context.starts, rows, PAIRED):
            both = self.count(rows[entries], ids[entries], context_ids[others])
            found.append(np.stack([entries, others, both])[:, both > 0])
        entries, others, both = np.hstack(found)
        users = self.users(tags)[entries], self.users(context)[others]
        return Links(
            entries, others, ids[entries] == context_ids[others], both, *users, self.owners[rows[entries]]
        )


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


def _distinct(codes: Ints) -> Ints:
    """Several times quicker than `np.unique`, which hashes."""
    codes.sort()
    return codes[np.diff(codes, prepend=-1) != 0]
