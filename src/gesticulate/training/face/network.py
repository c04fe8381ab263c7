"""The phone network: causal convolutions from spectra to the sounds of several frames."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gesticulate.audio.phones import BINS, DELAYS, PER_FRAME, SOUNDS
from gesticulate.audio.prosody import RATE
from gesticulate.body.smplx import FPS
from gesticulate.training.face.recordings import SOUND_OF

BANDS, FILTERS, WIDTH = 40, 24, 96
DILATIONS = 1, 1, 1, 2, 2, 4
_MEMORY_FRAMES = 3 * FPS
_RANGE = 1e-7  # power 70 dB below the voice is taken for silence


def mel_filters(hertz: Tensor) -> Tensor:
    """(..., bins, `BANDS`), for bins at these frequencies."""
    low, high = (math.log1p(edge / 700) for edge in (50, 7600))
    places = (torch.log1p(hertz / 700) - low) / (high - low) * (BANDS + 1) - 1
    return (1 - (places[..., None] - torch.arange(BANDS, device=hertz.device)).abs()).clamp(min=0)


def bin_hertz() -> Tensor:
    return torch.linspace(0, RATE / 2, BINS)


def levelled(power: Tensor, sums: Tensor) -> tuple[Tensor, Tensor]:
    """Log power against the voice's recent level, with its recent mean spectrum as a last row.

    (batch, frames, `PER_FRAME`, `BANDS`) gives (batch, `PER_FRAME` + 1, frames, `BANDS`). `sums`
    (batch, 1, `BANDS` + 1) carries the past. Give it a few hundred frames at most.
    """
    mean = power.mean(2).double().clamp(min=1e-14)  # so that it matters little where blocks are cut
    weight = mean.mean(2, keepdim=True) ** 0.4  # loud frames count, so a pause changes little
    values = weight * torch.cat([torch.ones_like(weight), mean**0.125], 2)
    growth = torch.exp(torch.ones_like(weight).cumsum(1) / _MEMORY_FRAMES)
    sums = (sums + (growth * values).cumsum(1)) / growth
    spectrum = (sums[..., 1:] / sums[..., :1]).float()
    level = spectrum.mean(2, keepdim=True)
    relative = torch.log(power / (level**8)[..., None] + _RANGE)
    rows = torch.cat([relative, 8 * torch.log(spectrum / level)[:, :, None]], 2)
    return rows.transpose(1, 2) / 4, sums[:, -1:]


class CausalBlock(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.reach = 2 * dilation
        self.layers = nn.Sequential(
            nn.Conv1d(WIDTH, WIDTH, 3, dilation=dilation, bias=False),
            nn.BatchNorm1d(WIDTH),
            nn.ReLU(),
            nn.Conv1d(WIDTH, WIDTH, 1),
        )

    def forward(self, present: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        joined = torch.cat([past, present], 2)
        return present + self.layers(joined), joined[..., -self.reach :]


class PhoneNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.across_bands = nn.Sequential(
            *_normed(nn.Conv2d(PER_FRAME + 1, FILTERS, (1, 5), (1, 2), (0, 2), bias=False)),
            *_normed(nn.Conv2d(FILTERS, FILTERS, (1, 3), (1, 2), (0, 1), bias=False)),
        )
        self.entry = nn.Conv1d(FILTERS * BANDS // 4, WIDTH, 1)
        self.blocks = nn.ModuleList(map(CausalBlock, DILATIONS))
        self.exit = nn.Sequential(
            nn.Conv1d(WIDTH, 2 * WIDTH, 1, bias=False), nn.BatchNorm1d(2 * WIDTH), nn.ReLU()
        )
        self.sounds = nn.Conv1d(2 * WIDTH, len(DELAYS) * len(SOUNDS), 1)
        self.phones = nn.Conv1d(2 * WIDTH, len(SOUND_OF), 1)
        """A harder task, which only training sets."""

    def start(self, batch: int) -> list[Tensor]:
        """The state before any sound."""
        zeros = self.entry.weight.new_zeros
        pasts = [zeros(batch, WIDTH, 2 * dilation) for dilation in DILATIONS]
        return [zeros(batch, 1, BANDS + 1).double(), *pasts]

    def forward(self, power: Tensor, state: Sequence[Tensor]) -> tuple[Tensor, list[Tensor]]:
        """Features (batch, channels, frames) for the two heads, and the state to go on from."""
        rows, sums = levelled(power, state[0])
        hidden = self.entry(self.across_bands(rows).transpose(2, 3).flatten(1, 2))
        after = [sums]
        for block, past in zip(self.blocks, state[1:], strict=True):
            hidden, past = block(hidden, past)
            after.append(past)
        return self.exit(hidden), after


def _normed(convolution: nn.Conv2d) -> list[nn.Module]:
    return [convolution, nn.BatchNorm2d(convolution.out_channels), nn.ReLU()]
