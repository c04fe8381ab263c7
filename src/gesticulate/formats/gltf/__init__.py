"""glTF 2 (.gltf, .glb) and VRM: characters to animate, and skeletal animation to read."""

from dataclasses import replace
from pathlib import Path

from gesticulate.body.animation import Animation
from gesticulate.face.track import Face
from gesticulate.formats.contents import Contents
from gesticulate.formats.gltf import resources
from gesticulate.formats.gltf.armature import Armature
from gesticulate.formats.gltf.avatar import load_avatar, perform
from gesticulate.formats.gltf.clips import add_clip, choose_clip
from gesticulate.formats.gltf.document import Document, reporting
from gesticulate.formats.gltf.face import find_face
from gesticulate.formats.options import WriteOptions


def read(path: Path) -> Contents:
    with reporting(path):
        return contents_of(resources.load(path, images=False), path.stem)


def contents_of(document: Document, name: str) -> Contents:
    """The skeleton and the face, moved by the clip called `name` or else the first that moves."""
    face = find_face(document)
    curves = choose_clip(document, set(Armature(document).nodes), name, face.nodes)
    for (node, path), curve in curves.items():
        if path == "scale":  # a skeleton has one size: the one that the clip starts with
            document.get("nodes", node)["scale"] = curve.values[0].tolist()
    contents = Armature(document).playing(curves)
    return replace(contents, morphed=face.channels(curves, contents.animation.times))


def read_avatar(path: Path) -> Contents:
    return load_avatar(path)[1].at_rest()


def write(path: Path, animation: Animation, face: Face | None, options: WriteOptions) -> None:
    """The clip is named after the file, and comes before those that the avatar has."""
    document, tracks = perform(animation, face, options)
    with reporting(options.avatar or path):
        add_clip(document, path.stem, tracks, animation.fps)
        data = document.to_glb()
    path.write_bytes(data)


def to_glb(animation: Animation, face: Face | None, options: WriteOptions) -> bytes:
    """The avatar, or else the mannequin, with this as its only clip."""
    document, tracks = perform(animation, face, options)
    document.json.pop("animations", None)
    with reporting(options.avatar or Path()):
        add_clip(document, "gestures", tracks, animation.fps)
        return document.to_glb()
