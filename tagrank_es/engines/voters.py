"""The voters of each photo of a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.derived import Derivable

NOBODY = -1
SPARE_VOTERS = 2  # The asking photo and its owner are dropped after a search, so that twins can share one.


@dataclass(frozen=True, eq=False)
class VoterTable(Derivable):
    """What voting needs of some public photos, in the order of their hashes."""

    hashes: Ints
    owners: Ints  # Hashes too.
    tags: SparseRows  # As keys, in no particular order.


_NO_PHOTOS = VoterTable(np.zeros(0, np.int64), np.zeros(0, np.int64), SparseRows.empty(0))


class Voters(NamedTuple):
    """One row a photo, nearest first, padded with NOBODY at similarity 0."""

    handles: Ints  # Rows of `table`.
    owners: Ints  # Hashes, as `Search.owners` gives them.
    similarities: Floats
    table: VoterTable

    @classmethod
    def nobody(cls, photos: int, k: int, table: VoterTable = _NO_PHOTOS) -> "Voters":
        handles, owners = np.full((2, photos, k), NOBODY, np.int64)
        return cls(handles, owners, np.zeros((photos, k), np.float32), table)

    @property
    def arrays(self) -> tuple[Ints, Ints, Floats]:
        return self.handles, self.owners, self.similarities

    @property
    def found(self) -> Ints:
        return (self.similarities > 0).sum(axis=1)

    def first(self, k: int, eligible: Flags) -> "Voters":
        """The first k of each row's eligible voters."""
        kept = Voters.nobody(len(self.handles), k, self.table)
        chosen = eligible & (eligible.cumsum(axis=1, dtype=np.int16) <= k)
        places = np.arange(k) < chosen.sum(axis=1, keepdims=True)
        for column, kept_column in zip(self.arrays, kept.arrays, strict=True):
            kept_column[places] = column[chosen]
        return kept

    @classmethod
    def merge(cls, parts: Sequence["Voters"], k: int) -> "Voters":
        """The k nearest of all parts, each owner once. The parts come from one call to the engine."""
        joined = [np.hstack(columns) for columns in zip(*(part.arrays for part in parts), strict=True)]
        order = np.lexsort((joined[0], -joined[2]))
        handles, owners, similarities = (np.take_along_axis(column, order, 1) for column in joined)
        by_owner = np.argsort(owners, axis=1, kind="stable")
        is_new = np.diff(np.take_along_axis(owners, by_owner, 1), prepend=NOBODY) != 0
        eligible = np.empty_like(is_new)
        np.put_along_axis(eligible, by_owner, is_new, 1)
        return cls(handles, owners, similarities, parts[0].table).first(k, eligible)
