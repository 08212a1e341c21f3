"""Photos that look alike should have tag sets that mean alike; after Liu, Wang, Yang, Hua and Zhang (2009).

    score(t) = sum over the voters' commonest tags u of  similarity(t, u) * votes(u) / n

n visually similar photos voted. So a tag gains from votes for related tags, as well as from its own.
"""

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.counting import popular_tags
from tagrank_es.methods.baselines.pairs import Pairs
from tagrank_es.methods.baselines.visual import visual_voters
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.method import Method

COMMONEST = 20


class TagSet(Method):
    modalities = ("visual",)

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        voters = visual_voters(context)
        theirs = popular_tags(voters, COMMONEST)
        links = Pairs(context).links(tags, theirs)
        support = np.bincount(
            links.entries, links.similarities() * theirs.weights[links.others], len(tags.ids)
        )
        return support / np.where(voters.found, voters.found, np.nan)[tags.rows]
