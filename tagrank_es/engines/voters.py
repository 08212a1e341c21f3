"""The voters of each photo of a batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints

NOBODY = -1
SPARE_VOTERS = 2  # The asking photo and its owner are dropped after a search, so that twins can share one.


class Voters(NamedTuple):
    """One row a photo, nearest first, padded with NOBODY at similarity 0."""

    handles: Ints  # The engine's own numbers for photos. They are ordered as the hashes are.
    owners: Ints  # Hashes, as `Statistics.owners_of` gives them.
    similarities: Floats

    @classmethod
    def nobody(cls, photos: int, k: int) -> "Voters":
        handles, owners = np.full((2, photos, k), NOBODY, np.int64)
        return cls(handles, owners, np.zeros((photos, k), np.float32))

    @property
    def found(self) -> Ints:
        return (self.similarities > 0).sum(axis=1)

    def first(self, k: int, eligible: Flags) -> "Voters":
        """The first k of each row's eligible voters."""
        kept = Voters.nobody(len(self.handles), k)
        chosen = eligible & (eligible.cumsum(axis=1, dtype=np.int16) <= k)
        places = np.arange(k) < chosen.sum(axis=1, keepdims=True)
        for column, kept_column in zip(self, kept, strict=True):
            kept_column[places] = column[chosen]
        return kept

    @classmethod
    def merge(cls, neighbours: Sequence["Voters"], k: int) -> "Voters":
        """The k nearest of all neighbours, each owner once."""
        joined = cls(*(np.hstack(columns) for columns in zip(*neighbours, strict=True)))
        order = np.lexsort((joined.handles, -joined.similarities))
        ordered = cls._make(np.take_along_axis(column, order, 1) for column in joined)
        by_owner = np.argsort(ordered.owners, axis=1, kind="stable")
        is_new = np.diff(np.take_along_axis(ordered.owners, by_owner, 1), prepend=NOBODY) != 0
        eligible = np.empty_like(is_new)
        np.put_along_axis(eligible, by_owner, is_new, 1)
        return ordered.first(k, eligible)
