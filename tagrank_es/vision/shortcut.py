"""SigLIP's text tower, run on about a fifth of its 64 positions.

SigLIP pads every text to 64 tokens, masks none and reads its result from the last, so the padding
cannot be cut off. But only a few padding positions gather anything from the text, and which ones
depends on the text's length alone. Those, and the tag's own tokens, are *live* and are computed.
The others are *frozen*: live positions attend to a stored state in their place.
scripts/build_shortcut.py finds both for one set of weights.
"""

from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np
import torch
from torch import Tensor

FILE_NAME = "siglip-shortcut.npz"


@dataclass
class Shortcut:
    """A text's length counts its tokens before the padding."""

    live: Tensor  # [length, position] flags. A length with no flag set has no shortcut.
    bias: Tensor  # [length, layer, head, position], added to the attention that a position gets.
    keys: list[Tensor]  # For each layer, [head, position, channel].
    values: list[Tensor]

    @classmethod
    def from_states(cls, tower: Any, live: Tensor, bias: Tensor, states: Tensor) -> "Shortcut":
        """`states` is [layer, position, channel]: what frozen positions bring to each attention."""
        pairs = [(layer.self_attn, state) for layer, state in zip(tower.encoder.layers, states, strict=True)]
        keys = [_heads(attention.k_proj(state), attention) for attention, state in pairs]
        values = [_heads(attention.v_proj(state), attention) for attention, state in pairs]
        return cls(live, bias, keys, values)

    @classmethod
    def shipped_for(cls, tower: Any) -> "Shortcut | None":
        """None unless the tower has the very weights that the shipped file was made for."""
        with (resources.files("tagrank_es.data") / FILE_NAME).open("rb") as stream, np.load(stream) as file:
            stored = {name: torch.from_numpy(file[name]) for name in file}
        if not torch.equal(stored["signature"], signature(tower)):
            return None
        return cls.from_states(tower, stored["live"], stored["bias"].float(), stored["states"].float())

    def lengths(self, tokens: Tensor, padding: int) -> Tensor:
        """The length of each padded text, or 0 where there is no shortcut for it."""
        lengths = ((tokens != padding) * torch.arange(1, tokens.shape[1] + 1)).amax(1)
        return lengths * torch.isin(lengths, self.live.any(1).nonzero())

    def encode(self, tower: Any, tokens: Tensor, length: int) -> Tensor:
        """The tower's output for padded texts that all have this length."""
        live, frozen = self.live[length].nonzero()[:, 0], (~self.live[length]).nonzero()[:, 0]
        biases = self.bias[length][:, :, None, torch.cat([live, frozen])]
        hidden = tower.embeddings(input_ids=tokens[:, live], position_ids=live[None])
        for depth, layer in enumerate(tower.encoder.layers):
            attention, normed = layer.self_attn, layer.layer_norm1(hidden)
            keys = _heads(attention.k_proj(normed), attention), self.keys[depth][:, frozen]
            values = _heads(attention.v_proj(normed), attention), self.values[depth][:, frozen]
            if layer is tower.encoder.layers[-1]:
                hidden, normed = hidden[:, -1:], normed[:, -1:]
            queries = _heads(attention.q_proj(normed), attention) * attention.scale
            mixed = _attend(queries, keys, values, biases[depth])
            hidden = hidden + attention.out_proj(mixed.transpose(1, 2).flatten(2))
            hidden = hidden + layer.mlp(layer.layer_norm2(hidden))
        return tower.head(tower.final_layer_norm(hidden[:, -1]))


def signature(tower: Any) -> Tensor:
    """A few weights that any further training would change."""
    return tower.encoder.layers[-1].mlp.fc2.weight[0, :32].detach().cpu()


def _heads(states: Tensor, attention: Any) -> Tensor:
    return states.unflatten(-1, (attention.num_heads, -1)).transpose(-3, -2)


def _attend(
    queries: Tensor, keys: tuple[Tensor, Tensor], values: tuple[Tensor, Tensor], bias: Tensor
) -> Tensor:
    """Keys and values come as (live, frozen). The whole batch shares the frozen ones, without a copy."""
    scores = torch.cat([queries @ keys[0].mT, torch.einsum("bhqc,hpc->bhqp", queries, keys[1])], dim=-1)
    live, frozen = (scores + bias).softmax(-1).tensor_split([keys[0].shape[2]], dim=-1)
    return live @ values[0] + torch.einsum("bhqp,hpc->bhqc", frozen, values[1])
