"""Tag recommendation from collective knowledge (Sigurbjörnsson and van Zwol, 2008).

Each tag u of the photo nominates the M tags c that are most often beside it, at ranks r from 1.

    score(c)       = sum over the u that nominate c of  P(c | u) * promotion(u, c)
    promotion      = K_R / (K_R + r - 1) * damped(K_S, users of u) * damped(K_D, users of c)
    damped(k, n)   = k / (k + |k - ln n|)
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.baselines.pairs import PAIRED, UNKNOWN, Pairs, PairTable
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.method import Method

M, K_R = 25, 4
K_S = K_D = 4  # The usual 9 and 11 suit millions of photos. At the size of our sample, these recover more.
_SPARE = 15  # Leaving out the photo's owner can lift these into the first M.


class Cooccurrence(Method):
    modalities = ()

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        nominees = _nominees(context)
        ids = tags.ids_in(context.statistics.derive(PairTable).numbering)
        scores = np.zeros(len(ids))
        if (known := ids != UNKNOWN).any():
            scores[known] = nominees[tags.rows[known], ids[known]]
        return scores

    def suggest(self, context: QueryContext, listed: SparseRows) -> SparseRows:
        nominated = SparseRows.from_matrix(
            _nominees(context), context.statistics.derive(PairTable).names
        ).compact()
        tags = listed.beside(nominated.without(listed).heaviest(self.settings.suggest))
        return replace(tags, weights=self.score(context, tags)).without(listed)


def _nominees(context: QueryContext) -> Any:
    """The scores as a sparse array, by photo and by tag of the pair table."""
    pairs, own = Pairs(context), context.batch.tags
    own = own.where((own.positions < PAIRED) & (pairs.users(own) > 0))
    ids, users = own.ids_in(pairs.table.numbering), pairs.users(own)
    candidates = context.statistics.derive(_companions)[ids]
    width = candidates.shape[1]
    both = pairs.count(own.rows.repeat(width), ids.repeat(width), candidates.ravel()).reshape(
        candidates.shape
    )
    order = np.lexsort((candidates, -both))[:, :M]
    candidates, both = np.take_along_axis(candidates, order, 1), np.take_along_axis(both, order, 1)
    nominating, ranks = np.nonzero(both)
    rows, nominees = own.rows[nominating], candidates[nominating, ranks]
    promotions = (
        K_R
        / (K_R + ranks)
        * _damped(K_S, users[nominating])
        * _damped(K_D, pairs.count(rows, nominees, nominees))
    )
    scores = promotions * both[nominating, ranks] / users[nominating]
    return csr_array((scores, (rows, nominees)), shape=(len(own), len(pairs.table.names)))


def _damped(k: int, users: Ints) -> Floats:
    return k / (k + np.abs(k - np.log(users)))


def _companions(statistics: Statistics) -> Ints:
    """A row for each tag: those most often beside it, padded with UNKNOWN."""
    table = statistics.derive(PairTable)
    some, others = np.divmod(table.pairs, max(len(table.names), 1))
    two = some != others
    rows, ids = np.concatenate([some[two], others[two]]), np.concatenate([others[two], some[two]])
    counts = np.tile(table.counts[two], 2).astype(np.float32)
    best = SparseRows.from_entries(len(table.names), rows, ids, counts, table.names).heaviest(M + _SPARE)
    companions = np.full((len(table.names), M + _SPARE), UNKNOWN, np.int32)
    companions[best.rows, best.positions] = best.ids
    return companions
