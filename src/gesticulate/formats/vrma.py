"""VRM Animation (VRMC_vrm_animation 1.0): a clip that plays on any VRM character."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.retargeting import find_rig
from gesticulate.body.skeleton import Skeleton
from gesticulate.body.smplx import FEET, SMPLX
from gesticulate.formats.gltf import resources, vrm
from gesticulate.formats.gltf.armature import Armature
from gesticulate.formats.gltf.avatar import Avatar
from gesticulate.formats.gltf.building import skeleton_document
from gesticulate.formats.gltf.clips import Track, add_clip, choose_clip
from gesticulate.formats.gltf.document import reporting
from gesticulate.formats.gltf.mouth import WIDE_OPEN, openness
from gesticulate.formats.gltf.nodes import NodeTree
from gesticulate.formats.options import WriteOptions
from gesticulate.formats.take import Take


def read(path: Path) -> Take:
    with reporting(path):
        document = resources.load(path, images=False)
        armature = Armature(document)
        presets = document.extension(vrm.ANIMATION).get("expressions", {}).get("preset", {})
        mouth = presets.get("aa", {}).get("node")
        curves = choose_clip(document, {*armature.nodes, mouth}, path.stem)
        take = armature.playing(curves)
        if (mouth, "translation") in curves and "jaw" in take.humanoid:
            animation = take.animation
            opened = curves[mouth, "translation"].at(np.arange(len(animation)) / animation.fps)
            [jaw] = animation.skeleton.indices(take.humanoid["jaw"])
            animation.rotations[:, jaw] = np.clip(opened, 0, 1) * (WIDE_OPEN, 0, 0)
        return take


def write(path: Path, animation: Animation, options: WriteOptions) -> None:
    avatar = bare_humanoid()
    document = avatar.document.copy()
    # The mouth is an expression: few VRMs have a jaw bone, and on those it would open twice.
    tracks = avatar.body_tracks(animation, options.unkeyed | {"jaw"})
    if "jaw" not in options.unkeyed:
        mouth = document.add("nodes", {"name": "aa"})
        document.get("scenes", 0)["nodes"].append(mouth)
        document.extension(vrm.ANIMATION)["expressions"] = {"preset": {"aa": {"node": mouth}}}
        tracks.append(Track(mouth, "translation", np.outer(openness(animation), (1, 0, 0))))
    add_clip(document, path.stem, tracks, animation.fps)
    path.write_bytes(document.to_glb())


@cache
def bare_humanoid() -> Avatar:
    """The bones of `t_pose`, with no rest rotations, declared as VRM's."""
    rig = find_rig(t_pose(), {name: name for name in vrm.BONES})
    names = tuple(vrm.BONES[name] for name in rig.skeleton.names)
    document = skeleton_document(replace(rig.skeleton, names=names))
    bones = {name: {"node": node} for node, name in enumerate(names)}
    extension = {"specVersion": "1.0", "humanoid": {"humanBones": bones}}
    document.json |= {"extensionsUsed": [vrm.ANIMATION], "extensions": {vrm.ANIMATION: extension}}
    return Avatar(document, NodeTree(document), rig, rig.origin)


@cache
def t_pose() -> Skeleton:
    """SMPL-X's body in VRM's T-pose, which players take every rotation to start from."""
    body = SMPLX.subset([joint for joint, name in enumerate(SMPLX.names) if name in vrm.BONES])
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
