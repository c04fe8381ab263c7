"""Runs inside Blender: does the job that `job.json` describes, in the folder that it is given."""

# mypy: disable-error-code="import-not-found, import-untyped"

import json
import sys
from pathlib import Path
from typing import Any

import bpy

sys.path.append(str(Path(__file__).parent))
from fbx_file import FbxFile

_PROPERTIES = {"location": "Lcl Translation", "rotation_quaternion": "Lcl Rotation"}


def fbx_to_glb(folder: Path, job: dict[str, Any]) -> Path:
    import_fbx(job["fbx"], animated=job["animated"])
    if not bpy.data.armatures:
        raise ValueError("it has no skeleton, so no skin and no skeletal animation")
    if job["animated"]:
        remove_meshes()
    result = folder / "made.glb"
    from_the_start = {"export_anim_slide_to_zero": True} if bpy.app.version >= (3, 6) else {}
    bpy.ops.export_scene.gltf(
        filepath=str(result), export_animations=job["animated"], **from_the_start
    )
    return result


def glb_to_fbx(folder: Path, job: dict[str, Any]) -> Path:
    set_rate(job["fps"])
    import_glb(folder / "given.glb")
    original = FbxFile(job["fbx"]) if job["fbx"] else None
    if original:
        move_onto(job["fbx"])
    if not job["meshes"]:
        remove_meshes()
    prepare_images(folder)

    scene = bpy.context.scene
    set_rate(job["fps"])
    scene.name, scene.frame_start, scene.frame_end = job["name"], 0, job["frames"] - 1
    scene.frame_set(job["frames"])  # the pose that is showing becomes the file's rest pose
    centimetres, (up, forward) = original.space() if original else (100, ("Y", "-Z"))
    result = folder / "made.fbx"
    bpy.ops.export_scene.fbx(
        filepath=str(result),
        axis_up=up,
        axis_forward=forward,
        apply_scale_options="FBX_SCALE_UNITS",
        global_scale=100 / centimetres,
        add_leaf_bones=False,
        use_mesh_modifiers=False,  # applying them would lose the shape keys
        mesh_smooth_type="FACE",
        path_mode="COPY",
        embed_textures=True,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0,
    )
    made = FbxFile(str(result))
    made.set_unit(centimetres)
    made.keep_tracks(keyed_properties())
    if original:  # Blender puts a node above a skeleton that has none
        made.dissolve({rig.name for rig in armatures()} - set(original.model_names().values()))
    made.save(str(result))
    return result


def import_fbx(path: str, *, animated: bool) -> None:
    FbxFile(path)  # the importer itself does not notice every cut
    bpy.ops.import_scene.fbx(
        filepath=path, use_anim=animated, anim_offset=0, use_image_search=False
    )
    for rig in armatures():  # a connected bone cannot translate, and the hips must
        bpy.context.view_layer.objects.active = rig
        bpy.ops.object.mode_set(mode="EDIT")
        for bone in rig.data.edit_bones:
            bone.use_connect = False
        bpy.ops.object.mode_set(mode="OBJECT")
    for material in bpy.data.materials:
        # Old exporters mark an opaque material in a way that Blender reads as wholly clear.
        for node in material.node_tree.nodes if material.node_tree else ():
            alpha = node.inputs.get("Alpha")
            if alpha and not alpha.is_linked and alpha.default_value == 0:
                alpha.default_value = 1
    for image in list(bpy.data.images):
        if not image.size[0]:  # missing, or some other kind of file, which must not be embedded
            bpy.data.images.remove(image)


def move_onto(fbx: str) -> None:
    """Swap the character for the FBX that it was made from, and keep the movement."""
    actions = {}
    for name, owner in animatable():
        if (data := owner.animation_data) and data.action:
            actions[name] = data.action, getattr(data, "action_slot", None)
    for kind in ("objects", "meshes", "armatures", "materials", "images"):
        bpy.data.batch_remove(list(getattr(bpy.data, kind)))
    import_fbx(fbx, animated=False)
    for rig in armatures():
        for bone in rig.pose.bones:
            bone.matrix_basis.identity()
    for name, owner in animatable():
        if name in actions:
            if isinstance(owner, bpy.types.Object):
                owner.rotation_mode = "QUATERNION"
            data = owner.animation_data_create()
            data.action, slot = actions[name]
            if slot:  # since Blender 4.4
                data.action_slot = slot


def animatable() -> list[tuple[object, Any]]:
    """Objects and sets of shape keys, each with a name that survives the trip through glTF."""
    shapes = [(tuple(keys.key_blocks.keys()[1:]), keys) for keys in bpy.data.shape_keys]
    return [*bpy.data.objects.items(), *shapes]


def keyed_properties() -> set[tuple[str, str]]:
    """The names of the bones and objects that have curves, with FBX's name for what they drive."""
    keyed = set()
    for thing in bpy.data.objects:
        if not (thing.animation_data and (action := thing.animation_data.action)):
            continue
        strips = [strip for layer in getattr(action, "layers", ()) for strip in layer.strips]
        holders = [bag for strip in strips for bag in strip.channelbags] or [action]
        for path in {curve.data_path for holder in holders for curve in holder.fcurves}:
            owner, _, channel = path.rpartition(".")
            if channel in _PROPERTIES and (thing.pose or not owner):
                name = thing.path_resolve(owner).name if owner else thing.name
                keyed.add((name, _PROPERTIES[channel]))
    return keyed


def prepare_images(folder: Path) -> None:
    """Engines do not read WebP out of an FBX."""
    for index, image in enumerate(bpy.data.images):
        if image.size[0] and image.file_format == "WEBP":
            plain = bpy.data.images.new(image.name, *image.size, alpha=True)
            plain.colorspace_settings.name = image.colorspace_settings.name
            plain.pixels = image.pixels[:]
            plain.filepath_raw, plain.file_format = str(folder / f"texture{index}.png"), "PNG"
            plain.save()
            image.user_remap(plain)


def armatures() -> list[Any]:
    return [thing for thing in bpy.context.scene.objects if thing.type == "ARMATURE"]


def remove_meshes() -> None:
    """Curves need something to drive, so a mesh whose shape keys move keeps a speck of itself."""
    for thing in [thing for thing in bpy.data.objects if thing.type == "MESH"]:
        if thing.data.shape_keys and thing.data.shape_keys.animation_data:
            reduce_to_speck(thing.data)
        elif not thing.children:
            bpy.data.objects.remove(thing)


def reduce_to_speck(data: Any) -> None:
    import bmesh  # which the bpy package has only once it is imported itself

    mesh = bmesh.new()
    mesh.from_mesh(data)
    bmesh.ops.delete(mesh, geom=mesh.faces[1:], context="FACES")
    first, *_ = mesh.verts
    shapes = mesh.verts.layers.shape.values()
    for vertex in mesh.verts:
        vertex.co = first.co.lerp(vertex.co, 0.01)
        for order, shape in enumerate(shapes):  # importers drop a shape that moves nothing
            vertex[shape] = vertex.co * (1.001 if order else 1)
    mesh.to_mesh(data)
    data.materials.clear()


def import_glb(path: Path) -> None:
    """With each bone's own axes and rest pose, and none of the objects that the importer adds."""
    bpy.ops.import_scene.gltf(
        filepath=str(path), bone_heuristic="BLENDER", guess_original_bind_pose=False
    )
    widgets = {bone.custom_shape for rig in armatures() for bone in rig.pose.bones}
    bpy.data.batch_remove(widgets - {None})
    # A skinned mesh whose shapes move is put in a new object, and an empty one keeps its name.
    for thing in [thing for thing in bpy.data.objects if thing.type == "MESH"]:
        husk = bpy.data.objects.get(thing.data.name)
        if husk and husk.type == "EMPTY" and not husk.children:
            bpy.data.objects.remove(husk)
            thing.name = thing.data.name


def set_rate(fps: float) -> None:
    render = bpy.context.scene.render
    render.fps, render.fps_base = round(fps), round(fps) / fps


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    task = {"fbx_to_glb": fbx_to_glb, "glb_to_fbx": glb_to_fbx}[job["task"]]
    try:
        if bpy.app.version < (3, 4):
            raise ValueError(
                f"FBX needs Blender 3.4 or later, and this is {bpy.app.version_string}"
            )
        bpy.ops.wm.read_factory_settings(use_empty=True)
        task(folder, job).rename(folder / "result")
    except Exception as error:  # Blender's operators put whole tracebacks in their messages
        lines = [line for line in str(error).splitlines() if line and "Location:" not in line]
        problem = lines[-1] if lines else repr(error)
        prefix = "" if isinstance(error, ValueError) else "Blender could not convert it: "
        (folder / "problem.txt").write_text(prefix + problem, "utf-8", "replace")


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
