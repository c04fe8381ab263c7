"""Opening a mouth that is made of morph targets as far as SMPL-X's jaw is open."""

import re

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.body.smplx import JAW
from gesticulate.formats.gltf import vrm
from gesticulate.formats.gltf.clips import Track
from gesticulate.formats.gltf.document import Document

WIDE_OPEN = 0.2
"""The jaw's angle about X, in radians, at which a shape has its whole weight."""

_SHAPES = [re.compile(rf"{part}[ _]?open", re.IGNORECASE) for part in ("jaw", "mouth")]
"""ARKit's name, then the one that some avatars have in its place."""


def openness(animation: Animation) -> Floats:
    """From 0 to 1, for each frame."""
    return np.clip(animation.rotations[:, JAW, 0] / WIDE_OPEN, 0, 1)


def mouth_tracks(document: Document, opened: Floats) -> list[Track]:
    """A track for each mesh with a shape that opens the mouth. Its other shapes stay as set."""
    weights: dict[int, Floats] = {}
    for index, target, weight, binary in vrm.open_mouth(document) or _named_shapes(document):
        node = document.get("nodes", index)
        mesh = document.get("meshes", node["mesh"])
        count = len(mesh["primitives"][0].get("targets", ()))
        if not 0 <= target < count:  # left behind by a tool that removed shapes
            continue
        if index not in weights:
            weights[index] = np.zeros((len(opened), count), np.float32)
            weights[index][:] = node.get("weights") or mesh.get("weights") or 0
        weights[index][:, target] = (opened > 0.5 if binary else opened) * weight
    return [Track(node, "weights", values) for node, values in weights.items()]


def _named_shapes(document: Document) -> list[vrm.Shape]:
    names = {}
    for index, node in enumerate(document.all("nodes")):
        if "mesh" in node:
            extras = document.get("meshes", node["mesh"]).get("extras")
            names[index] = extras.get("targetNames", []) if isinstance(extras, dict) else []
    for shape in _SHAPES:
        found = []
        for index, its in names.items():
            matches = [match for match in map(shape.search, its) if match]
            if matches:  # names that go on are the shape's variants and corrections
                best = min(matches, key=lambda match: len(match.string) - match.end())
                found.append(vrm.Shape(index, its.index(best.string)))
        if found:
            return found
    return []
