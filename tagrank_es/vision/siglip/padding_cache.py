"""The padding cache, with which SigLIP's text tower computes about a fifth of its 64 positions.

SigLIP pads every text to 64 tokens, masks none and reads its result from the last, so the padding
cannot be cut off. But only a few padding positions gather anything from the text, and which ones
depends on the text's length alone. Those, and the tag's own tokens, are *live* and are computed.
The others are *cached*: live positions attend to stored keys and values in their place.
scripts/build_padding_cache.py finds both for one set of weights.
"""

from importlib import resources
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.vision.siglip.graph import HEAD_WIDTH, HEADS, LAYERS, Weights

FILE_NAME = "siglip-padding-cache.npz"
POSITIONS = 64


class Layout(NamedTuple):
    """What the tower needs for all texts of one length."""

    live: Ints  # Positions, in order.
    keys: Floats  # [layer, head, channel, cached position]
    values: Floats  # [layer, head, cached position, channel]
    bias: Floats  # [layer, head, 1, live then cached position], added to the attention that each gets.


class PaddingCache:
    """The shipped cache, for the text tower with these weights. A length counts tokens before the padding."""

    def __init__(self, weights: Weights) -> None:
        self._live, self._bias, states = _shipped("live", "bias", "states")
        self._keys = _project(weights, "k_proj", states).swapaxes(2, 3)
        self._values = _project(weights, "v_proj", states)

    def covers(self, length: int) -> bool:
        return length < len(self._live) and bool(self._live[length].any())

    def layout(self, length: int) -> Layout:
        """For a length that is not covered, every position is live, which is the model as published."""
        if self.covers(length):
            is_live, bias = self._live[length], self._bias[length]
        else:
            is_live, bias = np.ones(POSITIONS, bool), np.zeros_like(self._bias[0])
        live, cached = np.flatnonzero(is_live), np.flatnonzero(~is_live)
        bias = bias.take([*live, *cached], 2)[:, :, None].astype(np.float32)
        return Layout(live, self._keys.take(cached, 3), self._values.take(cached, 2), bias)


def signature(weights: Weights) -> Floats:
    """A few of the text tower's weights, which any further training would change."""
    return weights(f"encoder.layers.{LAYERS - 1}.mlp.fc2.weight")[0, :32]


def is_made_for(weights: Weights) -> bool:
    return np.array_equal(signature(weights), _shipped("signature")[0])


def _shipped(*names: str) -> list[Floats]:
    with (resources.files("tagrank_es.data") / FILE_NAME).open("rb") as stream, np.load(stream) as file:
        return [file[name] for name in names]


def _project(weights: Weights, projection: str, states: Floats) -> Floats:
    """From [layer, position, channel] as it enters each attention, to [layer, head, position, channel]."""
    names = (f"encoder.layers.{depth}.self_attn.{projection}" for depth in range(LAYERS))
    projected = [
        state.astype(np.float32) @ weights(f"{name}.weight").T + weights(f"{name}.bias")
        for name, state in zip(names, states, strict=True)
    ]
    return np.reshape(projected, (LAYERS, POSITIONS, HEADS, HEAD_WIDTH)).swapaxes(1, 2)
