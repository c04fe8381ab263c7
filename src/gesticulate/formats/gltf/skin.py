"""Which joints move which of a character's vertices."""

from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np

from gesticulate.body.retargeting.rejoining import Skin
from gesticulate.formats.gltf.accessors import Accessors
from gesticulate.formats.gltf.document import Document
from gesticulate.formats.gltf.meshopt import compression_of
from gesticulate.formats.gltf.nodes import NodeTree

_ATTRIBUTES = "POSITION", "JOINTS_0", "WEIGHTS_0"
_SAMPLE = 20_000
"""Vertices, of all meshes together, that are enough to tell it."""


def skin_of(document: Document, tree: NodeTree, nodes: Sequence[int]) -> Skin:
    """With a column of weights for each of `nodes`. A mesh that cannot be unpacked is left out."""
    parts = [
        (document.get("skins", node["skin"]), primitive["attributes"])
        for node in document.all("nodes")
        if "skin" in node and "mesh" in node
        for primitive in document.get("meshes", node["mesh"])["primitives"]
        if _is_readable(document, primitive["attributes"])
    ]
    total = sum(document.get("accessors", each["POSITION"])["count"] for _, each in parts)
    accessors, step = Accessors(document), total // _SAMPLE + 1
    columns = np.zeros(len(tree.positions), int)  # any other node goes to the world's column
    columns[list(nodes)] = np.arange(len(nodes))
    points, weights = [np.zeros((0, 3))], [np.zeros((0, len(nodes)), np.float32)]
    for skin, attributes in parts:
        places, numbers, shares = (accessors[attributes[name]][::step] for name in _ATTRIBUTES)
        joints, slots, rows = np.array(skin["joints"]), numbers.astype(int), np.arange(len(places))
        binding = tree.world[joints]
        if "inverseBindMatrices" in skin:
            binding = binding @ accessors[skin["inverseBindMatrices"]].reshape(-1, 4, 4).mT
        strongest = binding[slots[rows, shares.argmax(axis=1)], :3]
        points.append(np.matvec(strongest[..., :3], places) + strongest[..., 3])
        weights.append(np.zeros((len(places), len(nodes)), np.float32))
        np.add.at(weights[-1], (rows[:, None], columns[joints[slots]]), shares)
    whole = Skin(np.concatenate(points), np.concatenate(weights))
    whole.weights[:, 0] = 0
    return whole


def _is_readable(document: Document, attributes: dict[str, int]) -> bool:
    if not attributes.keys() >= set(_ATTRIBUTES):
        return False
    view = document.get("accessors", attributes["WEIGHTS_0"]).get("bufferView")
    if view is None:  # as with Draco
        return False
    return not compression_of(document.get("bufferViews", view)) or bool(find_spec("meshopt"))
