"""The tags as their owner listed them.

score(t) = 1 / the place of t in the list
"""

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.method import Method


class OwnerOrder(Method):
    modalities = ()

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        return 1 / (tags.positions + 1)
