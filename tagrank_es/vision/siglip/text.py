"""SigLIP's text tower."""

from collections.abc import Sequence

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.vision.siglip.graph import HEAD_WIDTH, HEADS, LAYERS, WIDTH, Graph, Weights
from tagrank_es.vision.siglip.padding_cache import POSITIONS, Layout, PaddingCache
from tagrank_es.vision.siglip.sessions import PROCESSOR, on_all_cores, open_session

PADDING = 1  # The token that both ends a text and pads it.

_TOKENS_PER_CALL = 256  # A processor is fastest with batches that stay in its cache.
_INPUTS = {"states": np.float32, "keys": np.float32, "values": np.float32, "bias": np.float32}


class TextTower:
    """On the processor, it computes in 8-bit integers."""

    def __init__(self, weights: Weights, provider: str) -> None:
        self._tokens = weights("embeddings.token_embedding.weight")
        self._positions = weights("embeddings.position_embedding.weight")
        self._padding = PaddingCache(weights)
        self._session = open_session(_model(Graph(weights, int8=provider == PROCESSOR)), provider)

    def embed(self, texts: Sequence[Sequence[int]]) -> Floats:
        """A unit row for each list of tokens, of which the first 63 count."""
        tokens = np.full((len(texts), POSITIONS), PADDING)
        for row, text in zip(tokens, texts, strict=True):
            row[: min(len(text), POSITIONS - 1)] = text[: POSITIONS - 1]
        lengths = np.array([len(text) if self._padding.covers(len(text)) else 0 for text in texts])
        batches: list[tuple[Ints, Layout]] = []
        for length in np.unique(lengths):
            rows, layout = np.flatnonzero(lengths == length), self._padding.layout(length)
            calls = -(-len(rows) // (_TOKENS_PER_CALL // len(layout.live)))
            batches += [(some, layout) for some in np.array_split(rows, calls)]
        parts = on_all_cores(lambda batch: self._run(tokens[batch[0]], batch[1]), batches)
        return np.concatenate(parts)[np.concatenate([rows for rows, _ in batches]).argsort()]

    def _run(self, tokens: Ints, layout: Layout) -> Floats:
        states = self._tokens[tokens[:, layout.live]] + self._positions[layout.live]
        inputs = {"states": states, "keys": layout.keys, "values": layout.values, "bias": layout.bias}
        return self._session.run(None, inputs)[0]


def _model(graph: Graph) -> bytes:
    """The input `states` is [text, live position, channel]. The other inputs are a `Layout`'s."""
    op = graph.op
    states = op("Reshape", "states", [-1, WIDTH])
    for depth in range(LAYERS):
        layer = f"encoder.layers.{depth}"
        normed = asking = graph.norm(f"{layer}.layer_norm1", states)
        if depth == LAYERS - 1:  # Only the last position is read.
            states, asking = _last_position(graph, states), _last_position(graph, normed)
        states = graph.finish_layer(layer, states, _attention(graph, depth, asking, normed))
    vectors = graph.linear("head", graph.norm("final_layer_norm", states), exact=True)
    return graph.serialise(_INPUTS, [graph.unit(vectors)])


def _last_position(graph: Graph, states: str) -> str:
    return graph.op("Gather", graph.op("Reshape", states, graph.op("Shape", "states")), -1, axis=1)


def _attention(graph: Graph, depth: int, asking: str, normed: str) -> str:
    """Each text has its own live keys and values. All texts share the cached ones, without a copy."""
    op, name = graph.op, f"encoder.layers.{depth}.self_attn"
    texts, live = op("Shape", "states", end=1), op("Shape", "states", start=1, end=2)

    def heads(states: str) -> str:
        """[head, text, position, channel]"""
        shape = op("Concat", texts, [-1, HEADS, HEAD_WIDTH], axis=0)
        return op("Transpose", op("Reshape", states, shape), perm=[2, 0, 1, 3])

    def shared_product(left: str, cached: str) -> str:
        """[head, text, position, i] by [head, i, j], as one product for each head."""
        right = op("Gather", cached, depth)
        rows = op("ReduceProd", op("Shape", left, start=1, end=3))
        flat = op(
            "Reshape", left, op("Concat", [HEADS], rows, op("Shape", left, start=3), axis=0), allowzero=1
        )
        shape = op("Concat", op("Shape", left, end=3), op("Shape", right, start=2), axis=0)
        return op("Reshape", op("MatMul", flat, right), shape, allowzero=1)

    queries = heads(graph.linear(f"{name}.q_proj", asking, HEAD_WIDTH**-0.5))
    keys = op("Transpose", heads(graph.linear(f"{name}.k_proj", normed)), perm=[0, 1, 3, 2])
    values = heads(graph.linear(f"{name}.v_proj", normed))
    scores = op("Concat", op("MatMul", queries, keys), shared_product(queries, "keys"), axis=3)
    shares = op("Softmax", op("Add", scores, op("Unsqueeze", op("Gather", "bias", depth), [1])))
    of_live, of_cached = op("Slice", shares, [0], live, [3]), op("Slice", shares, live, [POSITIONS], [3])
    mixed = op("Add", op("MatMul", of_live, values), shared_product(of_cached, "values"))
    return op("Reshape", op("Transpose", mixed, perm=[1, 2, 0, 3]), [-1, WIDTH])
