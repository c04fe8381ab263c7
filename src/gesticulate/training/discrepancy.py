"""How unlike two batches of windows are, as wholes. Arguments are (windows, frames, measures).

No gap counts what is mere chance in a batch, so each may dip below zero. A network could lessen
such chance by never staying long in a pose.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

KERNEL_WIDTHS = (0.08, 0.25)
"""In shares of the mean squared distance between two real frames."""


def rank_gap(sampled: Tensor, real: Tensor, least: float) -> Tensor:
    """Each measure's squared Wasserstein distance, over its real variance and `least` squared."""
    gaps = _squared_gap(lambda half: half.flatten(0, 1).T.contiguous().sort().values, sampled, real)
    return (gaps.mean(dim=1) / (real.var(dim=(0, 1)) + least**2)).mean()


def mean_gap(sampled: Tensor, real: Tensor) -> Tensor:
    """The squared difference of each measure's mean."""
    return _squared_gap(partial(torch.mean, dim=(0, 1)), sampled, real).mean()


def overshoot(sampled: Tensor, real: Tensor, least: float) -> Tensor:
    """How far each window's peak is beyond every real one. The gaps take a rare one for chance."""
    peaks, usual = sampled.amax(dim=(1, 2)), real.amax().clamp(min=least)
    return (peaks / usual - 1).relu().mean()


def kernel_gap(sampled: Tensor, real: Tensor) -> Tensor:
    """Maximum mean discrepancy (Gretton et al. 2012), in shares of how alike real frames are."""
    window = torch.arange(len(real), device=real.device).repeat_interleave(real.shape[1])
    apart = window[:, None] != window
    unit = (2 * real.var(dim=(0, 1)).sum() + 0.02 * real.shape[-1]).sqrt()
    sampled, real = sampled.flatten(0, 1) / unit, real.flatten(0, 1) / unit

    def likeness(one: Tensor, other: Tensor) -> Tensor:
        squared = one.square().sum(1)[:, None] + other.square().sum(1) - 2 * one @ other.T
        return torch.stack([(torch.exp(-squared / w) * apart).mean() for w in KERNEL_WIDTHS])

    usual = likeness(real, real)
    gap = likeness(sampled, sampled) - 2 * likeness(sampled, real) + usual
    return (gap / (usual + 1e-3)).mean()


def _squared_gap(summary: Callable[[Tensor], Tensor], sampled: Tensor, real: Tensor) -> Tensor:
    """The product of the gaps in two halves of the batch, whose chances cancel."""
    size = len(real) // 2
    first, second = (
        summary(sampled[half : half + size]) - summary(real[half : half + size])
        for half in (0, size)
    )
    return first * second
