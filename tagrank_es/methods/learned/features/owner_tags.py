"""Who uses each tag, in the snapshot's sample. One photo stands for each owner's use of a tag.

So statistics count owners, not photos, and a photo's own owner is left out by taking that one photo away.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints, places_in
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.context import QueryContext


class Usage(NamedTuple):
    """For each entry of a tag list, what other owners do with its tag."""

    ids: Ints  # In the sample's vocabulary, or -1.
    own_rows: Ints  # The sample's photo that stands for the entry's own owner, or -1.
    owners: Ints
    shares: Floats  # The chance that another owner's photo carries it.
    everyone: int  # Owners in the sample.

    def where(self, keep: Flags) -> "Usage":
        return Usage(self.ids[keep], self.own_rows[keep], self.owners[keep], self.shares[keep], self.everyone)


@dataclass(frozen=True, eq=False)
class OwnerTagStatistics:
    numbering: dict[str, int]
    stands: Flags  # For each tag entry of the sample, whether it is the one that stands for its owner.
    owners: Ints  # Sorted.
    pairs: Ints  # Sorted numbers for each (owner, tag); the next two go with them.
    pair_rows: Ints
    pair_shares: Floats  # Of that owner's photos.
    tag_owners: Ints  # These two have a last place for tags that nobody uses.
    tag_shares: Floats

    @classmethod
    def of(cls, statistics: Statistics) -> "OwnerTagStatistics":
        tags, size = statistics.sample.tags, len(statistics.sample.tags.names) + 1
        owners, owner_of, photos = np.unique(
            statistics.owners_of(statistics.sample), return_inverse=True, return_counts=True
        )
        pairs, firsts, uses = np.unique(
            owner_of[tags.rows] * size + tags.ids, return_index=True, return_counts=True
        )
        rows, ids, stands = tags.rows[firsts], tags.ids[firsts], np.zeros(len(tags.ids), np.bool_)
        stands[firsts] = True
        shares = uses / photos[owner_of[rows]]
        return cls(
            tags.numbering,
            stands,
            owners,
            pairs,
            rows,
            shares,
            np.bincount(ids, minlength=size),
            np.bincount(ids, shares, size).astype(np.float64),
        )

    def usage(self, context: QueryContext, tags: SparseRows) -> Usage:
        ids = tags.ids_in(self.numbering)
        owner = places_in(self.owners, context.statistics.owners_of(context.batch))[tags.rows]
        pair = places_in(self.pairs, owner * len(self.tag_owners) + ids)
        is_own, own_rows, shares = pair >= 0, np.full(len(ids), -1), self.tag_shares[ids].astype(np.float64)
        own_rows[is_own] = self.pair_rows[pair[is_own]]
        shares[is_own] -= self.pair_shares[pair[is_own]]
        others = np.maximum(len(self.owners) - (owner >= 0), 1)
        return Usage(ids, own_rows, self.tag_owners[ids] - is_own, shares.clip(0) / others, len(self.owners))
