"""SigLIP's image tower."""

from typing import TYPE_CHECKING

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.vision.siglip.graph import HEAD_WIDTH, HEADS, LAYERS, WIDTH, Graph, Weights
from tagrank_es.vision.siglip.sessions import PROCESSOR, open_session

if TYPE_CHECKING:
    from PIL.Image import Image

SIDE, PATCH_SIDE = 224, 16
GRID = SIDE // PATCH_SIDE


class ImageTower:
    """On the processor, it computes in 8-bit integers."""

    def __init__(self, weights: Weights, provider: str) -> None:
        self._session = open_session(_model(Graph(weights, int8=provider == PROCESSOR)), provider)

    def embed(self, patches: Floats) -> Floats:
        return self._session.run(None, {"patches": patches})[0][0]


def cut_into_patches(image: "Image") -> Floats:
    """A row for each patch, in reading order, with values from -1 to 1. The image is squeezed to a square."""
    from PIL.Image import Resampling

    pixels = np.asarray(image.resize((SIDE, SIDE), Resampling.BICUBIC))
    patches = pixels.reshape(GRID, PATCH_SIDE, GRID, PATCH_SIDE, 3).transpose(0, 2, 4, 1, 3)
    return patches.reshape(GRID**2, -1) / np.float32(127.5) - 1


def _model(graph: Graph) -> bytes:
    op, weights = graph.op, graph.weights
    projection = weights("embeddings.patch_embedding.weight").reshape(WIDTH, -1)
    offsets = weights("embeddings.position_embedding.weight") + weights("embeddings.patch_embedding.bias")
    states = op("Gemm", "patches", projection, offsets, transB=1)
    for layer in (f"encoder.layers.{depth}" for depth in range(LAYERS)):
        attended = _attention(graph, f"{layer}.self_attn", graph.norm(f"{layer}.layer_norm1", states))
        states = graph.finish_layer(layer, states, attended)
    return graph.serialise({"patches": np.float32}, [_pool(graph, graph.norm("post_layernorm", states))])


def _attention(graph: Graph, name: str, normed: str) -> str:
    op = graph.op

    def heads(states: str, order: list[int]) -> str:
        return op("Transpose", op("Reshape", states, [-1, HEADS, HEAD_WIDTH]), perm=order)

    queries = heads(graph.linear(f"{name}.q_proj", normed, HEAD_WIDTH**-0.5), [1, 0, 2])
    keys = heads(graph.linear(f"{name}.k_proj", normed), [1, 2, 0])
    values = heads(graph.linear(f"{name}.v_proj", normed), [1, 0, 2])
    mixed = op("MatMul", op("Softmax", op("MatMul", queries, keys)), values)
    return op("Reshape", op("Transpose", mixed, perm=[1, 0, 2]), [-1, WIDTH])


def _pool(graph: Graph, states: str) -> str:
    """The pooling head. Its one query is fixed, so keys and values need not be computed for each patch."""
    op, weights = graph.op, graph.weights
    to_query, to_key, to_value = weights("head.attention.in_proj_weight").reshape(3, HEADS, HEAD_WIDTH, WIDTH)
    query_bias, _, value_bias = weights("head.attention.in_proj_bias").reshape(3, HEADS, HEAD_WIDTH)
    query = (to_query @ weights("head.probe").ravel() + query_bias) * HEAD_WIDTH**-0.5
    shares = op("Softmax", op("Gemm", np.einsum("hc,hcw->hw", query, to_key), states, transB=1))
    means = op("Unsqueeze", op("MatMul", shares, states), [1])
    values = op("Add", op("MatMul", means, to_value.swapaxes(1, 2)), value_bias[:, None])
    pooled = graph.float_linear("head.attention.out_proj", op("Reshape", values, [-1, WIDTH]))
    wide = graph.float_linear("head.mlp.fc1", graph.norm("head.layernorm", pooled))
    return op("Add", pooled, graph.float_linear("head.mlp.fc2", graph.gelu(wide)))
