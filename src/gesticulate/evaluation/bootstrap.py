"""A metric's value over a set of clips, with its 95% interval by a block bootstrap.

Neighbouring frames are alike, so blocks of a few seconds are drawn, not frames. The blocks of one
clip are alike too, so where there are enough clips, whole clips are drawn.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats
from gesticulate.evaluation.likeness import Moments, frechet

RESAMPLES, BLOCK_SECONDS = 500, 5
MIN_BLOCKS, MIN_CLIPS = 5, 10
"""An interval needs `MIN_BLOCKS` blocks. From `MIN_CLIPS` clips on, each clip is a block."""


class Series(NamedTuple):
    """One clip's samples of a metric, in order of time."""

    values: Floats
    seconds: float


class Estimate(NamedTuple):
    value: float
    low: float | None
    high: float | None


def mean(clips: Sequence[Series]) -> Estimate:
    blocks = _blocks(clips)
    totals = np.array([(block.sum(dtype=np.float64), len(block)) for block in blocks])
    sums, counts = (_draws(len(blocks)) @ totals).T
    return _estimate(sums / counts)


def median(clips: Sequence[Series]) -> Estimate:
    blocks = _blocks(clips)
    values, lengths = np.concat(blocks), [len(block) for block in blocks]
    return _estimate(
        np.array([np.median(values.repeat(row.repeat(lengths))) for row in _draws(len(blocks))])
    )


def distance(ours: Sequence[Series], theirs: Sequence[Series]) -> Estimate:
    """The Fréchet distance between two sets of rows of features. Both are resampled."""
    sides = [np.stack([Moments.of(b).products for b in _blocks(side)]) for side in (ours, theirs)]
    draws = [_draws(len(products), seed) for seed, products in enumerate(sides)]
    rounds = min(map(len, draws))
    drawn = (Moments(np.tensordot(d[:rounds], p, 1)) for d, p in zip(draws, sides, strict=True))
    value, low, high = _estimate(frechet(*drawn))
    return Estimate(value, low and max(low, 0.0), high)


def _blocks(clips: Sequence[Series]) -> list[Floats]:
    if len(clips) >= MIN_CLIPS:
        return [clip.values for clip in clips]
    return [
        block
        for values, seconds in clips
        for block in np.array_split(values, np.clip(round(seconds / BLOCK_SECONDS), 1, len(values)))
    ]


def _draws(blocks: int, seed: int = 0) -> NDArray[np.int64]:
    """How often each block is taken: once each in the first row, and at random in any others."""
    rounds = RESAMPLES if blocks >= MIN_BLOCKS else 0
    drawn = np.random.default_rng(seed).multinomial(blocks, np.full(blocks, 1 / blocks), rounds)
    return np.vstack([np.ones(blocks, np.int64), drawn])


def _estimate(values: Floats) -> Estimate:
    value = float(values[0])
    if len(values) == 1:
        return Estimate(value, None, None)
    # Repeated blocks inflate a Fréchet distance, so only the resamples' spread is used.
    low, middle, high = np.quantile(values[1:], [0.025, 0.5, 0.975]).tolist()
    return Estimate(value, value - (middle - low), value + (high - middle))
