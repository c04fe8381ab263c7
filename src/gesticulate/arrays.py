"""Array types and the few array operations that several stages share."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

type Array = Any
"""A numpy array or a torch tensor: code that takes one keeps to the array API standard."""

type Floats = NDArray[np.floating[Any]]


def namespace(array: Array) -> Any:
    """The array API functions for `array`."""
    if isinstance(array, np.ndarray | np.generic):
        return np  # conforms as it is, and its wrapper is slow to import
    from array_api_compat import array_namespace

    return array_namespace(array)


def unstacked(array: Array, axis: int = -1) -> list[Array]:
    """As `unstack` along a negative axis. numpy's own takes longer than a stream's arithmetic."""
    if not isinstance(array, np.ndarray):
        return list(namespace(array).unstack(array, axis=axis))
    after = (slice(None),) * (-1 - axis)
    places: Iterator[Any] = ((..., index, *after) for index in range(array.shape[axis]))
    return [array[place] for place in places]


def stacked(parts: Sequence[Array]) -> Array:
    """As `stack` along a new last axis, and quicker in the same way."""
    if not isinstance(first := parts[0], np.ndarray):
        return namespace(first).stack(parts, axis=-1)
    whole = np.empty((*first.shape, len(parts)), np.result_type(*parts))
    for index, part in enumerate(parts):
        whole[..., index] = part
    return whole


def cross(first: Floats, second: Floats) -> Floats:
    """As `np.cross`, and quicker in the same way."""
    (a, b, c), (d, e, f) = unstacked(first), unstacked(second)
    return stacked([b * f - c * e, c * d - a * f, a * e - b * d])


def spans(length: int, size: int) -> Iterator[slice]:
    """Cut `range(length)` into slices of at most `size`, to keep temporary arrays small."""
    return (slice(start, min(start + size, length)) for start in range(0, length, size))


def leaky_sum(keep: Floats, gain: Floats, before: Floats) -> Floats:
    """Solve `y[t] = keep[t] * y[t - 1] + gain[t]` along the first axis, from `y[-1] = before`.

    `keep` has a row for each of `gain`'s, and broadcasts to it. This is a parallel scan:
    log2(frames) array operations instead of a loop over frames.
    """
    total = np.array(gain, np.float64)
    total[0] += keep[0] * before
    reach, keep = 1, keep[1:]
    while reach < len(total):
        total[reach:] += keep * total[:-reach]
        reach, keep = 2 * reach, keep[reach:] * keep[:-reach]
    return total


def clamped(values: Floats, low: float, high: float) -> Floats:
    """As `np.clip`, whose checks take several times as long as a live stream's few values do."""
    return np.minimum(np.maximum(values, low), high)


def smoothstep(values: Floats, low: float, high: float) -> Floats:
    """0 up to `low`, 1 from `high`, and a curve without corners between."""
    ramp = clamped((values - low) / (high - low), 0, 1)
    return ramp * ramp * (3 - 2 * ramp)


def blurred(
    series: Floats, sigma: float, sigmas: float = 3, edge: Literal["edge", "symmetric"] = "edge"
) -> Floats:
    """Gaussian smoothing along the first axis, out to so many `sigmas`. `edge` is `np.pad`'s."""
    reach = int(sigmas * sigma) + 1
    bell = _bell(np.arange(-reach, reach + 1), sigma)
    bell /= bell.sum()
    return np.apply_along_axis(
        lambda values: np.convolve(np.pad(values, reach, edge), bell, "valid"), 0, series
    ).astype(series.dtype)


@lru_cache(maxsize=32)
def blur_matrix(frames: int, sigma: float) -> Floats:
    """Gaussian smoothing within a short window, as a matrix. Callers share it."""
    weights = _bell(np.subtract.outer(range(frames), range(frames)), sigma)
    weights[weights < 1e-6] = 0  # numbers too small for float32 are very slow to multiply
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _bell(offsets: NDArray[np.int64], sigma: float) -> Floats:
    return np.exp(-0.5 * (offsets / max(sigma, 1e-3)) ** 2)


def cubic(frames: Floats, times: Floats) -> Floats:
    """Interpolate (frames, channels) at fractional frames with a Catmull-Rom spline."""
    whole = np.floor(times).astype(int)
    u = (times - whole).astype(np.float32)
    weights = [
        u * ((2 - u) * u - 1),
        u * u * (3 * u - 5) + 2,
        u * ((4 - 3 * u) * u + 1),
        u * u * (u - 1),
    ]
    neighbours = frames[np.clip(whole + np.arange(-1, 3)[:, None], 0, len(frames) - 1)]
    return np.einsum("kt,ktc->tc", np.stack(weights) / 2, neighbours)
