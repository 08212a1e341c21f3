"""`place` concepts: the map cells around a photo. The nearer two photos are, the more they share."""

from collections.abc import Sequence

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.cells import cell_concepts, coordinates, in_space
from tagrank_es.photo import Photo

CELL_METRES = (100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)


def place_concepts(photos: Sequence[Photo]) -> SparseRows:
    return cell_concepts(in_space(*coordinates(photos)), [(size, size, size) for size in CELL_METRES])
