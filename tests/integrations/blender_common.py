"""Runs inside Blender: the installed add-on, and characters to try it on."""

import json
import random
import sys
from math import radians
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

JOB = json.loads(sys.argv[-1])
PACKAGE = "bl_ext.user_default.gesticulate"


def start():
    """An empty scene with the add-on set up. Returns its settings."""
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.ops.preferences.addon_enable(module=PACKAGE)
    preferences().address, preferences().token = JOB["url"], JOB["token"]
    bpy.context.scene.gesticulate.audio = JOB["speech"]
    return bpy.context.scene.gesticulate


def preferences():
    return bpy.context.preferences.addons[PACKAGE].preferences


def finish(**facts):
    np.savez(Path(JOB["result"]), **facts)


def pose_of(armature):
    bones = armature.pose.bones
    switches = [bone[key] for bone in bones for key in ("IK_FK", "neck_follow") if key in bone]
    return np.concatenate([np.ravel([bone.matrix_basis for bone in bones]), switches])


def gltf():
    bpy.ops.import_scene.gltf(filepath=JOB["avatar"])
    [armature] = (thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    return armature


def mixamo():
    """Y up in centimetres, as Mixamo's FBX imports, and awkward in every other way too."""
    armature = gltf()
    armature.animation_data_clear()
    space = Matrix.Rotation(radians(90), 4, "X") @ Matrix.Scale(0.01, 4)
    for thing in (armature, *armature.children_recursive):
        move = space.inverted() @ Matrix.Translation((2, 1, 0))
        if thing.data:
            thing.data.transform(move, **{"shape_keys": True} if thing.type == "MESH" else {})
    armature.matrix_world = Matrix.Translation((-2, -1, 0)) @ space

    chance = random.Random(0)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    hips, root = bones["pelvis"], bones.new("root")
    root.tail, root.use_local_location = hips.head, False
    hips.parent, hips.use_connect = root, True
    for bone in bones:
        bone.roll, bone.use_inherit_rotation = chance.uniform(-3, 3), chance.random() < 0.8
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in armature.pose.bones:
        bone.rotation_mode = chance.choice(["QUATERNION", "AXIS_ANGLE", "XYZ", "ZXY", "YZX"])
    return armature


def rigify():
    """Rigify's human, without the face that takes most of the time to generate."""
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    bpy.ops.object.mode_set(mode="EDIT")
    bones = bpy.context.object.data.edit_bones
    for bone in [bones["face"], *bones["face"].children_recursive]:
        bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.pose.rigify_generate()
    return with_tubes(bpy.data.objects["rig"])


def with_tubes(armature):
    """Skin it with a tube round each deforming bone, whose first ring is shared with its parent."""
    angles = np.linspace(0, 2 * np.pi, 6, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.zeros(6), np.sin(angles)])
    bones = [bone for bone in armature.data.bones if bone.use_deform]
    points = []
    for bone in bones:
        radius = 0.07 if "spine" in bone.name else min(bone.length / 4, 0.045)
        tube = np.vstack([ring * radius + (0, bone.length * part, 0) for part in (0, 0.5, 1)])
        points += list(tube @ np.array(bone.matrix_local.to_3x3()).T + bone.head_local)
    starts = [18 * number + row for number in range(len(bones)) for row in (0, 6)]
    sides = [(k, (k + 1) % 6, (k + 1) % 6 + 6, k + 6) for k in range(6)]
    mesh = bpy.data.meshes.new("body")
    faces = [[first + corner for corner in side] for first in starts for side in sides]
    mesh.from_pydata(np.maximum(points, (-9, -9, 0)).tolist(), [], faces)

    body = bpy.data.objects.new("body", mesh)
    bpy.context.collection.objects.link(body)
    groups = {bone.name: body.vertex_groups.new(name=bone.name) for bone in bones}
    for number, bone in enumerate(bones):
        groups[bone.name].add(range(18 * number, 18 * number + 18), 1, "REPLACE")
        if bone.parent.name in groups:
            groups[bone.parent.name].add(range(18 * number, 18 * number + 6), 0.9, "REPLACE")
    body.modifiers.new("skin", "ARMATURE").object = body.parent = armature
    return armature
