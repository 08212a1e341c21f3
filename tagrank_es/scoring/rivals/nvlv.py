"""Neighbour voting on low-level features (Li, Snoek and Worring, 2009), with the paper's WordNet filter.

    score(t) = votes(t) - n * M_t / N

The n voters are the nearest by `vectors.visual`, whatever made it.
"""

from dataclasses import replace

import numpy as np

from tagrank_es.arrays import Floats
from tagrank_es.bags import Bags
from tagrank_es.concepts.wordnet import in_dictionary
from tagrank_es.scoring.method import Method
from tagrank_es.scoring.poll import Poll
from tagrank_es.scoring.rivals import LacksDataError
from tagrank_es.scoring.rivals.looks import visual_votes


class Nvlv(Method):
    modalities = ("visual",)

    def score(self, poll: Poll, tags: Bags) -> Floats:
        if not poll.statistics.with_vectors.get("visual"):
            raise LacksDataError(
                "nvlv needs `vectors.visual`, and no voter has it; 'tagrank extract' makes it"
            )
        # With its concepts out of sight, a photo that has no vector gets no voters.
        by_vector = Poll(
            poll.corpus, replace(poll.batch, concepts={}), replace(poll.settings, retriever="knn")
        )
        votes, voters = visual_votes(by_vector, tags)
        poll.ballots |= by_vector.ballots
        return np.where(tags.each(in_dictionary, bool), votes - voters * poll.shares(tags), np.nan)
