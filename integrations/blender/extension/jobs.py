"""Work that waits for the server. A thread does the waiting, and never touches Blender's data."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

import bpy
import numpy as np

from . import settings
from .actions import key_shapes, new_action, rekey, rest_animated_bones
from .capture import bvh_of
from .channels import Snapshot, show
from .clip import Clip
from .errors import Problem
from .order import Order, chosen_server
from .rig import Pose
from .speech import Player
from .stream import Stream

_BUFFER = 1.0
"""Seconds of poses to have in hand before the audio starts, or goes on after a wait."""
_AROUND_A_RETAKE = 2
"""Seconds on each side of the range that the server is shown."""


class Job:
    status = "Waiting for the server"

    def __init__(self, work: Callable[[], object]) -> None:
        self.stopped = False
        self._future = Future()
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def step(self) -> str | None:
        """Do what is due, without waiting. Once it is over, return what there is to say."""
        raise NotImplementedError

    def stop(self) -> None:
        self.stopped = True

    def _run(self, work: Callable[[], object]) -> None:
        try:
            self._future.set_result(work())
        except Exception as error:
            self._future.set_exception(error)


class Connecting(Job):
    def __init__(self, context: bpy.types.Context) -> None:
        super().__init__(chosen_server(context).offers)

    def step(self) -> str | None:
        if not self._future.done():
            return None
        settings.offered.update(self._future.result())
        return f"The server has {len(settings.offered['gestures'])} gestures"


class Playing(Job):
    def __init__(self, context: bpy.types.Context) -> None:
        order = self._order = Order(context)
        stream = self._stream = Stream(order.speech)
        self._player = Player(order.speech)
        if context.screen and context.screen.is_animation_playing:  # it would undo each pose
            bpy.ops.screen.animation_cancel(restore_frame=False)
        self._before: Snapshot | None = None
        self._shapes_before: list[float] = []
        super().__init__(lambda: stream.run(order.server, order.options, order.cues()))

    def step(self) -> str | None:
        order, player = self._order, self._player
        if complete := self._future.done():
            self._future.result()
        clip = self._stream.clip
        now = self._stream.now = player.now()
        if now >= order.speech.seconds or (complete and not clip.seconds):
            return f"Played {order.speech.path.name}"
        in_hand = math.inf if complete else clip.seconds - now if clip else 0
        if player.playing and in_hand <= 0:
            player.pause()
        elif not player.playing and in_hand >= _BUFFER:
            player.resume()
        self.status = f"{now:.0f} of {order.speech.seconds:.0f} s" if player.playing else Job.status
        if player.playing:
            self._show(clip, now)
        return None

    def stop(self) -> None:
        super().stop()
        self._stream.stopped = True
        self._player.stop()
        before, self._before = self._before, None
        if before:
            shapes = self._order.face.values(self._stream.clip, np.zeros(1))
            for (block, _), value in zip(shapes, self._shapes_before, strict=False):
                block.value = value
            with suppress(Problem):
                before.restore(self._order.armature(editing=True))

    def _show(self, clip: Clip, now: float) -> None:
        armature, rig = self._order.armature(), self._order.rig
        shapes = list(self._order.face.values(clip, np.array([now])))
        if self._before is None:
            self._shapes_before = [block.value for block, _ in shapes]
            self._before = Snapshot(armature, list(rig.switches))
            rest_animated_bones(armature)
        for block, values in shapes:
            block.value = values[0]
        show(armature, rig.pose(armature.data.bones, clip, np.array([now])))


class Baking(Job):
    def __init__(self, context: bpy.types.Context) -> None:
        order = self._order = Order(context)
        _keyable_armature(order)
        options = order.options | {"rest_ends": context.scene.gesticulate.rest_ends}

        def work() -> tuple[Clip, int]:
            cues = order.cues()
            return order.server.generate(order.speech, options, cues), len(cues)

        super().__init__(work)

    def step(self) -> str | None:
        if not self._future.done():
            return None
        clip, cue_count = self._future.result()
        order, armature, scene = self._order, _keyable_armature(self._order), bpy.context.scene
        frames = np.arange(max(round(clip.seconds * order.fps), 1))
        pose = order.rig.pose(armature.data.bones, clip, frames / order.fps)
        action = new_action(armature, order.speech.path.stem, pose, order.start + frames)
        key_shapes(action.name, order.face.values(clip, frames / order.fps), order.start + frames)
        if scene.gesticulate.add_sound:
            _add_sound(scene, order)
        scene.frame_end = max(scene.frame_end, order.start + len(frames) - 1)
        scene.frame_set(scene.frame_current)
        return f'Baked "{action.name}". Frames: {len(frames)}. Gestures from markers: {cue_count}'


class Retaking(Job):
    def __init__(self, context: bpy.types.Context) -> None:
        order, chosen = Order(context), context.scene.gesticulate
        armature, first, last = _keyable_armature(order), chosen.retake_from, chosen.retake_to
        if not (armature.animation_data and armature.animation_data.action):
            raise Problem("Bake an Action first")
        self._order, self._frames = order, np.arange(first, last + 1)
        frames = order.start + np.arange(round(order.speech.seconds * order.fps))
        margin = round(_AROUND_A_RETAKE * order.fps)
        shown = bvh_of(armature, order.rig, frames.clip(first - margin, last + margin), order.fps)
        begin, end = (first - order.start) / order.fps, (last + 1 - order.start) / order.fps
        options = order.options | {"seed": None, "in_place": None, "between": f"{begin}:{end}"}

        def work() -> Clip:
            cues = [cue for cue in order.cues() if begin <= cue.at <= end]
            return order.server.generate(order.speech, options, cues, retake=shown)

        super().__init__(work)

    def step(self) -> str | None:
        if not self._future.done():
            return None
        clip, order, frames = self._future.result(), self._order, self._frames
        armature, controls = _keyable_armature(order), order.rig.controls
        pose = order.rig.pose(armature.data.bones, clip, (frames - order.start) / order.fps)
        upper = {
            bone: turns
            for bone, turns in pose.rotations.items()
            if controls[bone].joint not in clip.legs
            or (order.rig.carrier and controls[bone].under not in clip.legs)
        }
        # A carrier that turns with the waist, as Rigify's does, must move to keep the hips still.
        rekey(armature, Pose(upper, pose.locations if order.rig.carrier else {}, {}), frames)
        bpy.context.scene.frame_set(bpy.context.scene.frame_current)
        return f"Made frames {frames[0]} to {frames[-1]} anew"


def _keyable_armature(order: Order) -> bpy.types.Object:
    armature = order.armature()
    if armature.library:
        raise Problem(f"{armature.name} is linked: make a library override of it first")
    if armature.animation_data and armature.animation_data.use_tweak_mode:
        raise Problem("Leave Tweak Mode in the NLA editor first")
    return armature


def _add_sound(scene: bpy.types.Scene, order: Order) -> None:
    """On a channel of its own, unless an earlier take has put it there."""
    editor = scene.sequence_editor or scene.sequence_editor_create()
    strips = editor.strips if bpy.app.version >= (4, 4) else editor.sequences
    present = [(s.sound.filepath, s.frame_start) for s in strips if s.type == "SOUND" and s.sound]
    if (order.audio, order.start) not in present:
        channel = max((strip.channel for strip in strips), default=0) + 1
        strips.new_sound(order.speech.path.name, order.audio, channel, order.start)
