"""The wisdom of the crowd with semantic similarity; after Tang and others (2010). It never sees the image.

agreement(t) = log(1 + the owners who use t) / log(1 + all owners)
score(t)     = agreement(t) * mean over the photo's tags u of similarity(t, u)
"""

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.baselines.pairs import Pairs
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.cooccurrence import MOST_PAIRED
from tagrank_es.methods.method import Method


class Crowd(Method):
    modalities = ()

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        pairs = Pairs(context)
        agreement = np.log1p(pairs.usage(tags).users) / np.log1p(pairs.owners.clip(1))[tags.rows]
        links = pairs.links(tags, tags)
        similarity = np.bincount(links.entries, links.similarities(), len(tags.ids))
        return agreement * similarity / tags.sizes.clip(max=MOST_PAIRED)[tags.rows]
