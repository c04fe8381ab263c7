"""Documents made from nothing: a bare skeleton, and the mannequin."""

from collections.abc import Collection

import numpy as np

from gesticulate.body.mannequin import SkinnedMesh, mannequin
from gesticulate.body.mannequin_face import MORPHS
from gesticulate.body.skeleton import Skeleton
from gesticulate.body.smplx import SMPLX
from gesticulate.formats.gltf.accessors import INDICES, VERTICES, add_accessor
from gesticulate.formats.gltf.document import Document, Json
from gesticulate.formats.gltf.face import morph_names

_HIERARCHY = ("name", "children", "matrix", "translation", "rotation", "scale")


def skeleton_document(skeleton: Skeleton) -> Document:
    """A node for each joint, with the joint's index."""
    document = Document()
    joints = zip(skeleton.names, skeleton.offsets, skeleton.children, strict=True)
    for name, offset, children in joints:
        node: Json = {"name": name, "translation": offset.tolist()}
        document.add("nodes", node | ({"children": list(children)} if children else {}))
    document.json["scene"] = document.add("scenes", {"nodes": [0]})
    return document


def add_skin(document: Document) -> None:
    """Declare all the nodes to be joints, without which importers make no armature of them."""
    document.add("skins", {"name": "Armature", "joints": list(range(len(document.all("nodes"))))})


def mannequin_document() -> Document:
    document, mesh = skeleton_document(SMPLX), mannequin()
    add_skin(document)
    unbind = np.tile(np.eye(4), (len(SMPLX), 1, 1))
    unbind[:, 3, :3] = -SMPLX.rest  # matrices are stored by columns
    document.get("skins", 0)["inverseBindMatrices"] = add_accessor(document, unbind)

    face = mesh.morphs.shape[1]
    _add_mesh(document, "mannequin", mesh, range(face, len(mesh.vertices)))
    _add_mesh(document, "face", mesh, range(face))
    return document


def _add_mesh(document: Document, name: str, mesh: SkinnedMesh, own: range) -> None:
    """Put the part of `mesh` that has these vertices in the scene. The first ones can morph."""
    faces = mesh.faces[(own.start <= mesh.faces[:, 0]) & (mesh.faces[:, 0] < own.stop)]
    # A material for each colour, since not every engine shows the colours of vertices.
    # Rows are slow to sort, so each colour is told by one number.
    colors = mesh.colors[faces[:, 0]]
    _, firsts, shades = np.unique(colors @ (1e6, 1e3, 1), return_index=True, return_inverse=True)
    primitives = []
    for shade, color in enumerate(colors[firsts].tolist()):
        surface = {"baseColorFactor": [*color, 1], "metallicFactor": 0, "roughnessFactor": 0.6}
        material = {"name": f"{name}{shade}", "pbrMetallicRoughness": surface}
        used, corners = np.unique(faces[shades == shade].ravel(), return_inverse=True)
        primitive: Json = {
            "attributes": {
                "POSITION": add_accessor(document, mesh.vertices[used], VERTICES, bounds=True),
                "NORMAL": add_accessor(document, mesh.normals[used], VERTICES),
                "JOINTS_0": add_accessor(document, mesh.joints[used], VERTICES),
                "WEIGHTS_0": add_accessor(document, mesh.weights[used], VERTICES),
            },
            "indices": add_accessor(document, corners.astype(faces.dtype), INDICES),
            "material": document.add("materials", material),
        }
        if not own.start:
            shifts = (add_accessor(document, m[used], VERTICES, bounds=True) for m in mesh.morphs)
            primitive["targets"] = [{"POSITION": accessor} for accessor in shifts]
        primitives.append(primitive)
    named = {} if own.start else {"extras": {"targetNames": list(MORPHS)}}
    shape = document.add("meshes", {"name": name, "primitives": primitives, **named})
    node = document.add("nodes", {"name": name, "mesh": shape, "skin": 0})
    document.get("scenes", 0)["nodes"].append(node)


def without_meshes(document: Document, morphed: Collection[int] = ()) -> Document:
    """The same nodes, so that a clip binds to the whole avatar by name or by path.

    glTF can key only the morph targets of a mesh, so each node in `morphed` keeps a stand-in.
    """
    bare = Document()
    for kind, keys in (
        ("nodes", _HIERARCHY),
        ("scenes", ("name", "nodes")),
        ("skins", ("name", "joints")),
    ):
        for entry in document.all(kind):
            bare.add(kind, {key: entry[key] for key in keys if key in entry})
    if "scene" in document.json:
        bare.json["scene"] = document.json["scene"]
    for index in sorted(morphed):
        node = document.get("nodes", index)
        stand_in = _stand_in(bare, document.get("meshes", node["mesh"]), "skin" in node)
        stand_in.setdefault("name", f"mesh_{node['mesh']}")  # what three.js calls it in the avatar
        bare.get("nodes", index)["mesh"] = bare.add("meshes", stand_in)
        bare.get("nodes", index).update({"skin": node["skin"]} if "skin" in node else {})
    return bare


def _stand_in(document: Document, mesh: Json, skinned: bool) -> Json:
    """A speck with the same name, number of primitives and morph targets, which tracks bind by."""
    speck = {"POSITION": add_accessor(document, np.eye(3) / 1000, VERTICES, bounds=True)}
    attributes = dict(speck)
    if skinned:
        attributes["JOINTS_0"] = add_accessor(document, np.zeros((3, 4), np.uint8), VERTICES)
        attributes["WEIGHTS_0"] = add_accessor(document, np.eye(4)[[0, 0, 0]], VERTICES)
    view = document.get("accessors", speck["POSITION"])["bufferView"]
    document.get("bufferViews", view)["byteStride"] = 12
    parts = [
        {"attributes": attributes, "targets": [speck] * len(part["targets"])}
        for part in mesh["primitives"]
    ]
    named = {"extras": {"targetNames": names}} if (names := morph_names(mesh)) else {}
    return (
        {key: mesh[key] for key in ("name", "weights") if key in mesh}
        | named
        | {"primitives": parts}
    )
