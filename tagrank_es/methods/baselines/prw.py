"""A density estimate refined by a random walk (Liu and others, 2009), with the paper's WordNet filter.

    density(t) = mean over photos y that carry t of  exp(-|x - y|^2 / sigma^2)
    score(t)   = alpha * sum over u of score(u) * p(u, t)  +  (1 - alpha) * density(t)

x is the photo, and sigma the median distance between photos. p(u, t) is the similarity of two of the
photo's tags, scaled to sum to 1 over t.
"""

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.wordnet import in_dictionary
from tagrank_es.methods.baselines.pairs import Pairs, slots
from tagrank_es.methods.baselines.visual import VisualQuery, visual_queries
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.method import Method

ALPHA = 0.5
EXEMPLARS = 100  # Of a tag's photos, so many estimate its density.
_STEPS = 30  # ALPHA to this power is far below the last decimal sampled.


class Prw(Method):
    modalities = ("visual",)

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        is_word = tags.each(in_dictionary, bool)
        words = tags.where(is_word)
        densities = np.full(len(words.ids), np.nan)
        for query in visual_queries(context):
            asking = query.asking[words.rows]
            densities[asking] = _densities(query, words.where(asking))
        scores = np.full(len(tags.ids), np.nan)
        scores[is_word] = _walk(Pairs(context), words, densities)
        return scores


def _densities(query: VisualQuery, tags: SparseRows) -> Floats:
    sample, ids = query.sample, tags.ids_in(query.sample.tags.numbering)
    known = np.argsort(ids)[np.count_nonzero(ids < 0) :]  # Tag by tag, so that an exemplar stays in cache.
    rows, (sums, counts) = tags.rows[known], np.zeros((2, len(ids)))
    for places, entries in slots(sample.carriers.starts, ids[known], EXEMPLARS):
        photos, sampled = rows[places], sample.carriers.ids[entries]
        counted = query.by_others(photos, sampled)
        sums[known[places]] += counted * np.exp((2 * query.cosines(photos, sampled) - 2) / sample.bandwidth)
        counts[known[places]] += counted
    return sums / counts.clip(1)


def _walk(pairs: Pairs, tags: SparseRows, densities: Floats) -> Floats:
    links, size = pairs.links(tags, tags), len(densities)
    similarities = links.similarities() * ~links.is_loop
    totals = 1 + np.bincount(links.entries, similarities, size)  # Each tag is wholly like itself.
    scores = densities
    for _ in range(_STEPS):
        leaving = scores / totals
        arriving = leaving + np.bincount(links.others, leaving[links.entries] * similarities, size)
        scores = ALPHA * arriving + (1 - ALPHA) * densities
    return scores
