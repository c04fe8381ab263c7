"""Runs inside Blender: installs the zip, as Preferences > Install from Disk does."""

import json
import sys

import bpy

archive = json.loads(sys.argv[-1])["zip"]
bpy.ops.extensions.package_install_files(
    filepath=archive, repo="user_default", enable_on_install=True
)
assert "bl_ext.user_default.gesticulate" in bpy.context.preferences.addons
assert bpy.types.GESTICULATE_PT_panel.is_registered
assert "extensions" in sys.modules["websockets"].__file__

bpy.ops.preferences.addon_disable(module="bl_ext.user_default.gesticulate")
assert not hasattr(bpy.types.Scene, "gesticulate")
assert not bpy.app.handlers.save_pre
