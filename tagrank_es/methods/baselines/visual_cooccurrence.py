"""Visual similarity with tag co-occurrence; after Lee, De Neve and Ro (2010).

    P(t | photo) = (votes(t) + P(t)) / (n + 1)
    P(t | tags)  = (sum over the photo's m other tags u of P(t | u)  +  P(t)) / (m + 1)
    score(t)     = sqrt(P(t | photo) * P(t | tags))

n visually similar photos voted. P(t) is the share of the owners who use t, and P(t | u) the share of the
users of u who put t beside it.
"""

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.baselines.pairs import Pairs
from tagrank_es.methods.baselines.visual import visual_votes
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.cooccurrence import MOST_PAIRED
from tagrank_es.methods.method import Method


class VisualCooccurrence(Method):
    modalities = ("visual",)

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        votes, voters = visual_votes(context, tags)
        pairs = Pairs(context)
        prior, links = pairs.usage(tags).users / pairs.owners.clip(1)[tags.rows], pairs.links(tags, tags)
        implied = np.bincount(links.entries, ~links.is_loop * links.both / links.others_users, len(prior))
        by_tags = (implied + prior) / tags.sizes.clip(max=MOST_PAIRED)[tags.rows]
        return np.sqrt((votes + prior) / (voters + 1) * by_tags)
