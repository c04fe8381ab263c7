"""A temporal backbone of dilated depthwise convolutions, conditioned through FiLM.

It sees a few seconds either way and no absolute position. On little data that is a virtue: it has
to join movements up in new ways, and cannot learn whole takes by heart.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from gesticulate.settings import Network

DILATIONS = (1, 2, 4)
KERNEL = 5


class TemporalConvolution(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.convolve = nn.Conv2d(width, width, (KERNEL, 1), padding=(KERNEL // 2, 0), groups=width)

    def forward(self, tokens: Tensor) -> Tensor:
        # Rows of `dilation` tokens make this an undilated convolution with channels last, which
        # on a CPU trains ten times as fast as Conv1d does.
        batch, _, width = tokens.shape
        rows = tokens.reshape(batch, -1, self.dilation, width).permute(0, 3, 1, 2)
        return self.convolve(rows).permute(0, 2, 3, 1).reshape(batch, -1, width)


class Film(nn.Module):
    """Scales and shifts each token by its own condition: h (1 + gamma) + beta."""

    def __init__(self, width: int, condition_width: int) -> None:
        super().__init__()
        self.scale = nn.Linear(condition_width, width)
        self.shift = nn.Linear(condition_width, width, bias=False)
        nn.init.ones_(self.scale.bias)

    def forward(self, tokens: Tensor, condition: Tensor) -> Tensor:
        return torch.addcmul(self.shift(condition), tokens, self.scale(condition))


class Block(nn.Module):
    def __init__(self, width: int, layer: int, expansion: int, condition_width: int = 0) -> None:
        super().__init__()
        self.mix = TemporalConvolution(width, DILATIONS[layer % len(DILATIONS)])
        self.film = Film(width, condition_width) if condition_width else None
        self.expand = nn.Linear(width, expansion * width)
        self.project = nn.Linear(expansion * width, width, bias=False)

    def forward(self, tokens: Tensor, condition: Tensor | None = None) -> Tensor:
        hidden = normalised(self.mix(tokens))
        if self.film:
            hidden = self.film(hidden, condition)
        return tokens + self.project(F.silu(self.expand(hidden)))


class ConvolutionalBackbone(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, width: int, layers: int, settings: Network
    ) -> None:
        super().__init__()
        self.embed = nn.Linear(inputs, width)
        self.blocks = nn.ModuleList(
            Block(width, layer, settings.expansion, settings.condition_width)
            for layer in range(layers)
        )
        self.film = Film(width, settings.condition_width)
        self.head = nn.Linear(width, outputs)
        nn.init.zeros_(self.head.weight)

    def forward(self, tokens: Tensor, local: Tensor, overall: Tensor) -> Tensor:
        condition = F.silu(local + overall[:, None])
        tokens = self.embed(tokens)
        for block in self.blocks:
            tokens = block(tokens, condition)
        return self.head(self.film(normalised(tokens), condition))


def normalised(tokens: Tensor) -> Tensor:
    # Without a weight, the exported graph would build one at every pass.
    return F.layer_norm(tokens, tokens.shape[-1:], tokens.new_ones(tokens.shape[-1]))
