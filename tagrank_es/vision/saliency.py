"""Which patches of an image are its important part, judged by how alike the model finds them.

The pooling head's attention is no guide: it dwells on empty patches, in which the model keeps notes on
the whole image. The background prior of Wei and others (2012) is: what touches the border is mostly
background, so a patch is salient if it is unlike the border.

Patches come in reading order, from a square grid. `similarity` holds the cosine of each pair.
"""

from math import isqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagrank_es.columns.arrays import Floats

_BORDER_MATCHES = 16  # A subject may touch the border with fewer patches than this, and still stand out.
_TEMPERATURE = 0.1  # Of the cosine. The lower, the more alike two patches must be to share their values.
_SMOOTHING_RADIUS, _CENTRE_RADIUS = 3, 6  # Standard deviations, in patches.


def saliency(similarity: Floats) -> Floats:
    """A weight from 0 to 1 for each patch."""
    offsets = _offsets(len(similarity))
    on_border = np.abs(offsets).max(1) == offsets.max()
    to_border = np.sort(_to_others(similarity)[:, on_border], axis=1)[:, -_BORDER_MATCHES:].mean(1)
    central = np.exp(-(offsets**2).sum(1) / (2 * _CENTRE_RADIUS**2))
    return _as_weights(_from_0_to_1(smooth(-to_border, similarity)) * central)


def matching_region(matches: Floats, similarity: Floats) -> Floats:
    """A weight from 0 to 1 for each patch, from its smoothed match with a tag.

    Empty patches echo the subject beside them, so the least salient ones count half.
    """
    return _as_weights(_from_0_to_1(matches) * (1 + np.sqrt(saliency(similarity))))


def smooth(values: Floats, similarity: Floats) -> Floats:
    """Each patch takes the mean of like patches near it. Then a median filter removes specks."""
    offsets, side = _offsets(len(values)), isqrt(len(values))
    distances = sum((axis[:, None] - axis) ** 2 for axis in offsets.T)
    affinity = np.exp(_to_others(similarity) / _TEMPERATURE - distances / (2 * _SMOOTHING_RADIUS**2))
    means = ((affinity * values).sum(1) / affinity.sum(1)).reshape(side, side)
    return np.median(sliding_window_view(np.pad(means, 1, "edge"), (3, 3)), axis=(2, 3)).ravel()


def _as_weights(values: Floats) -> Floats:
    """From 0 for the least to 1 for the greatest, and squared, so that middling patches count for little."""
    return _from_0_to_1(values) ** 2


def _from_0_to_1(values: Floats) -> Floats:
    spread = np.ptp(values)
    return (values - values.min()) / spread if spread > 1e-6 else np.ones_like(values)


def _to_others(similarity: Floats) -> Floats:
    return np.where(np.eye(len(similarity), dtype=bool), -1, similarity)


def _offsets(patches: int) -> Floats:
    """Each patch's row and column, counted from the centre."""
    side = isqrt(patches)
    return np.indices((side, side)).reshape(2, -1).T - (side - 1) / 2
