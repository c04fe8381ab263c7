"""What the panel sets."""

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty

offered: dict[str, list[str]] = {"gestures": [], "styles": []}
"""What the server said that it has, when it was last asked."""

# Since Blender 4.5, a path must declare that it may be relative to the .blend file.
_RELATIVE = {"options": {"PATH_SUPPORTS_BLEND_RELATIVE"}} if bpy.app.version >= (4, 5) else {}


class Preferences(bpy.types.AddonPreferences):
    """Not in the scene: a shared .blend file must neither carry a token nor say where one goes."""

    bl_idname = __package__

    address: StringProperty(
        name="Server", description="Where `gesticulate serve` listens", default="127.0.0.1:8765"
    )
    token: StringProperty(name="Token", description="If the server has one", subtype="PASSWORD")

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "address")
        self.layout.prop(self, "token")


def preferences(context: bpy.types.Context) -> Preferences:
    return context.preferences.addons[__package__].preferences


class Settings(bpy.types.PropertyGroup):
    audio: StringProperty(name="Speech", subtype="FILE_PATH", **_RELATIVE)
    start: IntProperty(
        name="Start Frame", description="Where the speech begins", default=1, options=set()
    )
    seed: IntProperty(
        name="Seed", description="Another seed gives another take", min=0, options=set()
    )
    style: StringProperty(
        name="Style",
        description="One of the model's styles, or empty for its usual one",
        search=lambda self, context, text: offered["styles"],
    )
    energy: FloatProperty(
        name="Energy", description="How lively", default=1, min=0, max=2, options=set()
    )
    in_place: BoolProperty(name="In Place", description="Stay on one spot", options=set())
    joint_map: StringProperty(
        name="Joint Map",
        description="A JSON file that names the bones which are not found, or are found wrongly",
        subtype="FILE_PATH",
        **_RELATIVE,
    )
    rest_ends: BoolProperty(
        name="Rest at Ends", description="Begin and end the Action at ease", options=set()
    )
    retake_from: IntProperty(name="Retake From", default=1, options=set())
    retake_to: IntProperty(name="To", default=48, options=set())
    add_sound: BoolProperty(
        name="Add Sound Strip",
        description="Put the speech in the sequencer, so that it plays with the Action",
        default=True,
        options=set(),
    )


CLASSES = (Preferences, Settings)
