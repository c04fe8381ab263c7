"""A VRM's humanoid bones as UniVRM imports them: Unity's names, in its left-handed axes.

They keep the file's offsets and rest rotations, since a VMC receiver assigns them as they come.
"""

from pathlib import Path

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.body.retargeting import SMPLX_RIG, retarget
from gesticulate.body.rotations import matrix_to_rotvec
from gesticulate.body.smplx import FPS
from gesticulate.errors import GesticulateError
from gesticulate.face import morphs
from gesticulate.files import PathLike, check_readable
from gesticulate.formats import vrma
from gesticulate.formats.gltf import resources, vrm
from gesticulate.formats.gltf.armature import Armature
from gesticulate.formats.gltf.avatar import Avatar
from gesticulate.formats.gltf.document import reporting
from gesticulate.formats.gltf.nodes import transform_of
from gesticulate.server.rigs import VRM_PRESETS

_MIRROR_X, _MIRROR_Z = (-1, 1, 1, 1, -1, -1, 1), (1, 1, -1, -1, -1, 1, 1)
"""For a position and a quaternion. VRM 1.0 faces +Z, as Unity does, and VRM 0.x faces -Z."""
_OLD_NAMES = {"aa": "A", "ih": "I", "ou": "U", "ee": "E", "oh": "O"}
"""VMC asks for VRM 0.x's names of expressions, with either version."""


class UnityBones:
    def __init__(self, path: PathLike | None) -> None:
        avatar = vrma.bare_humanoid() if path is None else _vrm(Path(path))
        self._avatar, rig = avatar, avatar.rig
        moving = [avatar.nodes[joint] for joint in rig.figure.origin]
        declared = vrm.humanoid(avatar.document)
        self.face = morphs.bind(
            [],
            expressions=VRM_PRESETS
            if path is None
            else [*vrm.expressions(avatar.document)] or VRM_PRESETS,
            joints=declared.keys() - {"jaw"},
            look_at=vrm.look_at(avatar.document),
        )
        names = (_OLD_NAMES.get(name, name) for _, name in self.face.targets)
        self.expressions = [name[0].upper() + name[1:] for name in names]
        """The names under which `face.weights` are sent."""
        # The mouth is an expression: with a jaw bone as well, it would open twice.
        sent = {
            moving.index(node): vrm.OLD_BONES[name]
            for name, node in declared.items()
            if name != "jaw" and node in moving
        }
        self._joints = sorted(sent)
        self.names = [sent[joint][0].upper() + sent[joint][1:] for joint in self._joints]
        lines = map(rig.figure.skeleton.lineage, self._joints[1:])
        self._above = [max(sent.keys() & line[:-1]) for line in lines]
        self._nodes = [moving[joint] for joint in self._joints]
        nodes = (avatar.document.get("nodes", node) for node in self._nodes)
        self._offsets = np.array([transform_of(node)["translation"] for node in nodes], float)
        is_old = avatar.document.extension("VRM") and not avatar.document.extension("VRMC_vrm")
        self._mirror = _MIRROR_Z if is_old else _MIRROR_X

    def of(self, animation: Animation) -> Floats:
        """Each bone's local position and quaternion, (frames, bones, 7). The hips are first."""
        rig, tree = self._avatar.rig, self._avatar.tree
        moved = retarget(animation, SMPLX_RIG, rig)
        kept = moved.rotations[:, rig.figure.origin]
        world, _ = Animation(rig.figure.skeleton, kept, moved.root, FPS).world()
        # Nodes between humanoid bones cannot be sent, so the bone below takes their turn.
        local = world[:, self._joints]
        local[:, 1:] = world[:, self._above].mT @ local[:, 1:]
        positions = np.tile(self._offsets, (len(animation), 1, 1))
        positions[:, 0] = tree.node_translations(self._nodes[0], moved.root - rig.skeleton.rest[0])
        rotations = tree.node_rotations(self._nodes, matrix_to_rotvec(local))
        return (np.concatenate([positions, rotations], axis=-1) * self._mirror).astype(np.float32)


def _vrm(path: Path) -> Avatar:
    """With only the bones that it declares, since a receiver knows no others."""
    if path.suffix.lower() != ".vrm":
        raise GesticulateError(f"cannot use {path}: VMC moves a .vrm avatar")
    check_readable(path)
    with reporting(path):
        document = resources.load(path, images=False)
        if "pelvis" not in (declared := vrm.humanoid(document)):
            raise GesticulateError("it declares no VRM humanoid")
        armature = Armature(document)
        rig = armature.at_rest().rig(dict.fromkeys(vrm.BONES.keys() - declared.keys(), ""))
    return Avatar(document, armature.tree, rig, [armature.nodes[joint] for joint in rig.origin])
