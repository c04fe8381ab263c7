"""The denoiser's matrix products in 8-bit integers, for onnxruntime.

Every scale is fixed here, so a window's result does not depend on its batch. The graph still takes
the float parameters, and onnxruntime rounds them once as it loads.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from gesticulate.nets.convolution import Block
from gesticulate.nets.denoiser import Denoiser

LARGEST_WEIGHT = 64
"""An x86 processor without VNNI adds pairs of products in 16 bits, and 2 x 255 x 64 still fits."""
HEADROOM = 1.15
"""Of an input's range, for motion that is wider than any seen here."""
SMALLEST_LAYER = 10_000
"""Weights. Below this, rounding the input costs as much as the product saves."""


@dataclass
class _Range:
    """Of each of a layer's input channels."""

    low: Tensor
    high: Tensor

    def widen(self, layer: nn.Module, inputs: tuple[Tensor]) -> None:
        low, high = inputs[0].flatten(0, -2).aminmax(dim=0)
        self.low, self.high = self.low.minimum(low), self.high.maximum(high)


class _IntegerLinear(nn.Module):
    """Stands in for a `Linear` while it is exported, and keeps its parameters' names."""

    def __init__(self, layer: nn.Linear, seen: _Range, given: Tensor, gain: Tensor) -> None:
        """Its input channels come multiplied by `given`; it multiplies its output by `gain`."""
        super().__init__()
        self.weight, self.bias, self.given, self.gain = layer.weight, layer.bias, given, gain
        low = HEADROOM * min(float((seen.low * given).min()), 0)
        high = HEADROOM * max(float((seen.high * given).max()), 1e-3)
        self.step = (high - low) / 255
        self.zero = round(-low / self.step)

    def forward(self, values: Tensor) -> Tensor:
        weight = self.weight / self.given
        unit = weight.abs().amax(dim=1) / LARGEST_WEIGHT + 1e-12
        whole = (weight.T / unit).round().to(torch.int8)
        step, zero = torch.tensor(self.step), torch.tensor(self.zero, dtype=torch.uint8)
        bias = None if self.bias is None else self.bias * self.gain
        rounded = torch.onnx.ops.symbolic(
            "QuantizeLinear", (values, step, zero), dtype=torch.uint8, shape=values.shape
        )
        return torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (rounded, whole, step, unit * self.gain, zero, None, bias),
            dtype=values.dtype,
            shape=(*values.shape[:-1], len(weight)),
            version=1,
        )


def quantised(denoiser: Denoiser, exercise: Callable[[Denoiser], object]) -> Denoiser:
    """A copy that is only good for export. `exercise` runs a denoiser as it will be used."""
    denoiser = copy.deepcopy(denoiser)
    # A head's rounding would go straight into the pose, as a tremor.
    layers = {
        layer: name
        for name, layer in denoiser.named_modules()
        if isinstance(layer, nn.Linear) and layer.weight.numel() >= SMALLEST_LAYER
        if not name.endswith("head")
    }
    ranges = {layer: _Range(torch.zeros(1), torch.zeros(1)) for layer in layers}
    for layer, seen in ranges.items():
        layer.register_forward_pre_hook(seen.widen)
    exercise(denoiser)

    # FiLM makes a few channels far wider than the rest, which would round the rest to nothing.
    # Half of that is moved into the next weights (Xiao et al. 2023), at no cost when it runs.
    given: dict[nn.Module, Tensor] = {}
    gains: dict[nn.Module, Tensor] = {}
    for block in denoiser.modules():
        if (
            isinstance(block, Block)
            and block.film
            and {*block.film.children(), block.expand} <= {*layers}
        ):
            seen = ranges[block.expand]
            evening = seen.high.maximum(-seen.low).clamp(min=1e-3).rsqrt()
            given[block.expand] = gains[block.film.scale] = gains[block.film.shift] = evening

    one = torch.ones(1)
    for layer, name in layers.items():
        integer = _IntegerLinear(layer, ranges[layer], given.get(layer, one), gains.get(layer, one))
        denoiser.set_submodule(name, integer)
    return denoiser
