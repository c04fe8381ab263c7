"""Speech to gestures in Blender: a client of `gesticulate serve`, which does the retargeting."""

import bpy

from . import operators, panel, settings

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (*settings.CLASSES, *operators.CLASSES, *panel.CLASSES)
)
# A pose that is only being played must not be saved, nor put back over another state of the file.
_INTERRUPTIONS = (bpy.app.handlers.save_pre, bpy.app.handlers.undo_pre, bpy.app.handlers.redo_pre)


def register() -> None:
    _register_classes()
    bpy.types.Scene.gesticulate = bpy.props.PointerProperty(type=settings.Settings)
    for handlers in _INTERRUPTIONS:
        handlers.append(operators.stop_work)


def unregister() -> None:
    operators.stop_work()
    for handlers in _INTERRUPTIONS:
        handlers.remove(operators.stop_work)
    del bpy.types.Scene.gesticulate
    _unregister_classes()
