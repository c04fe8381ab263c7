"""Runs inside Blender: plays and bakes on a character, and records its deformed mesh."""

import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

sys.path.append(str(Path(__file__).parent))
import aud
import blender_common as common


class SoundCard:
    """A device and its one voice, whose clock runs only as it is read: a tenth of a second each."""

    status, tenths = 1, 0

    def play(self, sound):
        return self

    @property
    def position(self):
        SoundCard.tenths += 1
        return SoundCard.tenths / 10

    lock = unlock = pause = resume = stop = lambda self: None


def vertices(depsgraph):
    """Where the character would be, had it not been moved about the scene."""
    found = []
    for body in bodies:
        evaluated = body.evaluated_get(depsgraph)
        points = np.empty((len(evaluated.data.vertices), 3), np.float32)
        evaluated.data.vertices.foreach_get("co", points.ravel())
        space = np.array(placement.inverted() @ evaluated.matrix_world)
        found.append(points @ space[:3, :3].T + space[:3, 3])
    return np.concatenate(found)


def now_showing():
    return vertices(bpy.context.evaluated_depsgraph_get())


def heaviest_bone(body, vertex):
    return body.vertex_groups[max(vertex.groups, key=lambda entry: entry.weight).group].name


settings, scene = common.start(), bpy.context.scene
armature = getattr(common, common.JOB["character"])()
bodies = [thing for thing in scene.objects if thing.find_armature() == armature]
bpy.context.view_layer.update()
heads = {bone.name: armature.matrix_world @ bone.head_local for bone in armature.data.bones}
placement = Matrix.Translation((3, -1, 2)) @ Matrix.Rotation(2, 4, "Z") @ Matrix.Scale(1.5, 4)
armature.matrix_world = placement @ armature.matrix_world
armature.data.pose_position = "REST"
rest = now_showing()
armature.data.pose_position = "POSE"

bpy.context.view_layer.objects.active = bodies[0]
scene.render.fps, settings.start, settings.seed = common.JOB["fps"], 11, 3
settings.add_sound = False
scene.timeline_markers.new("Wave hand=left", frame=11 + 2 * scene.render.fps)
scene.timeline_markers.new("camera two", frame=20)

aud.Device, heard = SoundCard, {}
before = common.pose_of(armature)
bpy.context.view_layer.update()


def watch(scene, depsgraph):
    heard[SoundCard.tenths / 10] = vertices(depsgraph)


bpy.app.handlers.depsgraph_update_post.append(watch)
bpy.ops.gesticulate.play()
bpy.app.handlers.depsgraph_update_post.remove(watch)
for moment in (0, max(heard)):  # before the first pose, and after the user's own is put back
    heard.pop(moment, None)
after = common.pose_of(armature)

bpy.ops.gesticulate.bake()
action = armature.animation_data.action
frames = range(11, round(action.frame_range[1]) + 1, 3)
baked = [scene.frame_set(frame) or now_showing() for frame in frames]
holder = action.layers[0].strips[0].channelbags[0] if bpy.app.version >= (4, 4) else action


def largest_step(attribute):
    curves = [curve for curve in holder.fcurves if curve.data_path.endswith(attribute)]
    return np.abs(np.diff([[key.co.y for key in c.keyframe_points] for c in curves])).max(initial=0)


def pucker_at(frame):
    scene.frame_set(frame)
    sets = (body.data.shape_keys.key_blocks for body in bodies if body.data.shape_keys)
    return max((keys["mouthPucker"].value for keys in sets if "mouthPucker" in keys), default=0)


firsts = np.cumsum([0] + [len(body.data.vertices) for body in bodies])
common.finish(
    rest=rest,
    edges=np.vstack([np.add(b.data.edge_keys, n) for b, n in zip(bodies, firsts, strict=False)]),
    owners=[heaviest_bone(body, vertex) for body in bodies for vertex in body.data.vertices],
    bones=list(heads),
    heads=list(heads.values()),
    played=list(heard.values()),
    played_times=list(heard),
    restored=np.array_equal(before, after),
    baked=baked,
    baked_times=[(frame - 11) / scene.render.fps for frame in frames],
    pucker=[pucker_at(frame) for frame in frames],
    frame_range=action.frame_range,
    keyed=list({curve.data_path for curve in holder.fcurves}),
    quaternion_step=largest_step("quaternion"),
    euler_step=largest_step("euler"),
)
