"""Votes for a tag from similar photos, and against it from dissimilar ones; after Lee, De Neve and Ro (2012).

    score(t) = votes(t) - n * (the share of the dissimilar photos that carry t)

n similar photos voted. The dissimilar ones are the farthest quarter of a panel, with all that tie.
"""

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.baselines.looks import Viewing, all_cosines, viewings, visual_votes
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.method import Method

PANEL = 2_000  # Photos, one an owner.


class Dissimilar(Method):
    modalities = ("visual",)

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        votes, voters = visual_votes(context, tags)
        against = np.zeros(len(tags.ids))
        for viewing in viewings(context):
            against += viewing.asking[tags.rows] * _far_shares(viewing, tags)
        return votes - voters * against


def _far_shares(viewing: Viewing, tags: SparseRows) -> Floats:
    gallery = viewing.gallery
    panel = np.sort(np.unique(gallery.owners, return_index=True)[1])[:PANEL]
    strangers = viewing.strangers(np.arange(len(tags))[:, None], panel)
    far = _farthest(np.where(strangers, all_cosines(viewing.looks, gallery.looks[panel]), np.inf)) & strangers
    carriers = gallery.tags.take(panel).matrix(tags.numbering).T.tocsr()[tags.ids].tocoo()
    votes = np.bincount(carriers.row, far[tags.rows[carriers.row], carriers.col], len(tags.ids))
    return votes / far.sum(axis=1).clip(1)[tags.rows]


def _farthest(cosines: Floats) -> Flags:
    quarter = cosines.shape[1] // 4
    return cosines <= np.partition(cosines, quarter, axis=1)[:, quarter, None]
