"""The denoiser's matrix products in 8-bit integers, for onnxruntime.

Every scale is fixed here, so a window's result does not depend on its batch. The graph still takes
the float parameters, and onnxruntime rounds them once as it loads.
"""

import copy
from collections.abc import Callable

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
_UNCHANGED = torch.ones(1)


class _Inputs:
    """The range and the mean of each of a layer's input channels."""

    def __init__(self) -> None:
        self.low = self.high = self._sum = torch.zeros(1)
        self._count = 0

    @property
    def mean(self) -> Tensor:
        return self._sum / self._count

    def note(self, layer: nn.Module, inputs: tuple[Tensor]) -> None:
        rows = inputs[0].flatten(0, -2)
        low, high = rows.aminmax(dim=0)
        self.low, self.high = self.low.minimum(low), self.high.maximum(high)
        self._sum, self._count = self._sum + rows.sum(dim=0), self._count + len(rows)


class _IntegerLinear(nn.Module):
    """Stands in for a `Linear` while it is exported, and keeps its parameters' names."""

    def __init__(self, layer: nn.Linear, seen: _Inputs, given: Tensor, gain: Tensor) -> None:
        """Its input channels come multiplied by `given`; it multiplies its output by `gain`."""
        super().__init__()
        self.weight, self.bias, self.given, self.gain = layer.weight, layer.bias, given, gain
        low = HEADROOM * min(float((seen.low * given).min()), 0)
        high = HEADROOM * max(float((seen.high * given).max()), 1e-3)
        self.step = (high - low) / 255
        self.zero = round(-low / self.step)
        # What rounding takes from the mean output is put back: a stream would add it up.
        weight, unit = (each.detach() for each in self._weight_and_unit())
        lost = weight - (weight / unit[:, None]).round() * unit[:, None]
        self.correction = lost @ (seen.mean * given)

    def _weight_and_unit(self) -> tuple[Tensor, Tensor]:
        weight = self.weight if self.given is _UNCHANGED else self.weight / self.given
        return weight, weight.abs().amax(dim=1) / LARGEST_WEIGHT + 1e-12

    def forward(self, values: Tensor) -> Tensor:
        weight, unit = self._weight_and_unit()
        whole = _rounded(weight, unit, torch.zeros(len(weight), dtype=torch.int8)).T
        step, zero = torch.tensor(self.step), torch.tensor(self.zero, dtype=torch.uint8)
        bias = self.gain * (self.correction if self.bias is None else self.bias + self.correction)
        return torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (_rounded(values, step, zero), whole, step, unit * self.gain, zero, None, bias),
            dtype=values.dtype,
            shape=(*values.shape[:-1], len(weight)),
            version=1,
        )


def _rounded(values: Tensor, step: Tensor, zero: Tensor) -> Tensor:
    """With one step and zero for all, or one for each row."""
    return torch.onnx.ops.symbolic(
        "QuantizeLinear", (values, step, zero), {"axis": 0}, dtype=zero.dtype, shape=values.shape
    )


def quantised(denoiser: Denoiser, exercise: Callable[[Denoiser], object]) -> Denoiser:
    """A copy that is only good for export. `exercise` runs a denoiser as it will be used."""
    denoiser = copy.deepcopy(denoiser)
    # A head's rounding would go straight into the pose, as a tremor, and an embedding's
    # would hide slow movement in a stream's past.
    layers = {
        layer: name
        for name, layer in denoiser.named_modules()
        if isinstance(layer, nn.Linear) and layer.weight.numel() >= SMALLEST_LAYER
        if not name.endswith(("head", "embed"))
    }
    ranges = {layer: _Inputs() for layer in layers}
    for layer, seen in ranges.items():
        layer.register_forward_pre_hook(seen.note)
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

    for layer, name in layers.items():
        scales = given.get(layer, _UNCHANGED), gains.get(layer, _UNCHANGED)
        denoiser.set_submodule(name, _IntegerLinear(layer, ranges[layer], *scales))
    return denoiser
