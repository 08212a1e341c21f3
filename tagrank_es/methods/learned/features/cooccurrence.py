"""How well a tag goes with the photo's other tags, by what other owners put together."""

from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints, compiled
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.learned.features.owner_tags import OwnerTagStatistics, Usage

# Pairs grow with the square of a list's length, so a long list's first tags stand for it.
COMPANIONS = 32


class Fit(NamedTuple):
    """One number an entry each: the mean and the most, over the photo's other tags."""

    implied: Floats  # P(this tag | the other)
    most_implied: Floats
    implies: Floats  # P(the other | this tag)
    most_implies: Floats
    lift: Floats  # Pointwise mutual information.
    most_lift: Floats


class Cooccurrence:
    def __init__(self, statistics: Statistics) -> None:
        tags, stands = statistics.sample.tags, statistics.derive(OwnerTagStatistics.of).stands
        early = tags.positions < COMPANIONS
        self._companions = tags.where(early)
        # At [u, t], how many owners' photos for the tag u carry t too.
        together = tags.where(early & stands).matrix().T.tocsr() @ self._companions.matrix()
        together.sort_indices()
        self.together = SparseRows.from_matrix(together, tags.names)

    def fit(self, context: QueryContext, own: SparseRows, tags: SparseRows, usage: Usage) -> Fit:
        """Of each entry of `tags` with the photo's `own` tags."""
        own_usage = context.statistics.derive(OwnerTagStatistics.of).usage(context, own)
        fit = np.zeros((len(Fit._fields), len(tags.ids)))
        _fit(
            (own.starts, own_usage.ids, own_usage.owners, own_usage.own_rows),
            (tags.starts, usage.ids, usage.owners, usage.shares),
            (self.together.starts, self.together.ids, self.together.weights),
            (self._companions.starts, self._companions.ids),
            fit,
        )
        return Fit(*fit)


@compiled
def _fit(
    own: tuple[Ints, Ints, Ints, Ints],
    asked: tuple[Ints, Ints, Ints, Floats],
    together: tuple[Ints, Ints, Floats],
    companions: tuple[Ints, Ints],
    fit: Floats,
) -> None:
    (own_starts, own_ids, own_owners, own_rows), (starts, ids, owners, shares) = own, asked
    for row in range(len(starts) - 1):
        others = range(own_starts[row], min(own_starts[row + 1], own_starts[row] + COMPANIONS))
        for entry in range(starts[row], starts[row + 1]):
            if owners[entry] == 0:
                continue
            compared = 0
            for other in others:
                if own_ids[other] == ids[entry] or own_owners[other] == 0:
                    continue
                both = _count(together, companions, own_ids[other], own_rows[other], ids[entry])
                lift = np.log((both + 0.5) / (own_owners[other] * shares[entry] + 0.5))
                measures = (both / (own_owners[other] + 2), both / (owners[entry] + 2), lift)
                for place in range(3):
                    fit[2 * place, entry] += measures[place]
                    fit[2 * place + 1, entry] = max(fit[2 * place + 1, entry], measures[place])
                compared += 1
            for place in range(3):
                fit[2 * place, entry] /= max(compared, 1)


@compiled
def _count(
    together: tuple[Ints, Ints, Floats], companions: tuple[Ints, Ints], given: int, own_row: int, tag: int
) -> float:
    """How many other owners' photos for the tag `given` carry `tag`."""
    starts, ids, counts = together
    low, size = starts[given], starts[given + 1] - starts[given]
    while size > 1:
        half = size // 2
        low += half * (ids[low + half] <= tag)
        size -= half
    if size == 0 or ids[low] != tag:
        return 0.0
    if own_row >= 0:
        has_given = has_tag = False
        for place in range(companions[0][own_row], companions[0][own_row + 1]):
            has_given |= companions[1][place] == given
            has_tag |= companions[1][place] == tag
        return float(counts[low]) - (has_given and has_tag)
    return float(counts[low])
