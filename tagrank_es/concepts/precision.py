"""Unit vectors, cut so that a dot product is the same in any order of adding and on either engine."""

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows

_NINE_BITS = np.uint32(0xFFFF_8000)  # Of a float32.
_SMALLEST_WEIGHT = 2.0**-60  # The product of two is still a normal float32.
DENSE_STEPS = 2_048  # Products of such steps, and their sums up to 4, are exact in float32.


def nine_bits(weights: Floats) -> Floats:
    """What Lucene keeps of a sparse weight: 9 significant bits, cut toward zero."""
    return (weights.astype(np.float32).view(np.uint32) & _NINE_BITS).view(np.float32)


def unit_sparse_rows(sparse: SparseRows) -> SparseRows:
    """Each row at length 1, its weights cut to nine bits."""
    weights, starts, sizes = (
        sparse.weights.astype(np.float64),
        sparse.starts[:-1][sparse.sizes > 0],
        sparse.sizes[sparse.sizes > 0],
    )
    # Scaling by a power of two changes no digit, and keeps the squares in range.
    weights = np.ldexp(weights, -np.frexp(np.maximum.reduceat(weights, starts))[1].repeat(sizes))
    cut = nine_bits(weights / np.sqrt(sparse.row_sums(weights**2))[sparse.rows])
    return SparseRows(sparse.starts, sparse.ids, cut, sparse.names).where(cut >= _SMALLEST_WEIGHT)


def unit_rows(vectors: Floats) -> Floats:
    """Each row at length 1, rounded to steps of 1/2,048. A row of zeros, a missing vector, stays."""
    wide = vectors.astype(np.float64)
    lengths = np.sqrt((wide**2).sum(axis=1, keepdims=True))
    return (np.rint(wide / np.where(lengths, lengths, 1) * DENSE_STEPS) / DENSE_STEPS).astype(np.float32)
