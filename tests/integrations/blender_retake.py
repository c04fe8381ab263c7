"""Runs inside Blender: bakes, and retakes a part of the Action."""

import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.append(str(Path(__file__).parent))
import blender_common as common

settings, scene = common.start(), bpy.context.scene
armature = bpy.context.view_layer.objects.active = getattr(common, common.JOB["character"])()
bpy.ops.gesticulate.bake()
bones = [bone for bone in armature.pose.bones if bone.bone.use_deform]


def joints():
    rows = []
    for frame in range(1, scene.frame_end + 1):
        scene.frame_set(frame)
        rows.append([armature.matrix_world @ bone.head for bone in bones])
    return np.array(rows)


scene.frame_end, settings.retake_from, settings.retake_to = 144, 49, 96
before = joints()
bpy.ops.gesticulate.retake()
common.finish(before=before, after=joints())
