"""A `Face` on a document's morph targets, and back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.face.morphs import EXPRESSIONS, FaceMap, bind
from gesticulate.face.track import Face
from gesticulate.formats.gltf import vrm
from gesticulate.formats.gltf.clips import Curves, Track
from gesticulate.formats.gltf.document import Document, Json
from gesticulate.formats.gltf.vrm import Morph


@dataclass(frozen=True, eq=False)
class MorphedFace:
    map: FaceMap
    morphs: list[list[Morph]]
    """For each of the map's targets, the morph targets that make it. An expression has several."""

    @property
    def nodes(self) -> set[int]:
        return {morph.node for morphs in self.morphs for morph in morphs}

    def tracks(self, document: Document, face: Face) -> list[Track]:
        """A track for each mesh of the face. Its other morph targets stay as the file sets them."""
        moved: dict[tuple[int, int], Floats] = {}
        for weights, morphs in zip(self.map.weights(face).T, self.morphs, strict=True):
            for index, target, weight, binary in morphs:
                share = (weights > 0.5 if binary else weights) * weight
                moved[index, target] = moved.get((index, target), 0) + share
        tracks = {}
        for index in sorted(self.nodes):
            node = document.get("nodes", index)
            mesh = document.get("meshes", node["mesh"])
            tracks[index] = np.zeros((len(face), _count(mesh)), np.float32)
            tracks[index][:] = node.get("weights") or mesh.get("weights") or 0
        for (index, target), weights in moved.items():
            tracks[index][:, target] = weights.clip(0, 1)
        return [Track(index, "weights", values) for index, values in tracks.items()]

    def channels(self, curves: Curves, times: Floats) -> Floats:
        """The face's channels that a clip shows at these times, (times, 67)."""
        keyed = {n: curves[n, "weights"].at(times) for n in self.nodes if (n, "weights") in curves}
        weights = np.zeros((len(times), len(self.morphs)), np.float32)
        for column, morphs in enumerate(self.morphs):
            node, target, weight, _ = max(morphs, key=lambda morph: morph.weight)
            if node in keyed and weight:
                weights[:, column] = keyed[node][:, target] / weight
        return self.map.channels(weights)


def find_face(
    document: Document,
    joints: Collection[str] = (),
    chosen: Mapping[str, str] = {},
    exclude: Collection[str] = (),
) -> MorphedFace:
    """The face of a glTF or VRM character. The other arguments are those of `morphs.bind`."""
    meshes = {
        index: document.get("meshes", node["mesh"])
        for index, node in enumerate(document.all("nodes"))
        if "mesh" in node
    }
    nodes, names = list(meshes), [morph_names(mesh) for mesh in meshes.values()]
    # Tools that remove morph targets leave the expressions that used them behind.
    expressions = {
        name: kept
        for name, morphs in vrm.expressions(document).items()
        if (kept := [m for m in morphs if 0 <= m.target < _count(meshes[m.node])])
    }
    found = bind(
        names,
        expressions=list(expressions),
        joints=joints,
        look_at=vrm.look_at(document),
        chosen=chosen,
        exclude=exclude,
    )
    morphs = [
        expressions[name] if mesh == EXPRESSIONS else [Morph(nodes[mesh], names[mesh].index(name))]
        for mesh, name in found.targets
    ]
    return MorphedFace(found, morphs)


def morph_names(mesh: Json) -> list[str]:
    """glTF has no place for them, so they are in the extras of the mesh or, in VRM 0.x, a part."""
    for extras in (mesh.get("extras"), mesh["primitives"][0].get("extras")):
        if isinstance(extras, dict) and "targetNames" in extras:
            return [str(name) for name in extras["targetNames"][: _count(mesh)]]
    return []


def _count(mesh: Json) -> int:
    return len(mesh["primitives"][0].get("targets", ()))
