"""Photos that look alike should have tag sets that mean alike; after Liu, Wang, Yang, Hua and Zhang (2009).

    score(t) = sum over the voters' commonest tags u of  similarity(t, u) * votes(u) / n

n visually similar photos voted. So a tag gains from votes for related tags, as well as from its own.
"""

import numpy as np

from tagrank_es.arrays import Floats
from tagrank_es.bags import Bags
from tagrank_es.scoring.method import Method
from tagrank_es.scoring.poll import Poll
from tagrank_es.scoring.rivals.looks import visual_voters
from tagrank_es.scoring.rivals.pairs import Pairs

COMMONEST = 20


class TagSet(Method):
    modalities = ("visual",)

    def score(self, poll: Poll, tags: Bags) -> Floats:
        voters = visual_voters(poll)
        (theirs,) = poll.corpus.popular_tags([voters], COMMONEST)
        links = Pairs(poll).links(tags, theirs)
        support = np.bincount(
            links.entries, links.similarities() * theirs.weights[links.others], len(tags.ids)
        )
        return support / np.where(voters.found, voters.found, np.nan)[tags.rows]
