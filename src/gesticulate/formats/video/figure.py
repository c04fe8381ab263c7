"""The mannequin, posed, lit and drawn over a picture."""

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats
from gesticulate.body.mannequin import mannequin
from gesticulate.body.smplx import SMPLX
from gesticulate.formats.video.camera import Camera
from gesticulate.formats.video.raster import HALF, rasterise

KEY_LIGHT = np.array([-0.45, 0.66, 0.6], np.float32)
FILL_LIGHT = np.array([0.85, 0.15, -0.5], np.float32)
SHADES = HALF // 8
"""Tones for each of the mannequin's colours, from unlit to a highlight."""
BRIGHTEST = 1.6


class DrawnFigure:
    def __init__(self) -> None:
        mesh = mannequin()
        self.faces = np.ascontiguousarray(mesh.faces.T, np.intp)
        colors, material = np.unique(mesh.colors, axis=0, return_inverse=True)
        self._first_tone = (material.ravel() * SHADES).astype(np.float32)
        self._palette = _palette(colors)
        self._vertices, self._normals = mesh.vertices.T.copy(), mesh.normals.T.copy()
        self._morphs = mesh.morphs.mT.copy()

        # Most vertices are skinned just as many others are, so each distinct blend is made once.
        skin = np.hstack([mesh.joints, mesh.weights])
        blends, blend = np.unique(skin, axis=0, return_inverse=True)
        self._joints, self._weights = blends[:, :4].astype(np.intp), blends[:, 4:]
        self._blend = blend.ravel()

        self.reach = np.zeros(len(SMPLX))
        """How far the surface extends from each joint, counting each vertex to its nearest."""
        distances = np.linalg.norm(mesh.vertices[:, None] - SMPLX.rest, axis=-1)
        np.maximum.at(self.reach, distances.argmin(axis=1), distances.min(axis=1))

    def pose(
        self, rotations: Floats, positions: Floats, weights: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Vertices and normals, each (3, vertices), for the joints' world transforms and the
        weights of `MORPHS`."""
        rest = self._vertices.copy()
        if weights is not None:
            rest[:, : self._morphs.shape[2]] += np.tensordot(weights, self._morphs, 1)
        shifts = positions[..., None] - rotations @ SMPLX.rest[..., None]
        transforms = np.concat([rotations, shifts], axis=-1, dtype=np.float32)
        blended = np.einsum("bk,bkij->ijb", self._weights, transforms[self._joints])
        each = blended.take(self._blend, axis=-1)
        vertices = np.einsum("ijv,jv->iv", each[:, :3], rest) + each[:, 3]
        return vertices, np.einsum("ijv,jv->iv", each[:, :3], self._normals)

    def draw(
        self, picture: NDArray[np.uint8], camera: Camera, vertices: Floats, normals: Floats
    ) -> None:
        """Paint over an RGBA picture, with four samples a pixel."""
        x, y, distance = camera.project(vertices)
        left, right = np.clip([int(x.min()), int(x.max()) + 1], 0, camera.width).tolist()
        top, bottom = np.clip([int(y.min()), int(y.max()) + 1], 0, camera.height).tolist()
        nearness = (distance.max() - distance) / np.ptp(distance) * (0.9 * HALF) + 0.05 * HALF
        light = _light(vertices, normals, camera) / BRIGHTEST
        tone = self._first_tone + light.clip(0.01, 0.99) * SHADES
        points = np.stack([2 * (x - left) - 0.25, 2 * (y - top) - 0.5, nearness, tone])
        samples = rasterise(points, self.faces, 2 * (bottom - top), 2 * (right - left))

        # Seen as one 64-bit number, a pixel's two samples in a row are tested and fetched at once.
        pairs = samples.view(np.uint64)
        covered = np.flatnonzero((pairs[::2] | pairs[1::2]) != 0)
        rows = covered // (right - left)
        upper = covered + rows * (right - left)
        total = np.zeros(len(covered), np.uint64)
        for pair in (pairs.take(upper), pairs.take(upper + (right - left))):
            tones = pair.view(np.uint32) & (HALF - 1)
            total += self._palette.take(tones[::2])
            total += self._palette.take(tones[1::2])

        # Likewise, the four 16-bit sums of a pixel are weighted as one number.
        pixels = picture.view(np.uint32).reshape(-1)
        where = covered + rows * (camera.width - (right - left)) + (top * camera.width + left)
        behind = pixels.take(where).view(np.uint8).astype(np.uint16)
        missed = 4 - total.view(np.uint16)[3::4] // 255
        total += behind.view(np.uint64) * missed
        pixels[where] = (total.view(np.uint16) >> 2).astype(np.uint8).view(np.uint32)


def _light(vertices: Floats, normals: Floats, camera: Camera) -> Floats:
    """Brightness of each vertex: 1 shows its own colour, and more is a highlight."""
    view = np.array(camera.position, np.float32) - vertices.mean(axis=1)
    view /= np.linalg.norm(view)
    halfway = (view + KEY_LIGHT) / np.linalg.norm(view + KEY_LIGHT)
    directions = np.stack([KEY_LIGHT, FILL_LIGHT, view, halfway])
    key, fill, facing, gloss = np.einsum("li,iv->lv", directions, normals)
    wrapped = ((key + 0.35) / 1.35).clip(0) ** 1.5
    ambient = 0.13 + 0.05 * normals[1] + 0.17 * facing
    return ambient + 0.72 * wrapped + 0.3 * fill.clip(0) ** 2 + 0.3 * gloss.clip(0.5) ** 24


def _palette(colors: Floats) -> NDArray[np.uint64]:
    """RGBA in four 16-bit lanes for every tone. Tone 0, where nothing was drawn, is clear."""
    light = np.linspace(0, BRIGHTEST, SHADES)[:, None]
    # Shadows are richer in colour than lit faces, as on wood; highlights tend to white.
    richness = (colors / colors.max(axis=1, keepdims=True))[:, None] ** (0.3 * (1 - light).clip(0))
    linear = colors[:, None] * light.clip(0, 1.1) * richness + 0.4 * (light - 0.8).clip(0) ** 2
    lanes = np.full((len(colors) * SHADES, 4), 255, np.uint16)
    lanes[:, :3] = 255 * linear.reshape(-1, 3).clip(0, 1) ** (1 / 2.2)
    lanes[0] = 0
    return lanes.view(np.uint64).ravel()
