"""Neighbour voting on low-level features (Li, Snoek and Worring, 2009), with the paper's WordNet filter.

    score(t) = votes(t) - n * M_t / N

The n voters are the nearest by `vectors.visual`, whatever made it.
"""

from dataclasses import replace

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.wordnet import in_dictionary
from tagrank_es.methods.baselines import LacksDataError
from tagrank_es.methods.baselines.visual import visual_votes
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.method import Method


class Nvlv(Method):
    modalities = ("visual",)

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        if not context.statistics.with_vectors.get("visual"):
            raise LacksDataError(
                "nvlv needs `vectors.visual`, and no voter has it; 'tagrank extract' makes it"
            )
        # Without its concepts, a photo that has no vector gets no voters.
        by_vector = QueryContext(
            context.corpus, replace(context.batch, concepts={}), replace(context.settings, retriever="knn")
        )
        votes, voters = visual_votes(by_vector, tags)
        context.neighbours |= by_vector.neighbours
        return np.where(tags.each(in_dictionary, bool), votes - voters * context.shares(tags), np.nan)
