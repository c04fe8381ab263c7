"""What the user has asked for, read from Blender at once so that another thread can use it."""

import json
from pathlib import Path

import bpy

from . import settings
from .cues import Cue, cues_among
from .errors import Problem
from .face import ShapeKeys
from .rig import plain_rig
from .rigify import is_rigify, rigify_rig
from .server import Server
from .speech import Speech


class Order:
    def __init__(self, context: bpy.types.Context) -> None:
        scene, chosen = context.scene, context.scene.gesticulate
        armature = selected_armature(context)
        if armature is None:
            raise Problem("Select an armature, or a mesh that one deforms")
        self._armature_id = armature.session_uid
        if not (bones := self.armature().data.bones):
            raise Problem(f"{armature.name} has no bones")
        self.rig = rigify_rig(armature) if is_rigify(armature) else plain_rig(bones)
        if not chosen.audio:
            raise Problem("Choose an audio file of speech")
        self.audio = chosen.audio
        self.speech = Speech(Path(bpy.path.abspath(self.audio)))
        self.server = chosen_server(context)
        self.start, self.fps = chosen.start, scene.render.fps / scene.render.fps_base
        self.face = ShapeKeys(armature)
        named = {"map": _joint_map(chosen.joint_map), "morphs": self.face.names}
        self.options = {
            "rig": self.rig.skeleton() | named,
            "seed": chosen.seed,
            "style": chosen.style.strip() or None,
            "energy": round(chosen.energy, 3),
            "in_place": chosen.in_place,
        }
        markers = [((m.frame - self.start) / self.fps, m.name) for m in scene.timeline_markers]
        self._markers = [(at, name) for at, name in markers if 0 <= at < self.speech.seconds]

    def armature(self, *, editing: bool = False) -> bpy.types.Object:
        """Found anew each time, since undoing and deleting leave references dangling."""
        armature = next((o for o in bpy.data.objects if o.session_uid == self._armature_id), None)
        if armature is None:
            raise Problem("The armature was deleted")
        if armature.mode == "EDIT" and not editing:
            raise Problem(f"Take {armature.name} out of Edit Mode")
        return armature

    def cues(self) -> list[Cue]:
        """Asks the server which names are gestures."""
        settings.offered.update(self.server.offers())
        return cues_among(self._markers, settings.offered["gestures"])


def _joint_map(chosen: str) -> object:
    """The server says what is wrong with its content."""
    path = Path(bpy.path.abspath(chosen))
    try:
        return json.loads(path.read_bytes()) if chosen else {}
    except (OSError, ValueError) as error:
        raise Problem(f"The joint map {path.name} cannot be read: {error}") from error


def selected_armature(context: bpy.types.Context) -> bpy.types.Object | None:
    active = context.view_layer.objects.active
    return active if active is None or active.type == "ARMATURE" else active.find_armature()


def chosen_server(context: bpy.types.Context) -> Server:
    preferences = settings.preferences(context)
    return Server(preferences.address, preferences.token)
