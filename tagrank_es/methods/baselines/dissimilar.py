"""Votes for a tag from similar photos, and against it from dissimilar ones; after Lee, De Neve and Ro (2012).

    score(t) = votes(t) - n * (the share of the dissimilar photos that carry t)

n similar photos voted. The dissimilar ones are the farthest quarter of a sample, with all that tie.
"""

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.baselines.visual import VisualQuery, all_cosines, visual_queries, visual_votes
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.method import Method

COMPARED = 2_000  # Photos, one an owner.


class Dissimilar(Method):
    modalities = ("visual",)

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        votes, voters = visual_votes(context, tags)
        against = np.zeros(len(tags.ids))
        for query in visual_queries(context):
            against += query.asking[tags.rows] * _far_shares(query, tags)
        return votes - voters * against


def _far_shares(query: VisualQuery, tags: SparseRows) -> Floats:
    sample = query.sample
    compared = np.sort(np.unique(sample.owners, return_index=True)[1])[:COMPARED]
    by_others = query.by_others(np.arange(len(tags))[:, None], compared)
    far = (
        _farthest(np.where(by_others, all_cosines(query.features, sample.features[compared]), np.inf))
        & by_others
    )
    carriers = sample.tags.take(compared).matrix(tags.numbering).T.tocsr()[tags.ids].tocoo()
    votes = np.bincount(carriers.row, far[tags.rows[carriers.row], carriers.col], len(tags.ids))
    return votes / far.sum(axis=1).clip(1)[tags.rows]


def _farthest(cosines: Floats) -> Flags:
    quarter = cosines.shape[1] // 4
    return cosines <= np.partition(cosines, quarter, axis=1)[:, quarter, None]
