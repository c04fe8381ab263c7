"""Actions: with slots and layers from Blender 4.4, and with bare curves before."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import bpy
import numpy as np

from .channels import channels
from .rig import Pose

_LAYERED = bpy.app.version >= (4, 4)


def new_action(
    armature: bpy.types.Object, name: str, pose: Pose, frames: np.ndarray
) -> bpy.types.Action:
    """Key the pose on these frames of a new Action, and give that to the armature."""
    rest_animated_bones(armature)
    action, holder = _given_to(armature, name)
    bones = armature.pose.bones
    for bone, attribute, values in channels(armature, pose):
        for index, column in enumerate(values.T):
            _key(holder, bone, bones[bone].path_from_id(attribute), index, frames, column)
    for (bone, switch), value in pose.switches.items():
        _key(holder, bone, f'{bones[bone].path_from_id()}["{switch}"]', 0, frames[:1], [value])
    return action


def key_shapes(
    name: str, shapes: Iterable[tuple[bpy.types.ShapeKey, np.ndarray]], frames: np.ndarray
) -> None:
    """Key shape keys' values on these frames, in a new Action for each mesh."""
    by_mesh = sorted(shapes, key=lambda pair: pair[0].id_data.session_uid)
    for keys, own in groupby(by_mesh, lambda pair: pair[0].id_data):
        _, holder = _given_to(keys, f"{name} {keys.user.name}")
        for block, values in own:
            _key(holder, "Face", block.path_from_id("value"), 0, frames, values)


def _given_to(owner: bpy.types.ID, name: str) -> tuple[bpy.types.Action, Any]:
    """A new Action that `owner` now plays, and the part of it that holds the curves."""
    animation = owner.animation_data_create()
    if animation.action:  # with no user, it would be lost when the file is saved
        animation.action.use_fake_user = True
    animation.action = action = bpy.data.actions.new(name)
    if not _LAYERED:
        return action, action
    animation.action_slot = slot = action.slots.new(owner.id_type, owner.name)
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return action, strip.channelbag(slot, ensure=True)


def rest_animated_bones(armature: bpy.types.Object) -> None:
    """Otherwise the bones that only the present Action moves would stay wherever it left them."""
    animation = armature.animation_data
    if not (animation and animation.action):
        return
    owners = {curve.data_path.rpartition(".")[0] for curve in _curves(animation)}
    for bone in armature.pose.bones:
        if bone.path_from_id() in owners:
            bone.matrix_basis.identity()


def rekey(armature: bpy.types.Object, pose: Pose, frames: np.ndarray) -> None:
    """In the armature's Action, replace these frames of the curves that it has for the pose."""
    curves = {(c.data_path, c.array_index): c for c in _curves(armature.animation_data)}
    for bone, attribute, values in channels(armature, pose):
        path = armature.pose.bones[bone].path_from_id(attribute)
        own = [curves.get((path, index)) for index in range(values.shape[1])]
        if not all(own):
            continue
        before = np.array([curve.evaluate(frames[0]) for curve in own])
        # The same rotations, in the numbers that are nearest to those of the keys around them.
        if attribute == "rotation_quaternion":
            values = values * np.copysign(1, before @ values[0])
        elif attribute == "rotation_euler":
            values = values + 2 * np.pi * np.round((before - values[0]) / (2 * np.pi))
        for curve, column in zip(own, values.T, strict=True):
            points = curve.keyframe_points
            for frame in (frames[0] - 1, frames[-1] + 1):  # so that sparse keys keep their course
                points.insert(frame, curve.evaluate(frame))
            for point in reversed(points.values()):
                if frames[0] <= point.co.x <= frames[-1]:
                    points.remove(point, fast=True)
            for frame, value in zip(frames.tolist(), column.tolist(), strict=True):
                points.insert(frame, value, options={"FAST"})
            curve.update()


def _curves(animation: bpy.types.AnimData) -> list[bpy.types.FCurve]:
    holders = [animation.action]
    if _LAYERED:
        strips = [strip for layer in animation.action.layers for strip in layer.strips]
        bags = [bag for strip in strips for bag in strip.channelbags]
        holders = [bag for bag in bags if bag.slot == animation.action_slot]
    return [curve for holder in holders for curve in holder.fcurves]


def _key(holder: Any, group: str, path: str, index: int, frames: np.ndarray, values: Any) -> None:
    curve = holder.fcurves.new(path, index=index)
    curve.group = holder.groups.get(group) or holder.groups.new(group)
    curve.keyframe_points.add(len(frames))
    keys = np.column_stack([frames, values]).astype(np.float32)
    curve.keyframe_points.foreach_set("co", keys.ravel())
    curve.update()
