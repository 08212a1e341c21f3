"""`event` concepts: a map cell and a span of days together, so the same occasion."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.cells import cell_concepts, coordinates, in_space
from tagrank_es.photo import Photo

METRES_AND_DAYS = ((1_000, 1), (3_000, 2), (10_000, 1), (10_000, 4), (30_000, 7))
_EPOCH, _DAY = datetime(1970, 1, 1), timedelta(days=1)


def event_concepts(photos: Sequence[Photo]) -> SparseRows:
    days = [(photo.taken - _EPOCH) / _DAY if photo.taken else np.nan for photo in photos]
    points = np.column_stack([in_space(*coordinates(photos)), days])
    return cell_concepts(points, [(size, size, size, span) for size, span in METRES_AND_DAYS])
