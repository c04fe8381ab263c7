"""The tree of nodes at rest, and the change between their axes and a `Skeleton`'s.

A node turns in its parent's axes, from a rest rotation of its own, under any scale. A skeleton's
joint turns in the world's axes, from no rotation.
"""

from functools import cached_property

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.retargeting.rig import MAX_DEPTH
from gesticulate.body.rotations import (
    matrix_to_quaternion,
    matrix_to_rotvec,
    quaternion_to_matrix,
    rotvec_to_quaternion,
)
from gesticulate.errors import GesticulateError
from gesticulate.formats.gltf.document import Document, Json

MAX_NODES = 100_000
WORLD = -1
"""The parent of the topmost nodes. Arrays of world transforms have a last row for it."""

DEFAULTS = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


class NodeTree:
    def __init__(self, document: Document) -> None:
        nodes = document.all("nodes")
        if len(nodes) > MAX_NODES:
            raise GesticulateError(f"it has over {MAX_NODES:,} nodes")
        self.parents = _parents(document)
        self.children = {index: node.get("children", []) for index, node in enumerate(nodes)}
        self.children[WORLD] = [node for node, up in enumerate(self.parents) if up == WORLD]
        if len(order := self.below(WORLD)) < len(nodes):
            raise GesticulateError("its nodes form a cycle")

        transforms = [transform_of(node) for node in nodes]
        self._translations, quaternions, scales = (
            np.array([transform[key] for transform in transforms], float).reshape(
                len(nodes), len(default)
            )
            for key, default in DEFAULTS.items()
        )
        self._rotations = quaternion_to_matrix(unit(quaternions))
        local = np.tile(np.eye(4), (len(nodes) + 1, 1, 1))
        local[:-1, :3, :3] = self._rotations * scales[:, None]
        local[:-1, :3, 3] = self._translations
        world = local.copy()
        for node in order:
            world[node] = world[self.parents[node]] @ local[node]
        if not (np.abs(world) < 1e12).all():
            raise GesticulateError("one of its nodes is at no finite place")
        self.world = world
        self.positions, self._linear = world[:, :3, 3], world[:, :3, :3]
        self._axes = _nearest_orthogonal(self._linear)

    def below(self, node: int) -> list[int]:
        """All of a node's descendants, parents first."""
        found: list[int] = []
        level = [node]
        for _ in range(MAX_DEPTH):
            level = [child for parent in level for child in self.children[parent]]
            if not level:
                return found
            found += level
        raise GesticulateError(f"its nodes are nested over {MAX_DEPTH} deep")

    def lineage(self, node: int) -> list[int]:
        """The nodes from `WORLD` down to this one."""
        line = [node]
        while line[-1] != WORLD:
            line.append(self.parents[line[-1]])
        return line[::-1]

    def joint_rotations(self, node: int, quaternions: Floats) -> Floats:
        """A joint's rotation vectors (frames, 3), from its node's rotations."""
        axes = self._axes[self.parents[node]]
        return matrix_to_rotvec(
            axes @ quaternion_to_matrix(quaternions) @ (axes @ self._rotations[node]).T
        )

    def node_rotations(self, node: int | list[int], rotvecs: Floats) -> Floats:
        """The inverse of `joint_rotations`. A list of nodes takes (frames, nodes, 3)."""
        turns = np.einsum("...i,...ij->...j", rotvec_to_quaternion(rotvecs), self._to_node[node])
        return turns * np.copysign(1, turns[..., 3:])

    @cached_property
    def _to_node(self) -> Floats:
        """`axes.T @ turn @ axes @ rest` is linear in the turn's quaternion: this is its matrix."""
        axes = self._axes[self.parents]
        change = np.tile(np.eye(4), (len(axes), 1, 1))
        change[:, :3, :3] = axes * np.linalg.det(axes)[:, None, None]
        x, y, z, w = matrix_to_quaternion(self._rotations).T
        product = np.array([[w, -z, y, -x], [z, w, -x, -y], [-y, x, w, -z], [x, y, z, w]])
        return change @ product.transpose(2, 0, 1)

    def joint_shifts(self, node: int, translations: Floats) -> Floats:
        """How far a joint is from its place at rest (frames, 3), from its node's translations."""
        return (translations - self._translations[node]) @ self._linear[self.parents[node]].T

    def node_translations(self, node: int, shifts: Floats) -> Floats:
        """The inverse of `joint_shifts`."""
        inverse = np.linalg.inv(self._linear[self.parents[node]])
        return self._translations[node] + shifts @ inverse.T


def transform_of(node: Json) -> Json:
    """A node's translation, rotation and scale, however it gives them."""
    if "matrix" not in node:
        return {key: node.get(key, default) for key, default in DEFAULTS.items()}
    matrix = np.array(node["matrix"], float).reshape(4, 4).T
    if not np.isfinite(matrix).all():
        raise ValueError("a node's matrix holds a number that is not finite")
    axes = _nearest_orthogonal(matrix[:3, :3])
    rotation = axes * np.sign(np.linalg.det(axes))  # a mirror becomes a negative scale
    return {
        "translation": matrix[:3, 3].tolist(),
        "rotation": matrix_to_quaternion(rotation).tolist(),
        "scale": np.diag(rotation.T @ matrix[:3, :3]).tolist(),
    }


def set_transform(node: Json, transform: Json) -> None:
    node.pop("matrix", None)
    node |= transform


def unit(quaternions: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i", quaternions, quaternions))[..., None]
    return quaternions / np.maximum(lengths, 1e-12)


def _nearest_orthogonal(matrices: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrices)
    return left @ right


def _parents(document: Document) -> list[int]:
    parents = [WORLD] * len(document.all("nodes"))
    for parent, node in enumerate(document.all("nodes")):
        for child in node.get("children", ()):
            document.get("nodes", child)
            if parents[child] != WORLD:
                raise GesticulateError(f"node {child} has two parents, or is in a cycle")
            parents[child] = parent
    return parents
