"""Runs inside Blender: what the add-on does to the user's file, and says when it cannot work."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.append(str(Path(__file__).parent))
import blender_common as common

settings, folder = common.start(), Path(common.JOB["result"]).parent
reports = {}


def refusal(case, owner=None, **changes):
    before = {name: getattr(owner, name) for name in changes}
    for name, value in changes.items():
        setattr(owner, name, value)
    for button in ("play", "bake"):
        try:
            getattr(bpy.ops.gesticulate, button)()
        except RuntimeError as error:
            reports[f"{button}: {case}"] = str(error).strip()
    for name, value in before.items():
        setattr(owner, name, value)


def state():
    """Undoing makes all data anew, so nothing is held."""
    scene, editor = bpy.context.scene, bpy.context.scene.sequence_editor
    strips = editor and (editor.strips if bpy.app.version >= (4, 4) else editor.sequences)
    return {
        "actions": {a.name: [a.users > 0, *a.frame_range] for a in bpy.data.actions},
        "active": bpy.context.view_layer.objects.active.animation_data.action.name,
        "sounds": [strip.frame_start for strip in strips or ()],
        "end": scene.frame_end,
    }


refusal("nothing selected")
bpy.ops.object.armature_add()
refusal("one bone")
bpy.data.batch_remove(list(bpy.data.objects))
armature = bpy.context.view_layer.objects.active = common.gltf()
(folder / "text.wav").write_text("not sound")
refusal("no file chosen", settings, audio="")
refusal("missing file", settings, audio=str(folder / "gone.wav"))
refusal("bad file", settings, audio=str(folder / "text.wav"))
(folder / "map.json").write_text('{"head": "bonce"}')
refusal("bad map", settings, joint_map=str(folder / "text.wav"))
refusal("wrong map", settings, joint_map=str(folder / "map.json"))
refusal("unknown style", settings, style="operatic")
refusal("wrong token", common.preferences(), token="wrong")
refusal("bad address", common.preferences(), address="127.0.0.1:port")
refusal("no server", common.preferences(), address=common.JOB["closed"])
marker = bpy.context.scene.timeline_markers.new("wave hand=both", frame=5)
refusal("bad marker")
bpy.context.scene.timeline_markers.remove(marker)

# Only the constructor is called, which opens no connection.
assert not bpy.app.online_access
server = sys.modules[f"{common.PACKAGE}.server"]
for address in ("localhost:1", "[::1]:1", "https://speech.example"):
    try:
        server.Server(address, "")
    except server.Problem as problem:
        reports[address] = str(problem)

# The user's own Action, with the name that the bake would like, on a bone that it does not key.
bpy.data.batch_remove(list(bpy.data.actions))
bpy.ops.object.mode_set(mode="EDIT")
hat = armature.data.edit_bones.new("hat")
hat.tail, hat.parent = (0, 0, 1), armature.data.edit_bones["head"]
bpy.ops.object.mode_set(mode="OBJECT")
armature.pose.bones["hat"].location.x = 5
armature.pose.bones["hat"].keyframe_insert("location", frame=7)
armature.animation_data.action.name = "talk"
bpy.context.scene.frame_end = 10

before, moved = common.pose_of(armature), []


def stop_once_moving(scene, depsgraph):
    if not moved and not np.array_equal(common.pose_of(armature), before):
        moved.append(True)
        bpy.ops.gesticulate.stop()


bpy.app.handlers.depsgraph_update_post.append(stop_once_moving)
stopped = bpy.ops.gesticulate.play()
bpy.app.handlers.depsgraph_update_post.remove(stop_once_moving)
facts = {
    "stopped": [*stopped, *moved, np.array_equal(common.pose_of(armature), before)],
    "played": list(bpy.ops.gesticulate.play()),
    "before": state(),
}
bpy.ops.ed.undo_push()
bpy.ops.gesticulate.bake("EXEC_DEFAULT", True)
facts |= {"once": state(), "hat": armature.pose.bones["hat"].location.x}
bpy.ops.gesticulate.bake("EXEC_DEFAULT", True)
facts["twice"] = state()
bpy.ops.ed.undo()
bpy.ops.ed.undo()
common.finish(facts=json.dumps(facts | {"undone": state(), "reports": reports}))
