"""Several frames to a token, and back. A body barely moves above 7.5 Hz, so two lose nothing."""

import torch
from torch import Tensor


def stacked(frames: Tensor, size: int) -> Tensor:
    """Tokens that keep every frame's features, side by side."""
    return frames.reshape(frames.shape[0], -1, size * frames.shape[2])


def pooled(frames: Tensor, size: int) -> Tensor:
    """Tokens that merge their frames, keeping the variance of independent noise."""
    if size == 1:
        return frames
    first, *others = (frames[:, start::size] for start in range(size))
    return sum(others, first) * size**-0.5


def spline(tokens: Tensor, size: int) -> Tensor:
    """Frames on the quadratic B-spline that has the tokens as control points."""
    if size == 1:
        return tokens
    count, device = tokens.shape[1], tokens.device
    frames = (torch.arange(size * count, device=device) + 0.5) / size
    distance = (frames[:, None] - torch.arange(count, device=device) - 0.5).abs()
    basis = (1.5 - distance).relu().square() - 3 * (0.5 - distance).relu().square()
    return (basis / basis.sum(dim=1, keepdim=True)) @ tokens
