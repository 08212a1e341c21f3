"""Writes the layers of a transformer as an ONNX graph, in floats or in 8-bit integers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper

from tagrank_es.columns.arrays import Floats

Weights = Callable[[str], Floats]  # One tower's tensors, by their names within it.

LAYERS, HEADS, WIDTH = 12, 12, 768
HEAD_WIDTH = WIDTH // HEADS

_EPSILON = 1e-6
_RUNTIME_DOMAIN = "com.microsoft"  # ONNX Runtime's own, documented operators.
_INPUT_LIMIT = 127
_WEIGHT_LIMIT = 63  # AVX2 adds pairs of products in 16 bits, and larger weights would overflow them.


class Graph:
    """Each method adds nodes, and returns the name of their result. States are [token, channel]."""

    def __init__(self, weights: Weights, int8: bool) -> None:
        self.weights = weights
        self._int8 = int8
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._rounded: dict[str, tuple[str, str]] = {}

    def op(self, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """An input is the name of an earlier result, or a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def norm(self, name: str, states: str) -> str:
        weight, bias = self.weights(f"{name}.weight"), self.weights(f"{name}.bias")
        return self.op("LayerNormalization", states, weight, bias, epsilon=_EPSILON)

    def linear(self, name: str, states: str, factor: float = 1, *, exact: bool = False) -> str:
        """The named layer, with its result multiplied by `factor`. An `exact` one stays in floats."""
        weight, bias = self.weights(f"{name}.weight"), self.weights(f"{name}.bias") * factor
        if exact or not self._int8:
            return self.op("Gemm", states, weight, bias, transB=1, alpha=float(factor))
        rounded, scales = self._round(states)
        steps = np.maximum(weight.max(1), -weight.min(1)).clip(1e-12) / _WEIGHT_LIMIT
        integers = np.rint(weight / steps[:, None]).astype(np.int8).T
        operands = (rounded, integers, np.float32(factor), steps, np.uint8(_INPUT_LIMIT + 1))
        products = self.op("MatMulIntegerToFloat", *operands, domain=_RUNTIME_DOMAIN)
        return self.op("Add", self.op("Mul", products, scales), bias)

    def finish_layer(self, layer: str, states: str, attended: str) -> str:
        """What follows a layer's attention: its projection and the MLP, each added to the states."""
        states = self.op("Add", states, self.linear(f"{layer}.self_attn.out_proj", attended))
        return self.op("Add", states, self.mlp(f"{layer}.mlp", self.norm(f"{layer}.layer_norm2", states)))

    def mlp(self, name: str, states: str) -> str:
        wide = self.op("Gelu", self.linear(f"{name}.fc1", states), approximate="tanh")
        return self.linear(f"{name}.fc2", wide)

    def unit(self, states: str) -> str:
        return self.op("Div", states, self.op("ReduceL2", states, [1]))

    def serialise(self, inputs: Mapping[str, type], outputs: Sequence[str]) -> bytes:
        """The model's file. `inputs` gives the NumPy type of each."""
        types = {name: helper.np_dtype_to_tensor_dtype(np.dtype(kind)) for name, kind in inputs.items()}
        graph = helper.make_graph(
            self._nodes,
            "tower",
            [helper.make_tensor_value_info(name, kind, None) for name, kind in types.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        )
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        model.graph.initializer.extend(self._constants)
        return model.SerializeToString()

    def _round(self, states: str) -> tuple[str, str]:
        """Bytes and their scales. Each token has its own, so no result depends on the rest of its batch."""
        if states not in self._rounded:
            largest = self.op("ReduceMax", self.op("Abs", states), [1])
            scales = self.op("Div", self.op("Max", largest, np.float32(1e-12)), np.float32(_INPUT_LIMIT))
            scaled = self.op("Mul", states, self.op("Reciprocal", scales))
            rounded = self.op("QuantizeLinear", scaled, np.float32(1), np.uint8(_INPUT_LIMIT + 1))
            self._rounded[states] = rounded, scales
        return self._rounded[states]

    def _constant(self, value: ArrayLike) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
