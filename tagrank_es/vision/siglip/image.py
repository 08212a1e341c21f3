"""SigLIP's image tower: an encoder of patches, and a head that pools them into a vector."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.vision.saliency import saliency
from tagrank_es.vision.siglip.graph import HEAD_WIDTH, HEADS, LAYERS, WIDTH, Graph, Weights
from tagrank_es.vision.siglip.sessions import PROCESSOR, open_session

if TYPE_CHECKING:
    from PIL.Image import Image

SIDE, PATCH_SIDE = 224, 16
GRID = SIDE // PATCH_SIDE

# After this many layers a patch still describes its own place. Later ones mix in the whole image.
_LOCAL_DEPTH = 6


class Patches(NamedTuple):
    """What one pass through the encoder says of an image's patches."""

    states: Floats  # [patch, channel]
    attention: Floats  # [head, patch]: the shares in which the model pools the whole image.
    similarity: Floats  # [patch, patch] cosines.


class ImageTower:
    """On the processor, its encoder computes in 8-bit integers."""

    def __init__(self, weights: Weights, provider: str) -> None:
        self._encoder = open_session(_encoder(Graph(weights, int8=provider == PROCESSOR)), provider)
        self._head = open_session(_head(Graph(weights, int8=False)), provider)

    def embed(self, pixels: Floats) -> Floats:
        """Two unit rows from one pass: the whole image, and what sets its salient region apart from the rest.

        The region's own vector would not do: every patch knows the whole scene, so it names that too.
        """
        patches = self.encode(pixels)
        weights = saliency(patches.similarity)
        shares = np.broadcast_arrays(
            patches.attention, weights / weights.sum(), (1 - weights) / (1 - weights).sum()
        )
        whole, region, background = self._pool(patches, np.stack(shares, axis=1))
        return np.stack([whole, (region - background) / np.linalg.norm(region - background)])

    def encode(self, pixels: Floats) -> Patches:
        return Patches(*self._encoder.run(None, {"pixels": pixels}))

    def patch_vectors(self, patches: Patches) -> Floats:
        """A unit row for each patch on its own."""
        return self._pool(patches, np.tile(np.eye(GRID**2), (HEADS, 1, 1)))

    def _pool(self, patches: Patches, shares: Floats) -> Floats:
        return self._head.run(None, {"states": patches.states, "shares": shares.astype(np.float32)})[0]


def cut_into_patches(image: "Image") -> Floats:
    """A row for each patch, in reading order, with values from -1 to 1. The image is squeezed to a square."""
    from PIL.Image import Resampling

    pixels = np.asarray(image.resize((SIDE, SIDE), Resampling.BICUBIC))
    patches = pixels.reshape(GRID, PATCH_SIDE, GRID, PATCH_SIDE, 3).transpose(0, 2, 4, 1, 3)
    return patches.reshape(GRID**2, -1) / np.float32(127.5) - 1


def _encoder(graph: Graph) -> bytes:
    """From `pixels` to the fields of `Patches`."""
    op, weights = graph.op, graph.weights
    projection = weights("embeddings.patch_embedding.weight").reshape(WIDTH, -1)
    offsets = weights("embeddings.position_embedding.weight") + weights("embeddings.patch_embedding.bias")
    states = [op("Gemm", "pixels", projection, offsets, transB=1)]
    for layer in (f"encoder.layers.{depth}" for depth in range(LAYERS)):
        attended = _attention(graph, f"{layer}.self_attn", graph.norm(f"{layer}.layer_norm1", states[-1]))
        states.append(graph.finish_layer(layer, states[-1], attended))
    last, local = graph.norm("post_layernorm", states[-1]), graph.unit(states[_LOCAL_DEPTH])
    attention = op("Softmax", op("Gemm", _pooling_query(weights), last, transB=1))
    return graph.serialise({"pixels": np.float32}, [last, attention, op("Gemm", local, local, transB=1)])


def _attention(graph: Graph, name: str, normed: str) -> str:
    op = graph.op

    def heads(states: str, order: list[int]) -> str:
        return op("Transpose", op("Reshape", states, [-1, HEADS, HEAD_WIDTH]), perm=order)

    queries = heads(graph.linear(f"{name}.q_proj", normed, HEAD_WIDTH**-0.5), [1, 0, 2])
    keys = heads(graph.linear(f"{name}.k_proj", normed), [1, 2, 0])
    values = heads(graph.linear(f"{name}.v_proj", normed), [1, 0, 2])
    mixed = op("MatMul", op("Softmax", op("MatMul", queries, keys)), values)
    return op("Reshape", op("Transpose", mixed, perm=[1, 0, 2]), [-1, WIDTH])


def _head(graph: Graph) -> bytes:
    """From `states`, and `shares` as [head, vector, patch], to unit vectors.

    Values are linear in the states, so the states are pooled first and projected once.
    """
    op, (projections, biases) = graph.op, _pooling_projections(graph.weights)
    values = op("MatMul", op("MatMul", "shares", "states"), projections[2].swapaxes(1, 2))
    joined = op("Reshape", op("Add", op("Transpose", values, perm=[1, 0, 2]), biases[2]), [-1, WIDTH])
    pooled = graph.linear("head.attention.out_proj", joined)
    vectors = graph.unit(op("Add", pooled, graph.mlp("head.mlp", graph.norm("head.layernorm", pooled))))
    return graph.serialise({"states": np.float32, "shares": np.float32}, [vectors])


def _pooling_query(weights: Weights) -> Floats:
    """[head, channel]. The head's one query is fixed, so the keys' projection is folded into it."""
    projections, biases = _pooling_projections(weights)
    query = (projections[0] @ weights("head.probe").ravel() + biases[0]) * HEAD_WIDTH**-0.5
    return np.einsum("hc,hcw->hw", query, projections[1])


def _pooling_projections(weights: Weights) -> tuple[Floats, Floats]:
    """The weights and the biases of the query, the keys and the values, by head."""
    return (
        weights("head.attention.in_proj_weight").reshape(3, HEADS, HEAD_WIDTH, WIDTH),
        weights("head.attention.in_proj_bias").reshape(3, HEADS, HEAD_WIDTH),
    )
