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
from tagrank_es.methods.baselines.pairs import Pairs, sample_counts
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.method import Method

M, K_R = 25, 4
K_S = K_D = 4  # The usual 9 and 11 suit millions of photos. At the size of our sample, these recover more.
_SPARE = 15  # Leaving out the photo's owner can lift these into the first M.


class Cooccurrence(Method):
    modalities = ()

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        ids, scores = tags.ids_in(context.statistics.sample.tags.numbering), np.zeros(len(tags.ids))
        if (known := ids >= 0).any():
            scores[known] = _nominees(context)[tags.rows[known], ids[known]]
        return scores

    def suggest(self, context: QueryContext, listed: SparseRows) -> SparseRows:
        nominated = SparseRows.from_matrix(_nominees(context), context.statistics.sample.tags.names).compact()
        tags = listed.beside(nominated.without(listed).heaviest(self.settings.suggest))
        return replace(tags, weights=self.score(context, tags)).without(listed)


def _nominees(context: QueryContext) -> Any:
    """The scores as a sparse array, by photo and by tag of the sample."""
    pairs, (frequent, alphabetical) = Pairs(context), context.statistics.derive(_most_often_beside)
    own = pairs.counts.paired(context.batch.tags)
    own = own.where(pairs.usage(own).users > 0)
    usage = pairs.usage(own)
    by_entry = frequent.take(usage.ids)  # A row for each tag of each photo.
    nominating, theirs = by_entry.rows, pairs.usage(replace(by_entry, starts=by_entry.starts[own.starts]))
    both = pairs.counts.count(usage, nominating, theirs, np.arange(len(nominating)))
    ranks = np.empty(len(both), np.int64)
    ranks[np.lexsort((alphabetical[theirs.ids], -both, nominating))] = by_entry.positions
    kept = (ranks < M) & (both > 0)
    users = usage.users[nominating[kept]]
    promotions = K_R / (K_R + ranks[kept]) * _damped(K_S, users) * _damped(K_D, theirs.users[kept])
    places = own.rows[nominating[kept]], theirs.ids[kept]
    return csr_array((promotions * both[kept] / users, places), shape=(len(own), len(frequent)))


def _damped(k: int, users: Ints) -> Floats:
    return k / (k + np.abs(k - np.log(users)))


def _most_often_beside(statistics: Statistics) -> tuple[SparseRows, Ints]:
    """A row of such tags for each tag of the sample, and each tag's place in the alphabet."""
    pairs, tags = statistics.derive(sample_counts)[1].pairs, statistics.sample.tags
    beside = SparseRows(pairs.starts[: len(tags.names) + 1], pairs.others, pairs.counts, tags.names)
    return beside.heaviest(M + _SPARE), tags.alphabetical_ranks()
