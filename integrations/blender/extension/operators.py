"""The buttons. Pressed, they leave Blender free; called from a script, they return when done."""

import time
from typing import Any, ClassVar

import bpy

from .errors import Problem
from .jobs import Baking, Connecting, Job, Playing, Retaking

_TICK = 1 / 60


class Working:
    """An operator that sees one `Job` through. There is one at a time."""

    current: ClassVar[Job | None] = None
    job_type: ClassVar[type[Job]]

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return Working.current is None

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if not self._start(context):
            return {"CANCELLED"}
        self._timer = context.window_manager.event_timer_add(_TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            stop_work()
        elif event.type != "TIMER":
            return {"PASS_THROUGH"}
        status = self._job.status
        if outcome := self._step():
            context.window_manager.event_timer_remove(self._timer)
        if outcome or status != self._job.status:
            for area in context.screen.areas:
                area.tag_redraw()
        return outcome or {"PASS_THROUGH"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        if not self._start(context):
            return {"CANCELLED"}
        while not (outcome := self._step()):
            context.view_layer.update()
            time.sleep(_TICK)
        return outcome

    def cancel(self, context: bpy.types.Context) -> None:
        stop_work()
        context.window_manager.event_timer_remove(self._timer)

    def _start(self, context: bpy.types.Context) -> bool:
        try:
            self._job = Working.current = self.job_type(context)
        except Problem as problem:
            self.report({"ERROR"}, str(problem))
        return Working.current is not None

    def _step(self) -> set[str] | None:
        """The operator's result, once there is one."""
        if self._job.stopped:
            return {"CANCELLED"}
        try:
            if (news := self._job.step()) is None:
                return None
        except BaseException as error:
            stop_work()
            if not isinstance(error, Problem):
                raise
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        stop_work()
        self.report({"INFO"}, news)
        return {"FINISHED"}


@bpy.app.handlers.persistent
def stop_work(*_: Any) -> None:
    job, Working.current = Working.current, None
    if job:
        job.stop()


class Connect(Working, bpy.types.Operator):
    bl_idname = "gesticulate.connect"
    bl_label = "Connect"
    bl_description = "Ask the server for its gestures and styles"
    job_type = Connecting


class Play(Working, bpy.types.Operator):
    bl_idname = "gesticulate.play"
    bl_label = "Play"
    bl_description = "Play the speech, and move the selected armature to it without keying"
    job_type = Playing


class Bake(Working, bpy.types.Operator):
    bl_idname = "gesticulate.bake"
    bl_label = "Bake"
    bl_description = "Key the speech's gestures in a new Action on the selected armature"
    bl_options: ClassVar = {"UNDO"}
    job_type = Baking


class Retake(Working, bpy.types.Operator):
    bl_idname = "gesticulate.retake"
    bl_label = "Retake"
    bl_description = "Make these frames of the upper body anew, and leave the rest of the Action"
    bl_options: ClassVar = {"UNDO"}
    job_type = Retaking


class Stop(bpy.types.Operator):
    bl_idname = "gesticulate.stop"
    bl_label = "Stop"
    bl_description = "Stop, and put the pose back"

    def execute(self, context: bpy.types.Context) -> set[str]:
        stop_work()
        return {"FINISHED"}


class AddCue(bpy.types.Operator):
    bl_idname = "gesticulate.add_cue"
    bl_label = "Add Gesture"
    bl_description = "Put a marker on the current frame, where the gesture's stroke will land"
    bl_options: ClassVar = {"UNDO", "INTERNAL"}

    gesture: bpy.props.StringProperty()

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.scene.timeline_markers.new(self.gesture, frame=context.scene.frame_current)
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()
        return {"FINISHED"}


CLASSES = (Connect, Play, Bake, Retake, Stop, AddCue)
