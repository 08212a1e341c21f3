"""Votes for a tag from similar photos, and against it from dissimilar ones; after Lee, De Neve and Ro (2012).

    score(t) = votes(t) - n * (the share of the dissimilar photos that carry t)

n similar photos voted. The dissimilar ones are the farthest quarter of a panel, with all that tie.
"""

import numpy as np

from tagrank_es.arrays import Flags, Floats
from tagrank_es.bags import Bags
from tagrank_es.scoring.method import Method
from tagrank_es.scoring.poll import Poll
from tagrank_es.scoring.rivals.looks import Viewing, all_cosines, viewings, visual_votes

PANEL = 2_000  # Photos, one an owner.


class Dissimilar(Method):
    modalities = ("visual",)

    def score(self, poll: Poll, tags: Bags) -> Floats:
        votes, voters = visual_votes(poll, tags)
        against = np.zeros(len(tags.ids))
        for viewing in viewings(poll):
            against += viewing.asking[tags.rows] * _far_shares(viewing, tags)
        return votes - voters * against


def _far_shares(viewing: Viewing, tags: Bags) -> Floats:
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
