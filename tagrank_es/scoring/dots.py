"""Dot products of chosen pairs of rows, without copying the rows."""

import numpy as np

from tagrank_es.arrays import Floats, Ints, compiled


@compiled
def paired_dots(left: Floats, left_rows: Ints, right: Floats, right_rows: Ints) -> Floats:
    """left[left_rows[i]] . right[right_rows[i]] for each i, added in a fixed order."""
    dots, lanes = np.empty(len(left_rows)), np.empty(16, np.float32)
    whole = left.shape[1] - left.shape[1] % 16
    for pair in range(len(dots)):
        ours, theirs = left[left_rows[pair]], right[right_rows[pair]]
        lanes[:] = 0
        for start in range(0, whole, 16):
            for lane in range(16):
                lanes[lane] += ours[np.uint64(start + lane)] * theirs[np.uint64(start + lane)]
        for rest in range(whole, len(ours)):
            lanes[0] += ours[rest] * theirs[rest]
        dots[pair] = lanes.sum()
    return dots
