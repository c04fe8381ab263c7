"""The skeleton that the server sees, and the bones that follow its joints.

It is sent in the armature's own space, with no rotations at rest. So whatever the object's
transform and the bones' rolls, a joint's rotation comes back about the armature's axes.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from .clip import Clip
from .quaternions import IDENTITY, inverse, product, rotate


class Joint(NamedTuple):
    parent: str | None
    place: np.ndarray


class Control(NamedTuple):
    """A bone to pose, so that it turns as `joint` does while its parent turns as `under` does."""

    joint: str
    under: str | None


class Pose(NamedTuple):
    """Bones' own transforms over some frames, and the custom properties that they rely on."""

    rotations: dict[str, np.ndarray]
    locations: dict[str, np.ndarray]
    switches: dict[tuple[str, str], float]


@dataclass
class Rig:
    joints: dict[str, Joint]
    """Parents come first."""
    controls: dict[str, Control]
    carrier: str | None = None
    """The control that moves the body about, if the hips do not."""
    switches: dict[tuple[str, str], float] = field(default_factory=dict)
    bones: dict[str, str] = field(default_factory=dict)
    """The bone that shows each joint's pose, if it is not the one of the same name."""

    def skeleton(self) -> dict[str, Any]:
        index = {name: number for number, name in enumerate(self.joints)}
        return {
            "names": list(self.joints),
            "parents": [index.get(joint.parent, -1) for joint in self.joints.values()],
            "translations": [self.offset(name).tolist() for name in self.joints],
        }

    def pose(self, bones: bpy.types.ArmatureBones, clip: Clip, times: np.ndarray) -> Pose:
        local, root = clip.at(times)
        moved = dict(zip(clip.joints, local.swapaxes(0, 1), strict=True))
        turns = {None: np.tile(IDENTITY, (len(times), 1))}
        for name, (parent, _) in self.joints.items():
            turns[name] = product(turns[parent], moved[name]) if name in moved else turns[parent]

        rotations = {}
        for name, (joint, under) in self.controls.items():
            if joint in moved:
                rest = np.array(bones[name].matrix_local.to_quaternion(), np.float32)
                rotations[name] = product(inverse(rest), inverse(turns[under]), turns[joint], rest)

        carrier = bones[self.carrier or clip.root]
        joint, point = self.controls[carrier.name].joint, np.array(carrier.head_local)
        shift = root - point
        while True:
            shift += rotate(turns[joint], point - self.joints[joint].place)
            if joint == clip.root:
                break
            joint, point = self.joints[joint]
        while carrier.use_connect and carrier.parent:  # a connected bone ignores its location
            carrier = carrier.parent
        return Pose(rotations, {carrier.name: shift @ _location_axes(carrier)}, self.switches)

    def offset(self, name: str) -> np.ndarray:
        parent, place = self.joints[name]
        return place - self.joints[parent].place if parent else place


def plain_rig(bones: bpy.types.ArmatureBones) -> Rig:
    """Every bone is a joint, and its own control."""
    joints, controls = {}, {}
    for bone in sorted(bones, key=lambda bone: len(bone.parent_recursive)):
        parent = bone.parent.name if bone.parent else None
        joints[bone.name] = Joint(parent, np.array(bone.head_local))
        controls[bone.name] = Control(bone.name, parent if bone.use_inherit_rotation else None)
    return Rig(joints, controls)


def _location_axes(bone: bpy.types.Bone) -> np.ndarray:
    measured_in = bone if bone.use_local_location else bone.parent
    return np.array((measured_in.matrix_local if measured_in else Matrix()).to_3x3())
