"""A depth-buffered scan-line rasteriser in a fixed number of array operations.

Each sample is one 32-bit integer with its nearness in the upper half and a tone, an index into a
palette, in the lower. One multiplication interpolates both, and `maximum` is the depth test.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats

type Indices = NDArray[np.integer[Any]]

HALF = 1 << 16
"""Nearness and tone are both less than this."""


def rasterise(points: Floats, faces: Indices, height: int, width: int) -> NDArray[np.uint32]:
    """The nearest sample at each whole (y, x), or 0 where there is none.

    `points` is (4, vertices): x, y (downwards), nearness (at least 1) and tone. `faces` is
    (3, faces); those that are clockwise to the viewer face away, and are skipped. Odd rows are
    sampled half a step to the right, which doubles the steps along upright edges.
    """
    (ax, bx, cx), (ay, by, cy) = points[0].take(faces), points[1].take(faces)
    facing = (bx - ax) * (cy - ay) < (cx - ax) * (by - ay)
    a, b, c = faces.compress(facing, axis=1)
    y = points[1]
    a, b = _upper_first(y, a, b)
    b, c = _upper_first(y, b, c)
    a, b = _upper_first(y, a, b)

    # The middle corner cuts a triangle in two halves, each between a short edge and the long one.
    tops, bottoms = np.concat([a, b]), np.concat([b, c])
    first_row = np.ceil(y).clip(0, height).astype(np.intp)
    heights = first_row[bottoms] - first_row[tops]
    rows = _count_from(first_row[tops], heights)
    level = rows.astype(np.float32)
    short = _along(points, tops, bottoms, heights, level)
    long = _along(points, np.concat([a, a]), np.concat([c, c]), heights, level)
    return _fill(rows, short, long, height, width)


def _fill(rows: Indices, one: Floats, other: Floats, height: int, width: int) -> NDArray[np.uint32]:
    """Draw a span on each of `rows` between two ends, each (3, spans): x, nearness and tone."""
    stagger = (rows & 1).astype(np.float32) / 2
    left = np.ceil(np.minimum(one[0], other[0]) - stagger).clip(0, width)
    right = np.ceil(np.maximum(one[0], other[0]) - stagger).clip(0, width)
    run = other[0] - one[0]
    slope = (other[1:] - one[1:]) / np.copysign(np.maximum(np.abs(run), 1e-3), run)
    first = one[1:] + slope * (left + stagger - one[0])

    lengths = (right - left).astype(np.intp)
    starts = rows * width + left.astype(np.intp)
    where = _count_from(starts, lengths)
    step = _pack(slope)
    values = step.repeat(lengths)
    values *= where.astype(np.uint32)  # wraps around, and the next line wraps back
    values += (_pack(first) - step * starts.astype(np.uint32)).repeat(lengths)
    samples = np.zeros(height * width, np.uint32)
    np.maximum.at(samples, where, values)
    return samples.reshape(height, width)


def _upper_first(y: Floats, a: Indices, b: Indices) -> tuple[Indices, Indices]:
    ordered = y[a] <= y[b]
    return np.where(ordered, a, b), np.where(ordered, b, a)


def _along(points: Floats, top: Indices, bottom: Indices, heights: Indices, y: Floats) -> Floats:
    """x, nearness and tone where each edge crosses its `heights` rows of `y`.

    Two triangles get the very same numbers for the edge that they share, so no crack opens.
    """
    start = points.take(top, axis=1)
    change = points.take(bottom, axis=1) - start
    slope = change[[0, 2, 3]] / np.maximum(change[1], 1e-6)
    crossings = slope.repeat(heights, axis=1)
    crossings *= y - start[1].repeat(heights)
    crossings += start[[0, 2, 3]].repeat(heights, axis=1)
    return crossings


def _count_from(starts: Indices, counts: Indices) -> Indices:
    """The ranges `start, ..., start + count - 1`, one after another."""
    numbers = (starts + counts - counts.cumsum()).repeat(counts)
    numbers += np.arange(len(numbers))
    return numbers


def _pack(pair: Floats) -> NDArray[np.uint32]:
    nearness, tone = pair.clip(-HALF, HALF).astype(np.int32)
    return (nearness * HALF + tone).view(np.uint32)
