"""Colour and texture in 226 numbers: the low-level features that tag voting first ran on.

The cosine of two vectors of positive numbers is always high, so each part is centred on a fixed,
typical value. Nothing is fitted to a collection.
"""

from typing import TYPE_CHECKING

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints

if TYPE_CHECKING:
    from PIL.Image import Image

SIDE = 192

_GRID = 3
_LEVELS = 4  # Of red, of green and of blue.
_DISTANCES = (1, 3, 5, 7)
_SCALES = 5
_DIRECTIONS = 12
_LUMA_AND_CHROMA = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32)


def describe(image: "Image") -> Floats:
    """A unit vector for an RGB image."""
    rgb = np.asarray(image.resize((SIDE, SIDE), reducing_gap=2))
    channels = (rgb / np.float32(255)) @ _LUMA_AND_CHROMA.T
    luma = channels[..., 0]
    # The texture numbers are few, and would otherwise count for little.
    parts = [colour_moments(channels), correlogram(rgb), 2 * coarseness(luma), 2 * directionality(luma)]
    vector = np.concatenate(parts, dtype=np.float32)
    return vector / np.linalg.norm(vector)


def colour_moments(channels: Floats) -> Floats:
    """Mean, spread and skew of each channel in each cell of a grid, after Stricker and Orengo."""
    side = SIDE // _GRID
    cells = channels.reshape(_GRID, side, _GRID, side, 3).transpose(0, 2, 4, 1, 3).reshape(_GRID**2, 3, -1)
    mean = cells.mean(2)
    offsets = cells - mean[..., None]
    squares = offsets * offsets
    spread, skew = np.sqrt(squares.mean(2)), np.cbrt((squares * offsets).mean(2))
    return (np.stack([mean - [0.42, 0, 0], spread - [0.16, 0.03, 0.03], skew / 2]) * [1, 2, 2]).ravel()


def correlogram(rgb: Ints) -> Floats:
    """For each colour, how often it recurs close by and further off, after Huang and others."""
    colours = (rgb // (256 // _LEVELS)) @ np.array([_LEVELS**2, _LEVELS, 1], np.uint8)
    counts = np.zeros((len(_DISTANCES), _LEVELS**3))
    for row, distance in zip(counts, _DISTANCES, strict=True):
        for lines in (colours, colours.T):
            here, there = lines[distance:], lines[:-distance]
            row += np.bincount(here[here == there], minlength=len(row)) / here.size / 2
    roots = np.sqrt(counts.reshape(2, -1, _LEVELS**3).mean(1))
    # Nearly every photo has black and greys.
    roots[:, :: _LEVELS**2 + _LEVELS + 1] -= [0.4, 0.15, 0.15, 0.15]
    return roots.ravel() / np.sqrt(2)


def coarseness(luma: Floats) -> Floats:
    """Contrast at each scale, from fine to coarse, after Tamura and others."""
    contrasts = []
    for _ in range(_SCALES):
        contrasts.append(np.abs(np.diff(luma, axis=0)).mean() + np.abs(np.diff(luma, axis=1)).mean())
        luma = (luma[::2, ::2] + luma[1::2, ::2] + luma[::2, 1::2] + luma[1::2, 1::2]) / 4
    return np.sqrt(contrasts) - np.linspace(0.25, 0.42, _SCALES)


def directionality(luma: Floats) -> Floats:
    """The share of edge strength in each direction, after Tamura and others."""
    down, across = np.gradient(luma)
    directions = np.rint(np.arctan2(down, across) / np.pi * _DIRECTIONS).astype(np.intp) % _DIRECTIONS
    strengths = np.bincount(directions.ravel(), np.hypot(down, across).ravel(), _DIRECTIONS) + 1
    return np.sqrt(strengths / strengths.sum()) - np.sqrt(1 / _DIRECTIONS)
