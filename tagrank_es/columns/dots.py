"""Dot products whose sums do not depend on the batch around them, as a matrix product's can."""

from functools import partial

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints, compiled


@partial(compiled, fastmath={"reassoc"})
def dot(left: Floats, right: Floats) -> float:
    """Reassociation lets the compiler add many products at once, in an order set by the length alone."""
    total = np.float32(0)
    for place in range(len(left)):
        total += left[place] * right[place]
    return float(total)


@compiled
def paired_dots(left: Floats, left_rows: Ints, right: Floats, right_rows: Ints) -> Floats:
    """left[left_rows[i]] . right[right_rows[i]] for each i, without copying the rows."""
    dots = np.empty(len(left_rows))
    for pair in range(len(dots)):
        dots[pair] = dot(left[left_rows[pair]], right[right_rows[pair]])
    return dots
