"""Weights and vectors in forms that are short in JSON, and that give back exactly what was stored."""

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.concepts.precision import DENSE_STEPS


def as_short(weights: Floats) -> Floats:
    """Weights of 9 bits, rounded up at four digits: so little that `nine_bits` undoes it."""
    wide = weights.astype(np.float64)
    scale = 10 ** (3 - np.floor(np.log10(wide)))
    return np.ceil(wide * scale) / scale


def as_steps(vectors: Floats) -> Ints:
    """Whole numbers, whose dot products are exact."""
    return (vectors * DENSE_STEPS).astype(np.int16)


def from_steps(steps: Ints | Floats) -> Floats:
    return (steps / np.float32(DENSE_STEPS)).astype(np.float32)
