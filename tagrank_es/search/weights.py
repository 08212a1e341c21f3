"""The values of the `search_weights` field.

A search engine can only add up stored values. They are logarithms, so that a sum ranks photos as the product
of the probabilities does, and a photo must satisfy every word to come first.
"""

from typing import TypeVar

import numpy as np

from tagrank_es.columns.arrays import Floats

Number = TypeVar("Number", float, Floats)

_DECADES = 3  # A word that a photo lacks altogether counts as a probability of 0.001.


def weight_of(probability: Number) -> Number:
    """From 0.001 to 1, at three digits.

    >>> float(weight_of(1.0)), float(weight_of(0.1))
    (1.0, 0.667)
    """
    return np.maximum(1 + np.log10(probability) / _DECADES, 0.001).round(3)


def probability_of(weight: float) -> float:
    """The inverse of `weight_of`.

    >>> round(probability_of(0.667), 2)
    0.1
    """
    return 10 ** (_DECADES * (weight - 1))
