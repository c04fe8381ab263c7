"""Documents made from nothing: a bare skeleton, and the mannequin."""

import numpy as np

from gesticulate.body.mannequin import mannequin
from gesticulate.body.skeleton import Skeleton
from gesticulate.body.smplx import SMPLX
from gesticulate.formats.gltf.accessors import INDICES, VERTICES, add_accessor
from gesticulate.formats.gltf.document import Document, Json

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

    # A material for each colour, since not every engine shows the colours of vertices.
    # Rows are slow to sort, so each colour is told by one number.
    faces = mesh.colors[mesh.faces[:, 0]]
    _, firsts, shades = np.unique(faces @ (1e6, 1e3, 1), return_index=True, return_inverse=True)
    attributes = {
        "POSITION": add_accessor(document, mesh.vertices, VERTICES, bounds=True),
        "NORMAL": add_accessor(document, mesh.normals, VERTICES),
        "JOINTS_0": add_accessor(document, mesh.joints, VERTICES),
        "WEIGHTS_0": add_accessor(document, mesh.weights, VERTICES),
    }
    primitives = []
    for shade, color in enumerate(faces[firsts].tolist()):
        surface = {"baseColorFactor": [*color, 1], "metallicFactor": 0, "roughnessFactor": 0.6}
        material = {"name": f"mannequin{shade}", "pbrMetallicRoughness": surface}
        primitives.append(
            {
                "attributes": attributes,
                "indices": add_accessor(document, mesh.faces[shades == shade].ravel(), INDICES),
                "material": document.add("materials", material),
            }
        )
    shape = document.add("meshes", {"name": "mannequin", "primitives": primitives})
    node = document.add("nodes", {"name": "mannequin", "mesh": shape, "skin": 0})
    document.get("scenes", 0)["nodes"].append(node)
    return document


def without_meshes(document: Document) -> Document:
    """The same nodes, so that a clip binds to the whole avatar by name or by path."""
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
    return bare
