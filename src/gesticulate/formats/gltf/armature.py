"""The character's nodes as a `Skeleton`, and a clip as its movement."""

import numpy as np

from gesticulate.body.animation import Animation
from gesticulate.body.skeleton import Skeleton
from gesticulate.body.smplx import FPS
from gesticulate.errors import GesticulateError
from gesticulate.formats.contents import Contents, check_length
from gesticulate.formats.gltf import vrm
from gesticulate.formats.gltf.clips import Curves
from gesticulate.formats.gltf.document import Document
from gesticulate.formats.gltf.nodes import WORLD, NodeTree

MAX_POSES = 100_000_000
"""Frames times joints: two keys far apart make a long clip of a small file."""


class Armature:
    def __init__(self, document: Document) -> None:
        self.tree = NodeTree(document)
        declared = vrm.humanoid(document)
        self.nodes = _character(document, self.tree, list(declared.values()))
        """The node of each joint. The first is `WORLD`."""
        self._joints = {node: joint for joint, node in enumerate(self.nodes)}
        names = _names(document, self.nodes)
        parents = (-1, *(self._joints[self.tree.parents[node]] for node in self.nodes[1:]))
        self.skeleton = Skeleton(names, parents, self.tree.positions[self.nodes])
        self._humanoid = {ours: names[self._joints[node]] for ours, node in declared.items()}

    def at_rest(self) -> Contents:
        still = Animation(self.skeleton, np.zeros((0, len(self.nodes), 3)), np.zeros((0, 3)), FPS)
        return Contents(still, self._humanoid)

    def playing(self, curves: Curves) -> Contents:
        # A clip ends on its last key, so one made at another rate may gain part of a frame.
        frames = int(max(float(curve.times[-1]) for curve in curves.values()) * FPS + 0.4) + 1
        check_length(frames, FPS)
        if frames * len(self.nodes) > MAX_POSES:
            raise GesticulateError(f"{frames:,} frames of {len(self.nodes):,} joints is too much")
        times = np.arange(frames) / FPS
        rotations = np.zeros((frames, len(self.nodes), 3), np.float32)
        shifts = {}
        for (node, path), curve in curves.items():
            joint = self._joints.get(node)
            if joint and path == "rotation":
                rotations[:, joint] = self.tree.joint_rotations(node, curve.at(times))
            elif joint and path == "translation":
                shifts[joint] = self.tree.joint_shifts(node, curve.at(times)).astype(np.float32)
        if not all((np.abs(part) < 1e9).all() for part in (rotations, *shifts.values())):
            raise GesticulateError("its animation moves a joint to no finite place")
        root = np.zeros((frames, 3), np.float32)
        return Contents(Animation(self.skeleton, rotations, root, FPS), self._humanoid, shifts)


def _character(document: Document, tree: NodeTree, declared: list[int]) -> list[int]:
    """The branch that holds the declared humanoid or the largest skeleton, and the way to it."""
    groups = [declared] if declared else [skin["joints"] for skin in document.all("skins")]
    joints = {joint for group in groups for joint in group}
    for joint in joints:
        document.get("nodes", joint)
    forks = sorted({_fork(tree, group) for group in groups if group}) or [WORLD]
    top = max(forks, key=lambda fork: len(tree.below(fork)))

    def is_bone(node: int) -> bool:
        return (
            node in joints or bool(tree.children[node]) or "mesh" not in document.get("nodes", node)
        )

    return [*tree.lineage(top), *filter(is_bone, tree.below(top))]


def _fork(tree: NodeTree, nodes: list[int]) -> int:
    """The lowest node that is, or is above, all of these."""
    levels = zip(*map(tree.lineage, set(nodes)), strict=False)
    return [level[0] for level in levels if len(set(level)) == 1][-1]


def _names(document: Document, nodes: list[int]) -> tuple[str, ...]:
    """glTF's names may be missing or shared, and a skeleton's may not."""
    names = {"(world)": None}
    for node in nodes[1:]:
        name = str(document.get("nodes", node).get("name") or f"node{node}")
        while name in names:
            name += f".{node}"
        names[name] = None
    return tuple(names)
