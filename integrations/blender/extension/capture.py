"""What an armature does now, with the animator's edits and constraints, as a BVH file."""

import bpy
import numpy as np
from mathutils import Matrix

from .rig import Rig

_CHANNELS = "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation"


def bvh_of(armature: bpy.types.Object, rig: Rig, frames: np.ndarray, fps: float) -> bytes:
    """A row for each of the scene's `frames`, which may repeat."""
    order: list[str] = []
    lines = ["HIERARCHY", "ROOT (armature)", "{", "OFFSET 0 0 0", "CHANNELS 0"]

    def describe(parent: str | None) -> None:
        for name in (name for name, joint in rig.joints.items() if joint.parent == parent):
            order.append(name)
            offset = "OFFSET {} {} {}".format(*rig.offset(name).tolist())
            lines.extend([f"JOINT {'_'.join(name.split())}", "{", offset, _CHANNELS])
            describe(name)
            lines.append("}")

    describe(None)
    scene, rows = bpy.context.scene, {}
    present = scene.frame_current
    for frame in sorted(set(frames.tolist())):
        scene.frame_set(frame)
        rows[frame] = " ".join(f"{value:.5f}" for value in _row(armature, rig, order))
    scene.frame_set(present)
    lines += ["}", "MOTION", f"Frames: {len(frames)}", f"Frame Time: {1 / fps:.9f}"]
    return "\n".join([*lines, *(rows[frame] for frame in frames.tolist()), ""]).encode()


def _row(armature: bpy.types.Object, rig: Rig, order: list[str]) -> list[float]:
    world: dict[str | None, Matrix] = {None: Matrix()}
    values: list[float] = []
    for name in order:
        parent, place = rig.joints[name]
        if bone := armature.pose.bones.get(rig.bones.get(name, name)):
            world[name] = (
                bone.matrix @ bone.bone.matrix_local.inverted() @ Matrix.Translation(place)
            )
        else:
            world[name] = world[parent] @ Matrix.Translation(rig.offset(name))
        local = world[parent].inverted_safe() @ world[name]
        x, y, z = np.degrees(local.to_euler("YXZ"))
        values += [*local.translation, z, x, y]
    return values
