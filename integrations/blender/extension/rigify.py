"""A generated Rigify human as a plain skeleton, whose joints its FK controls follow."""

import re
from collections.abc import Iterator
from itertools import pairwise

import bpy
import numpy as np

from .errors import Problem
from .rig import Control, Joint, Rig

_FINGERS = ("thumb", "f_index", "f_middle", "f_ring", "f_pinky")
_LIMBS = [f"{limb}_parent.{side}" for limb in ("upper_arm", "thigh") for side in "LR"]
_SWITCHES = {
    ("torso", "neck_follow"): 1.0,
    ("torso", "head_follow"): 1.0,
    **{(limb, "IK_FK"): 1.0 for limb in _LIMBS},
    **{(limb, "FK_limb_follow"): 0.0 for limb in _LIMBS},
}
"""With these, every control turns with the one above it."""


def is_rigify(armature: bpy.types.Object) -> bool:
    """An exported rig keeps its id but loses its constraints, and is then a plain one."""
    return "rig_id" in armature.data and any(bone.constraints for bone in armature.pose.bones)


def rigify_rig(armature: bpy.types.Object) -> Rig:
    bones = armature.data.bones
    spine = [bone.name for bone in bones if re.fullmatch(r"spine_fk(\.\d+)?", bone.name)]
    limbs = [limb.replace("_parent", "_fk") for limb in _LIMBS]
    for needed in ("torso", "spine_fk", *limbs):
        if needed not in bones:
            raise Problem(
                f"The Rigify rig {armature.name} has no control {needed}: "
                "generate it from a human metarig, with its bones' names and FK controls"
            )
    places = {name: np.array(bones[f"ORG-{_joint(name)}"].head_local) for name in spine}
    spine.sort(key=lambda name: places[name][2])

    joints = {_joint(spine[0]): Joint(None, places[spine[0]])}
    joints |= {_joint(name): Joint(_joint(below), places[name]) for below, name in pairwise(spine)}
    controls = _trunk_controls(bones, spine)
    for parent, chain in _chains(hips=_joint(spine[0]), chest=_joint(spine[-1])):
        if parent not in joints:
            continue
        for name in (name for name in chain if name in bones):
            joints[_joint(name)] = Joint(parent, np.array(bones[name].head_local))
            controls[name] = Control(_joint(name), parent)
            parent = _joint(name)
    # Only its tip tells which way a last bone points, such as a hand that has no fingers.
    parents = {joint.parent for joint in joints.values()}
    for name, (joint, _) in controls.items():
        if joint not in parents:
            joints[f"{joint} tip"] = Joint(joint, np.array(bones[name].tail_local))

    switches = {
        (name, switch): value
        for (name, switch), value in _SWITCHES.items()
        if switch in armature.pose.bones.get(name, ())
    }
    shown = {joint: f"ORG-{joint}" for joint in joints if f"ORG-{joint}" in bones}
    return Rig(joints, controls, "torso", switches, shown)


def _joint(control: str) -> str:
    return control.replace("_fk", "")


def _trunk_controls(bones: bpy.types.ArmatureBones, spine: list[str]) -> dict[str, Control]:
    """The spine's controls hang from a pivot at the waist, upwards and downwards.

    The torso turns as the bone just below that pivot does, which keeps the pivot in its place.
    """
    above = {
        name: next((bone.name for bone in bones[name].parent_recursive if bone.name in spine), None)
        for name in spine
    }
    waist = next(name for name in spine if above[name] is None)
    controls = {name: Control(_joint(name), _joint(above[name] or waist)) for name in spine}
    return {"torso": Control(_joint(waist), None), **controls}


def _chains(hips: str, chest: str) -> Iterator[tuple[str, list[str]]]:
    """Each chain of controls, and the joint that it hangs from. A rig may lack some."""
    yield chest, ["neck", "head"]
    yield "head", ["jaw_master"]
    for side in "LR":
        # A toe has one control for IK and FK, or one for each.
        leg = ("thigh_fk", "shin_fk", "foot_fk", "toe_fk", "toe")
        arm = ("shoulder", "upper_arm_fk", "forearm_fk", "hand_fk")
        yield hips, [f"{part}.{side}" for part in leg]
        yield chest, [f"{part}.{side}" for part in arm]
        for finger in _FINGERS:
            yield f"hand.{side}", [f"{finger}.0{number}.{side}" for number in (1, 2, 3)]
