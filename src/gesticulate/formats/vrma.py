"""VRM Animation (VRMC_vrm_animation 1.0): a clip that plays on any VRM character."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.retargeting import find_rig
from gesticulate.body.rotations import quaternion_to_rotvec, rotvec_to_quaternion
from gesticulate.body.skeleton import Skeleton
from gesticulate.body.smplx import FEET, SMPLX
from gesticulate.face import morphs
from gesticulate.face.sets import channels_of_joints
from gesticulate.face.track import Face
from gesticulate.formats.contents import Contents
from gesticulate.formats.gltf import resources, vrm
from gesticulate.formats.gltf.armature import Armature
from gesticulate.formats.gltf.avatar import Avatar
from gesticulate.formats.gltf.building import skeleton_document
from gesticulate.formats.gltf.clips import Track, add_clip, choose_clip
from gesticulate.formats.gltf.document import reporting
from gesticulate.formats.gltf.nodes import NodeTree
from gesticulate.formats.options import EYES, WriteOptions, shown_face

_PRESETS = ("aa", "ih", "ou", "ee", "oh", "blink")
_CUSTOM = ("BrowInnerUp", "BrowOuterUpLeft", "BrowOuterUpRight", "BrowDownLeft", "BrowDownRight")
"""VRM has no preset for brows. Characters made for face tracking have these expressions."""


def read(path: Path) -> Contents:
    with reporting(path):
        document = resources.load(path, images=False)
        armature, extension = Armature(document), document.extension(vrm.ANIMATION)
        kinds = extension.get("expressions", {})
        listed = kinds.get("custom", {}) | kinds.get("preset", {})
        nodes = {name: its["node"] for name, its in listed.items()}
        gaze = extension.get("lookAt", {}).get("node")
        curves = choose_clip(document, {*armature.nodes, *nodes.values(), gaze}, path.stem)
        contents = armature.playing(curves)

        times = contents.animation.times
        keyed = {name: curves.get((node, "translation")) for name, node in nodes.items()}
        weights = {name: curve.at(times)[:, 0] for name, curve in keyed.items() if curve}
        found = morphs.bind([], expressions=list(weights))
        shown = np.reshape([weights[name] for _, name in found.targets], (-1, len(times)))
        joints = np.zeros((len(times), 3, 3), np.float32)
        if (gaze, "rotation") in curves:
            joints[:, 1:] = quaternion_to_rotvec(curves[gaze, "rotation"].at(times))[:, None]
        return replace(contents, morphed=found.channels(shown.T) + channels_of_joints(joints))


def write(path: Path, animation: Animation, face: Face | None, options: WriteOptions) -> None:
    """The face is expressions and a gaze: the player knows whether those are bones or shapes."""
    avatar = bare_humanoid()
    document = avatar.document.copy()
    extension = document.extension(vrm.ANIMATION)
    tracks = avatar.body_tracks(animation, options.unkeyed | {"jaw"})

    def keyed(name: str, kind: str, values: Floats) -> dict[str, int]:
        node = document.add("nodes", {"name": name})
        document.get("scenes", 0)["nodes"].append(node)
        tracks.append(Track(node, kind, values))
        return {"node": node}

    face, exclude = shown_face(animation, face, options)
    found = morphs.bind([], expressions=_PRESETS + _CUSTOM, joints=EYES, exclude=exclude)
    for (_, name), weights in zip(found.targets, found.weights(face).T, strict=True):
        kinds = extension.setdefault("expressions", {})
        kind = kinds.setdefault("preset" if name in _PRESETS else "custom", {})
        kind[name] = keyed(name, "translation", np.outer(weights, (1, 0, 0)))
    if found.joints:
        gaze = rotvec_to_quaternion(face.joint_rotations[:, 1:].mean(axis=1))
        extension["lookAt"] = keyed("lookAt", "rotation", gaze)
    add_clip(document, path.stem, tracks, animation.fps)
    path.write_bytes(document.to_glb())


@cache
def bare_humanoid() -> Avatar:
    """The bones of `t_pose`, with no rest rotations, declared as VRM's."""
    rig = find_rig(t_pose(), {name: name for name in t_pose().names})
    names = tuple(vrm.BONES[name] for name in rig.skeleton.names)
    document = skeleton_document(replace(rig.skeleton, names=names))
    bones = {name: {"node": node} for node, name in enumerate(names)}
    extension = {"specVersion": "1.0", "humanoid": {"humanBones": bones}}
    document.json |= {"extensionsUsed": [vrm.ANIMATION], "extensions": {vrm.ANIMATION: extension}}
    return Avatar(document, NodeTree(document), rig, rig.origin)


@cache
def t_pose() -> Skeleton:
    """SMPL-X's body in VRM's T-pose, which players take every rotation to start from."""
    body = SMPLX.subset([joint for joint, name in enumerate(SMPLX.names) if name not in EYES])
    sketch = body.rest.copy()
    for joint, parent in enumerate(body.parents[1:], start=1):
        sketch[joint] = sketch[parent] + _straightened(body.names[joint], body.offsets[joint])
    # Turn SMPL-X's own bones to lie along the sketch, so that hands and feet keep their shape.
    turns = find_rig(replace(body, rest=sketch), {name: name for name in body.names}).frames
    local = np.concatenate([turns[:1], turns[list(body.parents[1:])].mT @ turns[1:]])
    _, rest = forward_kinematics(body, local, body.rest[0])
    ankles = FEET[:2]
    rest[:, 1] += SMPLX.rest[ankles, 1].mean() - rest[ankles, 1].mean()
    return replace(body, rest=rest)


def _straightened(name: str, offset: Floats) -> Floats:
    """The bone that ends at this joint: arms and fingers level, legs plumb, feet ahead."""
    side, _, part = name.partition("_")
    out = 1 if side == "left" else -1
    if part in ("thumb2", "thumb3"):
        direction = (out, 0, 1)
    elif part in ("shoulder", "elbow", "wrist") or part.endswith(("2", "3")):
        direction = (out, 0, 0)
    elif part in ("knee", "ankle"):
        direction = (0, -1, 0)
    elif part == "foot":
        direction = (0, offset[1], np.hypot(offset[0], offset[2]))
    else:
        return offset
    return np.linalg.norm(offset) / np.linalg.norm(direction) * np.array(direction)
