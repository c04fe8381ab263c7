"""Smooth closed surfaces, made by sweeping an ellipse through a few cross-sections."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gesticulate.arrays import Floats, cross

X, Y, Z = np.eye(3)
RING_SPACING = 0.04
"""The most that lies between rings, in metres, where the outline runs straight."""


@dataclass(frozen=True, eq=False)
class Surface:
    vertices: Floats
    faces: NDArray[np.integer[Any]]
    """Counter-clockwise from outside."""

    @property
    def normals(self) -> Floats:
        a, b, c = np.unstack(self.vertices[self.faces], axis=1)
        # Not weighted by area, or the rim of a thin solid would lean to its larger side.
        ways, count = np.repeat(_unit(cross(b - a, c - a)).T, 3, axis=1), len(self.vertices)
        return _unit(np.column_stack([np.bincount(self.faces.ravel(), x, count) for x in ways]))


def loft(sections: ArrayLike, axis: Floats, across: Floats, sides: int) -> Surface:
    """A solid through `sections`, rows of (x, y, z, radius across, other radius).

    The sections are at right angles to `axis` and follow each other along it. They guide the
    outline as a spline's control points do, so corners and both ends come out rounded.
    """
    guide = np.asarray(sections, float)
    closed = (1, 1, 1, 0, 0)
    outline = _resample(
        _round_off(np.vstack([guide[0] * closed, guide, guide[-1] * closed])), sides
    )
    centres, widths, depths = outline[1:-1, None, :3], outline[1:-1, 3:4], outline[1:-1, 4:]

    deep = _unit(cross(axis, across))
    wide = _unit(cross(deep, axis))
    angles = np.arange(sides) * 2 * np.pi / sides
    rings = (widths * np.cos(angles))[..., None] * wide + (depths * np.sin(angles))[
        ..., None
    ] * deep
    poles = np.repeat(outline[[0, -1], None, :3], sides, axis=1)
    return tube(np.concatenate([poles[:1], centres + rings, poles[1:]]))


def tube(rings: Floats) -> Surface:
    """The closed surface through `rings`, (rings, sides, 3). The first and last become points."""
    count, sides, _ = rings.shape
    vertices = np.vstack([rings[0].mean(0), rings[1:-1].reshape(-1, 3), rings[-1].mean(0)])

    # Each pole stands for a whole ring, whose empty triangles are then dropped.
    grid = np.clip(np.arange(count * sides) - sides + 1, 0, len(vertices) - 1)
    here = grid.reshape(-1, sides)
    beside = np.roll(here, -1, axis=1)
    lower = np.stack([here[1:-1], beside[1:-1], beside[2:]], axis=-1)
    upper = np.stack([here[:-2], beside[1:-1], here[1:-1]], axis=-1)
    return Surface(vertices, np.vstack([lower, upper]).reshape(-1, 3))


def spindle(start: Floats, end: Floats, profile: ArrayLike, across: Floats, sides: int) -> Surface:
    """A straight loft; `profile` has rows of (fraction of the way, radius across, other radius)."""
    rows = np.asarray(profile, float)
    sections = np.hstack([start + rows[:, :1] * (end - start), rows[:, 1:]])
    return loft(sections, end - start, across, sides)


def ellipsoid(centre: ArrayLike, radii: ArrayLike, sides: int) -> Surface:
    latitudes = np.radians([-67.5, -22.5, 22.5, 67.5])
    y, radius = np.sin(latitudes) / np.sin(latitudes[-1]), np.cos(latitudes) / 0.89
    sections = np.column_stack([0 * y, y, 0 * y, radius, radius])
    # At a size below RING_SPACING, so that only its curvature decides where the rings go.
    ball = loft(sections * RING_SPACING / 2, Y, X, sides)
    return Surface(ball.vertices * 2 / RING_SPACING * np.asarray(radii) + centre, ball.faces)


def _round_off(points: Floats) -> Floats:
    """Chaikin's corner cutting, which tends to a quadratic B-spline."""
    for _ in range(4):
        cuts = np.stack([3 * points[:-1] + points[1:], points[:-1] + 3 * points[1:]], axis=1) / 4
        points = np.concatenate([points[:1], cuts.reshape(-1, points.shape[1]), points[-1:]])
    return points


def _resample(outline: Floats, sides: int) -> Floats:
    """Put rings close together where the outline bends, and few where it does not."""
    steps = np.diff(outline, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    headings = steps / lengths[:, None]
    bends = np.linalg.norm(np.diff(headings, axis=0, prepend=headings[:1]), axis=1)
    need = np.cumulative_sum(
        lengths / RING_SPACING + bends * sides**0.5 / 2.7, include_initial=True
    )
    stops = np.linspace(0, need[-1], int(need[-1]) + 2)
    return np.column_stack([np.interp(stops, need, column) for column in outline.T])


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
