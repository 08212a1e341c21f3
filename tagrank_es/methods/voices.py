"""Independent voices: who tagged each photo, where owners are missing or too few to tell people apart.

A voice is normally an owner. A burst is the photos of one place and week, or else of one day, or else
with one list of tags. Each burst of ownerless photos is a voice. So is a share of each owner's bursts,
which falls smoothly from all to none as the collection gains owners.
"""

import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import HASH_LIMIT, Batch, stable_hashes
from tagrank_es.concepts.cells import in_space
from tagrank_es.engines.statistics import Statistics

# Effective numbers of owners: with the first every burst is a voice, and with the second none is.
_FEW_OWNERS, _ENOUGH_OWNERS = 5, 30
_BURST_METRES, _BURST_DAYS = 250, 7


class Voices:
    """Call it with a batch, for a hash of each photo's voice. Get it from `statistics.derive(Voices)`."""

    def __init__(self, statistics: Statistics) -> None:
        owners = _effective_number(statistics.sample.owners)
        self._split_share = float(np.interp(owners, [_FEW_OWNERS, _ENOUGH_OWNERS], [1, 0]))

    def __call__(self, batch: Batch) -> Ints:
        ownerless = batch.owners == batch.hashes
        if not (self._split_share or ownerless.any()):
            return batch.owners
        bursts = mix_hashes(_bursts(batch) + np.where(ownerless, 0, batch.owners))
        return np.where(ownerless | (bursts / HASH_LIMIT < self._split_share), bursts, batch.owners)


def mix_hashes(numbers: Ints) -> Ints:
    """A hash of 63 bits for each number, by the finaliser of SplitMix64."""
    mixed = numbers.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return ((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(1)).astype(np.int64)


def _effective_number(owners: Ints) -> float:
    """The exponential of their entropy, which one more photo barely moves."""
    shares = np.unique(owners, return_counts=True)[1] / max(len(owners), 1)
    return float(np.exp(-(shares * np.log(shares)).sum()))


def _bursts(batch: Batch) -> Ints:
    located, dated = ~np.isnan(batch.coordinates[:, 0]), ~np.isnan(batch.days)
    spans = np.where(located, batch.days / _BURST_DAYS, batch.days)
    cells = np.nan_to_num(np.column_stack([in_space(*batch.coordinates.T) / _BURST_METRES, spans]))
    # The odd offset keeps round coordinates off the cells' borders.
    bursts = np.floor(cells + 0.01).astype(np.int64) @ 200_003 ** np.arange(4)
    if len(rest := np.flatnonzero(~located & ~dated)):
        tags, sums = batch.tags.take(rest), np.zeros(len(rest), np.int64)
        np.add.at(sums, tags.rows, stable_hashes(tags.names)[tags.ids])
        bursts[rest] = np.where(tags.sizes > 0, sums, batch.hashes[rest])
    return bursts
