"""Linear layers in 8-bit integers, which an x86 processor multiplies twice as fast or better."""

import torch
from torch import Tensor, nn
from transformers.activations import GELUTanh

_ZERO = 128
_INPUT_LIMIT = 127
_WEIGHT_LIMIT = 63  # AVX2 adds pairs of products in 16 bits, and larger weights would overflow them.
_PLAIN_FLOAT_OUTPUT: tuple[object, ...] = (None, 1.0, 0, torch.float32, "none", [], "")


class Int8Linear(nn.Module):  # type: ignore[misc]
    """Each token has a scale of its own, so that no result depends on the rest of its batch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        self.bias = linear.bias
        self.offsets = torch.full(weight.shape[1:], _ZERO + 0.5)  # A cast rounds down.
        self.scales = _scales(weight, _WEIGHT_LIMIT)[:, 0]
        self.zeros = torch.zeros(len(weight), dtype=torch.int64)
        rounded = (weight / self.scales[:, None]).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(rounded, None)

    def forward(self, inputs: Tensor) -> Tensor:
        scales = _scales(inputs, _INPUT_LIMIT)
        # The way through 16 bits is vectorised, and the direct cast is not.
        rounded = torch.addcmul(self.offsets, inputs, 1 / scales).to(torch.int16).to(torch.uint8).contiguous()
        operands = (rounded, 1.0, _ZERO, self.packed, self.scales, self.zeros)
        products = torch.ops.onednn.qlinear_pointwise(*operands, *_PLAIN_FLOAT_OUTPUT)
        return torch.addcmul(self.bias, products, scales, out=products)


def is_supported() -> bool:
    return torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def quantise(module: nn.Module) -> None:
    """Replace every linear layer inside `module`."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, Int8Linear(child))
        elif isinstance(child, GELUTanh):  # The true GELU is faster, and differs by less than the rounding.
            setattr(module, name, nn.GELU())
        else:
            quantise(child)


def _scales(rows: Tensor, limit: int) -> Tensor:
    largest = torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True))
    return largest.clamp_(min=1e-12) / limit
