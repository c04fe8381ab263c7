"""Several characters in one document, each in its place, with one clip for them all."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gesticulate.body.animation import Animation
from gesticulate.body.retargeting import Rig
from gesticulate.body.rotations import matrix_to_quaternion, rotvec_to_matrix
from gesticulate.face.track import Face
from gesticulate.formats.gltf.accessors import INDICES, VERTICES, add_accessor
from gesticulate.formats.gltf.avatar import avatar_of, perform
from gesticulate.formats.gltf.clips import add_clip
from gesticulate.formats.gltf.document import Document, Json
from gesticulate.formats.gltf.meshopt import decompress
from gesticulate.formats.options import WriteOptions

_KINDS = (
    "nodes", "meshes", "skins", "materials", "textures", "images", "samplers", "accessors",
    "bufferViews",
)  # fmt: skip
_REFERENCES = {
    "children": "nodes", "joints": "nodes", "skeleton": "nodes", "mesh": "meshes", "skin": "skins",
    "material": "materials", "index": "textures", "source": "images", "sampler": "samplers",
    "indices": "accessors", "inverseBindMatrices": "accessors", "bufferView": "bufferViews",
}  # fmt: skip
"""For each key that holds an index or a list of them, what they refer to."""
_KEPT_EXTENSIONS = "KHR_materials_", "KHR_texture_", "KHR_draco_", "KHR_mesh_quant", "EXT_texture_"
"""Those that need nothing at the top of a document. A VRM's own do, so it becomes plain glTF."""
_BELIEVABLE = 0.2, 5
_PELVIS_ABOVE_SEAT = 0.13


class Member(NamedTuple):
    name: str
    animation: Animation
    """From the origin, facing +Z."""
    face: Face | None
    options: WriteOptions
    x: float
    z: float
    facing: float


def size_of(rig: Rig) -> float:
    """Against the mannequin's: its own, unless its file's unit is plainly not the metre."""
    return rig.scale if _BELIEVABLE[0] < rig.scale < _BELIEVABLE[1] else 1


def ensemble_glb(name: str, members: Sequence[Member], seated: Collection[str]) -> bytes:
    """Those who are named in `seated` get a block to sit on."""
    whole, tracks, roots = Document(), [], []
    for member in members:
        rig = member.options.once(avatar_of).rig
        document, own = perform(member.animation, member.face, member.options)
        first, tops = _append(whole, document)
        tracks += [track._replace(node=track.node + first) for track in own]
        size, turn = size_of(rig), rotvec_to_matrix(np.array([0, member.facing, 0.0]))
        holder = {
            "name": member.name,
            "children": tops,
            "translation": [member.x, -float(rig.floor) * size / rig.scale, member.z],
            "rotation": matrix_to_quaternion(turn @ rig.axes.T).tolist(),
            "scale": [size / rig.scale] * 3,
        }
        roots.append(whole.add("nodes", holder))
        if member.name in seated:
            height = size * float(member.animation.root[0, 1] - _PELVIS_ABOVE_SEAT)
            seat = {
                "name": f"{member.name}'s seat",
                "mesh": _block(whole),
                "translation": [member.x, 0, member.z],
                "rotation": matrix_to_quaternion(turn).tolist(),
                "scale": [0.42 * size, height, 0.42 * size],
            }
            roots.append(whole.add("nodes", seat))
    whole.json["scene"] = whole.add("scenes", {"nodes": roots})
    add_clip(whole, name, tracks, members[0].animation.fps)
    return whole.to_glb()


def _append(whole: Document, part: Document) -> tuple[int, list[int]]:
    """Move the part's objects in. Returns the index that its first node gets, and its top nodes."""
    decompress(part)
    offsets = {kind: len(whole.all(kind)) for kind in _KINDS}
    start = whole.append(bytes(part.binary))["byteOffset"]
    for view in part.all("bufferViews"):
        view["byteOffset"] = view.get("byteOffset", 0) + start
    for kind in _KINDS:
        for entry in part.all(kind):
            for each in _objects(entry):
                _renumber(each, offsets)
            for primitive in entry.get("primitives", ()):
                for named in (primitive["attributes"], *primitive.get("targets", ())):
                    named.update({key: at + offsets["accessors"] for key, at in named.items()})
            whole.add(kind, entry)
    for key in ("extensionsUsed", "extensionsRequired"):
        if names := {*whole.json.get(key, ()), *filter(_is_kept, part.json.get(key, ()))}:
            whole.json[key] = sorted(names)
    below = {child for node in part.all("nodes") for child in node.get("children", ())}
    shown = part.all("scenes") and part.get("scenes", part.json.get("scene", 0))["nodes"]
    tops = (node + offsets["nodes"] for node in shown or range(len(part.all("nodes"))))
    return offsets["nodes"], [node for node in tops if node not in below]


def _objects(value: Any) -> Iterator[Json]:
    """Each JSON object in `value`, outermost first, less what is the author's own."""
    if isinstance(value, dict):
        yield value
        value = [inner for key, inner in value.items() if key != "extras"]
    for inner in value if isinstance(value, list) else ():
        yield from _objects(inner)


def _renumber(entry: Json, offsets: dict[str, int]) -> None:
    entry.pop("camera", None)
    if kept := {k: v for k, v in entry.pop("extensions", {}).items() if _is_kept(k)}:
        entry["extensions"] = kept
    for key in entry.keys() & _REFERENCES:
        if not isinstance(entry[key], dict):  # as a sparse accessor's indices are
            entry[key] = np.add(entry[key], offsets[_REFERENCES[key]]).tolist()


def _is_kept(extension: str) -> bool:
    return extension.startswith(_KEPT_EXTENSIONS) and extension != "KHR_materials_variants"


def _block(document: Document) -> int:
    """A mesh of a unit cube that stands on the origin."""
    corners = np.indices((2, 2, 2)).reshape(3, -1).T - (0.5, 0, 0.55)
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    faces = np.array(sides, np.uint16)[:, [0, 1, 2, 0, 2, 3]].ravel()
    surface = {"baseColorFactor": [0.35, 0.33, 0.3, 1], "metallicFactor": 0}
    primitive = {
        "attributes": {"POSITION": add_accessor(document, corners, VERTICES, bounds=True)},
        "indices": add_accessor(document, faces, INDICES),
        "material": document.add("materials", {"name": "seat", "pbrMetallicRoughness": surface}),
    }
    return document.add("meshes", {"name": "seat", "primitives": [primitive]})
