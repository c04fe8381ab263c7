"""The studio behind the figure: a ruled floor that fades into the distance, and a soft shadow."""

from functools import lru_cache

import av
import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats, smoothstep
from gesticulate.formats.video.camera import STAND, Camera
from gesticulate.formats.video.raster import Indices, rasterise

BACKDROP, SHADE = np.array([246, 243, 238, 255]), np.array([58, 60, 74, 255])
TILE = 0.5
"""Metres between the floor's lines, against which steps and slides show."""
SHADOW_SLANT = np.array([[0.3], [-1], [-0.4]], np.float32)
"""Where a point's shadow lies, for each metre of its height."""
SHADOW_PIXEL = 4
"""The shadow is soft, so it is drawn this many times smaller."""

_TINTS = np.linspace(BACKDROP, SHADE, 256).round().astype(np.uint8).view(np.uint32).ravel()


def studio(camera: Camera, vertices: Floats, faces: Indices) -> NDArray[np.uint8]:
    """An RGBA picture of the floor with the shadow of a mesh on it."""
    darkness, empty = _empty_studio(camera)
    picture = empty.copy()
    region, shadow = _shadow(camera, vertices, faces)
    picture[region] = _TINTS.take(darkness[region] + shadow)
    return picture.view(np.uint8).reshape(camera.height, camera.width, 4)


@lru_cache(maxsize=1)
def _empty_studio(camera: Camera) -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    x, z = camera.floor()
    away = (camera.position[2] - z) * STAND[1] / camera.position[1]
    nearby = 1 - smoothstep(away, 3.5, 9)
    ruled = slice(np.count_nonzero(nearby == 0), None)
    lines = np.maximum(
        _lines(x[ruled], x[ruled, 1:2] - x[ruled, :1]), _lines(z, np.gradient(z, axis=0))[ruled]
    )
    darkness: NDArray[np.uint8] = np.empty(x.shape, np.uint8)
    darkness[:] = 26 * (1 - smoothstep(np.log(away), 1.2, 3.2))
    darkness[ruled] += (lines * (24 * nearby[ruled])).astype(np.uint8)
    return darkness, _TINTS.take(darkness)


def _lines(position: Floats, pixel: Floats) -> Floats:
    """1 on a line of the grid, falling to 0 a little over one pixel away."""
    tiles = position / TILE
    return (1 - np.abs(tiles - np.rint(tiles)) * (TILE / 1.3 / (pixel + 1e-6))).clip(0, 1)


def _shadow(
    camera: Camera, vertices: Floats, faces: Indices
) -> tuple[tuple[slice, slice], NDArray[np.uint8]]:
    """A region of the picture, and how much the shadow darkens it."""
    height = vertices[1].clip(0)
    x, y, _ = camera.project(vertices + SHADOW_SLANT * vertices[1])
    margin = 5 * SHADOW_PIXEL
    left, right = np.clip([x.min() - margin, x.max() + margin], 0, camera.width).astype(int)
    top, bottom = np.clip([y.min() - margin, y.max() + margin], 0, camera.height).astype(int)
    left, top = left - left % SHADOW_PIXEL, top - top % SHADOW_PIXEL  # or its edge would crawl
    rows, columns = (bottom - top) // SHADOW_PIXEL, (right - left) // SHADOW_PIXEL
    region = np.s_[top : top + rows * SHADOW_PIXEL, left : left + columns * SHADOW_PIXEL]
    if not rows or not columns:
        return region, np.zeros((rows * SHADOW_PIXEL, columns * SHADOW_PIXEL), np.uint8)

    # What is nearest the floor casts the darkest shadow, so darkness serves as the depth too,
    # and the faces to draw are those turned from the light.
    darkness = 256 * (14 + 50 * np.exp(-height / 0.8) + 110 * np.exp(-height / 0.06))
    x, y = (x - left) / SHADOW_PIXEL - 0.25, (y - top) / SHADOW_PIXEL - 0.5
    points = np.stack([x, y, darkness, np.zeros_like(x)])
    shadow: Floats = (rasterise(points, faces[::-1], rows, columns) >> 24).astype(np.float32)
    for axis in (0, 1, 1):
        shadow = (np.roll(shadow, 1, axis) + shadow + np.roll(shadow, -1, axis)) / 3
    small = av.VideoFrame.from_ndarray(shadow.astype(np.uint8), format="gray")
    large = small.reformat(columns * SHADOW_PIXEL, rows * SHADOW_PIXEL)
    return region, np.asarray(large.to_ndarray(), np.uint8)
