"""FBX, which Blender translates to and from glTF. Retargeting happens on the glTF side."""

from pathlib import Path

import numpy as np

from gesticulate.body.animation import Animation
from gesticulate.face.track import Face
from gesticulate.formats import blender, gltf
from gesticulate.formats.contents import Contents
from gesticulate.formats.gltf.avatar import perform
from gesticulate.formats.gltf.clips import Track, add_clip
from gesticulate.formats.gltf.document import Document, reporting
from gesticulate.formats.gltf.meshopt import decompress
from gesticulate.formats.gltf.nodes import WORLD, NodeTree, set_transform, transform_of
from gesticulate.formats.options import WriteOptions


def read(path: Path) -> Contents:
    glb = blender.fbx_to_glb(path, animated=True)
    with reporting(path):
        return gltf.contents_of(Document.parse(glb), path.stem)


def read_avatar(path: Path) -> Contents:
    return gltf.read_avatar(path)


def check(options: WriteOptions) -> None:
    blender.find()


def write(path: Path, animation: Animation, face: Face | None, options: WriteOptions) -> None:
    """One take, named after the file. An FBX avatar keeps its own nodes, units and axes."""
    document, tracks = perform(animation, face, options)
    with reporting(options.avatar or path):
        decompress(document)
        document.json.pop("animations", None)
        tracks = _lift_scale(document, [_then_rest(document, track) for track in tracks])
        add_clip(document, "take", tracks, animation.fps)
        glb = document.to_glb()
    is_fbx = options.avatar and options.avatar.suffix.lower() == ".fbx"
    fbx = blender.glb_to_fbx(
        glb,
        name=path.stem,
        fps=animation.fps,
        frames=len(animation),
        avatar=options.avatar if is_fbx else None,
        meshes=not options.animation_only,
    )
    path.write_bytes(fbx)


def _then_rest(document: Document, track: Track) -> Track:
    """One more frame, which Blender shows while it exports, so that the file rests unposed."""
    rest = transform_of(document.get("nodes", track.node)).get(track.path, track.values.min(axis=0))
    return track._replace(values=np.vstack([track.values, rest]))


def _lift_scale(document: Document, tracks: list[Track]) -> list[Track]:
    """Blender's bones have no scale at rest, so move the top bone's to a node above it."""
    if not document.all("skins"):
        return tracks
    tree = NodeTree(document)
    joints = {joint for skin in document.all("skins") for joint in skin["joints"]}
    top = next((node for node in tree.lineage(tracks[0].node) if node in joints), None)
    if top is None:
        return tracks
    bone = document.get("nodes", top)
    transform = transform_of(bone)
    scale = transform["scale"][0]
    if np.isclose(scale, 1) or not np.allclose(transform["scale"], scale):
        return tracks
    place = np.divide(transform["translation"], scale).tolist()
    set_transform(bone, transform | {"translation": place, "scale": [1, 1, 1]})
    holder = document.add("nodes", {"name": "Armature", "scale": [scale] * 3, "children": [top]})
    scenes = [scene.get("nodes", []) for scene in document.all("scenes")]
    for siblings in scenes if tree.parents[top] == WORLD else [tree.children[tree.parents[top]]]:
        siblings[:] = [holder if node == top else node for node in siblings]
    return [
        track._replace(values=track.values / scale) if track[:2] == (top, "translation") else track
        for track in tracks
    ]
