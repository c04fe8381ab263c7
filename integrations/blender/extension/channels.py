"""A pose as values of the properties that Blender animates."""

from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Euler, Quaternion

from .quaternions import continuous
from .rig import Pose

_TRANSFORM = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")


def channels(armature: bpy.types.Object, pose: Pose) -> Iterator[tuple[str, str, np.ndarray]]:
    """A bone's name, one of its properties, and the values of that, (frames, components)."""
    for name, locations in pose.locations.items():
        yield name, "location", locations
    for name, turns in pose.rotations.items():
        yield name, *_rotation(armature.pose.bones[name].rotation_mode, continuous(turns))


def _rotation(mode: str, turns: np.ndarray) -> tuple[str, np.ndarray]:
    if mode == "QUATERNION":
        return "rotation_quaternion", turns
    if mode == "AXIS_ANGLE":
        sines = np.linalg.norm(turns[:, 1:], axis=1, keepdims=True)
        axes = np.where(sines > 1e-7, turns[:, 1:] / np.maximum(sines, 1e-7), (0, 1, 0))
        return "rotation_axis_angle", np.hstack([2 * np.arctan2(sines, turns[:, :1]), axes])
    angles, last = [], Euler((0, 0, 0), mode)
    for turn in turns.tolist():  # each frame's angles are those nearest to the last frame's
        last = Quaternion(turn).to_euler(mode, last)
        angles.extend(last)
    return "rotation_euler", np.reshape(angles, (-1, 3))


def show(armature: bpy.types.Object, pose: Pose) -> None:
    """Put the armature in the pose's first frame."""
    bones = armature.pose.bones
    for name, attribute, values in channels(armature, pose):
        setattr(bones[name], attribute, values[0].tolist())
    for (name, switch), value in pose.switches.items():
        bones[name][switch] = value
    armature.update_tag()


class Snapshot:
    """An armature's pose, to put back."""

    def __init__(self, armature: bpy.types.Object, switches: list[tuple[str, str]]) -> None:
        bones = armature.pose.bones
        self._transforms = {
            bone.name: {attribute: getattr(bone, attribute)[:] for attribute in _TRANSFORM}
            for bone in bones
        }
        self._switches = {(name, switch): bones[name][switch] for name, switch in switches}

    def restore(self, armature: bpy.types.Object) -> None:
        bones = armature.pose.bones
        for bone in bones:
            for attribute, value in self._transforms.get(bone.name, {}).items():
                setattr(bone, attribute, value)
        for (name, switch), value in self._switches.items():
            if name in bones:
                bones[name][switch] = value
        armature.update_tag()
