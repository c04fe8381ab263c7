"""A character in a document, and the tracks that make it move."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path

import numpy as np

from gesticulate import formats
from gesticulate.body.animation import Animation, joint_spans
from gesticulate.body.interpolation import unflipped
from gesticulate.body.retargeting import SMPLX_RIG, Rig, retarget
from gesticulate.body.retargeting.flesh import flesh_of
from gesticulate.body.retargeting.rejoining import ADDED, Skin, pieces, rejoined
from gesticulate.body.rotations import matrix_to_quaternion, matrix_to_rotvec
from gesticulate.body.smplx import FPS
from gesticulate.errors import GesticulateError
from gesticulate.face.morphs import JOINTS
from gesticulate.face.track import Face
from gesticulate.formats.contents import Contents
from gesticulate.formats.gltf import building, resources, vrm
from gesticulate.formats.gltf.armature import Armature
from gesticulate.formats.gltf.clips import Track
from gesticulate.formats.gltf.document import Document, reporting
from gesticulate.formats.gltf.face import MorphedFace, find_face
from gesticulate.formats.gltf.nodes import WORLD, NodeTree
from gesticulate.formats.gltf.skin import skin_of
from gesticulate.formats.gltf.splicing import spliced
from gesticulate.formats.options import PARTS, WriteOptions, shown_face

_MOST_PIECES = 3
"""Of a plain body's skeleton: a spine and two legs, under hips that move no skin."""


@dataclass(frozen=True, eq=False)
class Avatar:
    document: Document
    tree: NodeTree
    rig: Rig
    nodes: Sequence[int]
    """The node of each of the rig's joints, or `WORLD` for one that it lacks."""

    def body_tracks(self, animation: Animation, unkeyed: Collection[str]) -> list[Track]:
        """`animation`, which is on SMPL-X, as rotations of the nodes and a path for the hips."""
        moved = retarget(animation, SMPLX_RIG, self.rig)
        if WORLD in self.nodes:
            moved.rotations[:, np.equal(self.nodes, WORLD)] = 0
        keyed, loose = self.rig.keyed(unkeyed), self._loose
        joints = [joint for joint in keyed if self.nodes[joint] != WORLD and joint not in loose]
        tracks = self._carried(moved, keyed) if loose else []
        for span in joint_spans(len(joints), len(moved)):
            nodes = [self.nodes[joint] for joint in joints[span]]
            turns = unflipped(self.tree.node_rotations(nodes, moved.rotations[:, joints[span]]))
            tracks += map(Track, nodes, repeat("rotation"), turns.swapaxes(0, 1).astype("f4", "C"))
        if 0 in joints:
            hips, shifts = self.nodes[0], moved.root - self.rig.skeleton.rest[0]
            tracks.insert(1, Track(hips, "translation", self.tree.node_translations(hips, shifts)))
        return tracks

    @property
    def _loose(self) -> list[int]:
        """The joints whose nodes do not hang from the nodes of their parents in the rig."""
        nodes, above = self.nodes, self.tree.parents
        pairs = enumerate(self.rig.skeleton.parents)
        return [
            joint
            for joint, parent in pairs
            if joint
            and WORLD not in (nodes[joint], nodes[parent])
            and above[nodes[joint]] != nodes[parent]
        ]

    def _carried(self, moved: Animation, keyed: Sequence[int]) -> list[Track]:
        """Tracks that take each loose node where its parent in the rig would have."""
        skeleton = self.rig.skeleton
        is_keyed = np.isin(np.arange(len(skeleton)), keyed)[:, None]
        root = moved.root if 0 in keyed else np.broadcast_to(skeleton.rest[0], moved.root.shape)
        turns, points = replace(moved, rotations=moved.rotations * is_keyed, root=root).world()
        tracks = []
        for joint in self._loose:
            node, shifts = self.nodes[joint], points[:, joint] - skeleton.rest[joint]
            quaternions = self.tree.node_rotations(node, matrix_to_rotvec(turns[:, joint]))
            tracks.append(Track(node, "rotation", unflipped(quaternions).astype("f4")))
            tracks.append(Track(node, "translation", self.tree.node_translations(node, shifts)))
        return tracks


def perform(
    animation: Animation, face: Face | None, options: WriteOptions
) -> tuple[Document, list[Track]]:
    """A copy of the avatar that `options` asks for, and the tracks of its body and its face."""
    avatar = options.once(avatar_of)
    shown, exclude = shown_face(animation, face, options)
    morphed = face_of(options, exclude)
    with reporting(options.avatar or Path()):
        tracks = morphed.tracks(avatar.document, shown)
        if options.animation_only:
            document = building.without_meshes(avatar.document, morphed.nodes)
        else:
            document = avatar.document.copy()
    if face is not None:
        animation = morphed.map.posed(animation, face)
    unkeyed = options.unkeyed | {*JOINTS} - {*morphed.map.joints}
    tracks = avatar.body_tracks(animation, unkeyed) + tracks
    if options.retaken:
        moved_by = avatar.rig.figure.moved_by
        legs = {avatar.nodes[joint] for joint in moved_by if moved_by[joint] in PARTS["legs"]}
        tracks = spliced(document, tracks, legs, options.retaken, animation.fps)
    return document, tracks


def face_of(options: WriteOptions, exclude: Collection[str]) -> MorphedFace:
    """The face of the avatar that `options` asks for, less the parts in `exclude`."""
    avatar = options.once(avatar_of)
    with reporting(options.avatar or Path()):
        return find_face(avatar.document, avatar.rig.joints, options.joint_map, exclude)


def load_avatar(path: Path) -> tuple[Document, Armature]:
    """From a glTF, VRM or FBX file."""
    converted = None
    if path.suffix.lower() == ".fbx":
        from gesticulate.formats.blender import fbx_to_glb

        converted = fbx_to_glb(path, animated=False)
    with reporting(path):
        document = (
            _cut_out(Document.parse(converted)) if converted else resources.load(path, images=True)
        )
        nodes = document.all("nodes")
        # A VRM's parts may be rigid, and a file with no meshes at all is a bare rig.
        rigged = vrm.humanoid(document) or any("skin" in node for node in nodes)
        if not rigged and any("mesh" in node for node in nodes):
            raise GesticulateError("its mesh has no skin: an avatar must be rigged to a skeleton")
        return document, Armature(document)


def _cut_out(document: Document) -> Document:
    """FBX has no alpha mode, and Blender's guess, blending, draws teeth through the face."""
    for material in document.all("materials"):
        color = material.get("pbrMetallicRoughness", {}).get("baseColorFactor", (1, 1, 1, 1))
        if material.get("alphaMode") == "BLEND" and color[3] == 1:
            material["alphaMode"] = "MASK"
    return document


def avatar_of(options: WriteOptions) -> Avatar:
    """Read the user's character, or else build the mannequin."""
    if options.avatar is None:
        document = building.mannequin_document()
        return Avatar(document, NodeTree(document), SMPLX_RIG, SMPLX_RIG.origin)
    if options.avatar.suffix.lower() == ".bvh":
        return _bare_rig(options.avatar, options)
    document, armature = load_avatar(options.avatar)
    with reporting(options.avatar):
        skin = skin_of(document, armature.tree, armature.nodes)
        rig, nodes = _body_of(armature, skin, options.joint_map)
        if nodes[0] == WORLD:
            raise GesticulateError("its limbs do not hang from one bone, so it has no hips to move")
        own = Skin(skin.points, skin.weights[:, [armature.nodes.index(node) for node in nodes]])
        flesh = flesh_of(own, rig.skeleton, rig.joints, rig.frames, rig.scale)
    return Avatar(
        document, armature.tree, replace(rig, flesh=flesh, stiff_wrists=WORLD in nodes), nodes
    )


def _body_of(armature: Armature, skin: Skin, joint_map: Mapping[str, str]) -> tuple[Rig, list[int]]:
    """The humanoid and its joints' nodes: by the skin where the nodes are not simply a body."""
    contents, skeleton = armature.at_rest(), armature.skeleton

    def by_skin() -> tuple[Rig, list[int]]:
        body, origin = rejoined(skeleton, skin)
        still = Animation(body, np.zeros((0, len(body), 3)), np.zeros((0, 3)), FPS)
        rig = Contents(still).rig(joint_map)
        return rig, [WORLD if origin[j] == ADDED else armature.nodes[origin[j]] for j in rig.origin]

    count = 0 if contents.humanoid else len(pieces(skeleton, skin))
    if count > _MOST_PIECES:
        with suppress(GesticulateError):
            return by_skin()
    try:
        rig = contents.rig(joint_map)
    except GesticulateError:
        if count:
            with suppress(GesticulateError):
                return by_skin()
        raise
    return rig, [armature.nodes[joint] for joint in rig.origin]


def _bare_rig(path: Path, options: WriteOptions) -> Avatar:
    """BVH has no unit, so a node above its joints gives it a person's size, and Y for up."""
    contents = formats.read_avatar(path)
    with reporting(path):
        rig = contents.rig(options.joint_map)
    document = building.skeleton_document(contents.animation.skeleton)
    building.add_skin(document)
    tree = NodeTree(document)
    holder = {
        "name": "Armature",
        "children": [0],
        "translation": [0, -rig.floor / rig.scale, 0],
        "rotation": matrix_to_quaternion(rig.axes.T).tolist(),
        "scale": [1 / rig.scale] * 3,
    }
    document.get("scenes", 0)["nodes"] = [document.add("nodes", holder)]
    return Avatar(document, tree, rig, rig.origin)
