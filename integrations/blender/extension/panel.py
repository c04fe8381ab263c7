"""The Gesticulate tab in the 3D view's sidebar."""

import bpy

from . import settings
from .operators import AddCue, Bake, Connect, Play, Retake, Stop, Working
from .order import selected_armature

_MENU_ROWS = 17


class GESTICULATE_MT_gestures(bpy.types.Menu):
    bl_label = AddCue.bl_label

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row()
        for number, name in enumerate(sorted(settings.offered["gestures"])):
            if number % _MENU_ROWS == 0:
                column = row.column()
            title = name.replace("_", " ").capitalize()
            column.operator(AddCue.bl_idname, text=title).gesture = name


class GESTICULATE_PT_panel(bpy.types.Panel):
    bl_label = bl_category = "Gesticulate"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context: bpy.types.Context) -> None:
        layout, chosen = self.layout, context.scene.gesticulate
        layout.use_property_split, layout.use_property_decorate = True, False
        server = layout.column(align=True)
        server.prop(settings.preferences(context), "address")
        server.prop(settings.preferences(context), "token")
        layout.operator(Connect.bl_idname, icon="FILE_REFRESH")

        layout.separator()
        for name in ("audio", "start", "seed", "style", "energy", "in_place", "joint_map"):
            layout.prop(chosen, name)
        gestures = layout.row()
        gestures.enabled = bool(settings.offered["gestures"])
        gestures.menu(GESTICULATE_MT_gestures.__name__, icon="MARKER_HLT")

        layout.separator()
        armature = selected_armature(context)
        layout.label(text=armature.name if armature else "Select an armature", icon="ARMATURE_DATA")
        buttons = layout.row(align=True)
        buttons.scale_y = 1.4
        if job := Working.current:
            buttons.operator(Stop.bl_idname, text=f"Stop ({job.status})", icon="CANCEL")
        else:
            buttons.operator(Play.bl_idname, icon="PLAY")
            buttons.operator(Bake.bl_idname, icon="ACTION")
        baking = layout.column(heading="Bake")
        baking.prop(chosen, "rest_ends")
        baking.prop(chosen, "add_sound")
        retaking = layout.column(align=True)
        retaking.prop(chosen, "retake_from")
        retaking.prop(chosen, "retake_to")
        retaking.operator(Retake.bl_idname, icon="FILE_REFRESH")


CLASSES = (GESTICULATE_MT_gestures, GESTICULATE_PT_panel)
