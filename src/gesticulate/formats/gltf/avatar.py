"""A character in a document, and the tracks that make it move."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

from gesticulate import formats
from gesticulate.body.animation import Animation, joint_spans
from gesticulate.body.interpolation import unflipped
from gesticulate.body.retargeting import SMPLX_RIG, Rig, retarget
from gesticulate.body.rotations import matrix_to_quaternion
from gesticulate.errors import GesticulateError
from gesticulate.face.morphs import JOINTS
from gesticulate.face.track import Face
from gesticulate.formats.gltf import building, resources, vrm
from gesticulate.formats.gltf.armature import Armature
from gesticulate.formats.gltf.clips import Track
from gesticulate.formats.gltf.document import Document, reporting
from gesticulate.formats.gltf.face import MorphedFace, find_face
from gesticulate.formats.gltf.nodes import WORLD, NodeTree
from gesticulate.formats.options import WriteOptions, shown_face


@dataclass(frozen=True, eq=False)
class Avatar:
    document: Document
    tree: NodeTree
    rig: Rig
    nodes: Sequence[int]
    """The node of each of the rig's joints."""

    def body_tracks(self, animation: Animation, unkeyed: Collection[str]) -> list[Track]:
        """`animation`, which is on SMPL-X, as rotations of the nodes and a path for the hips."""
        moved = retarget(animation, SMPLX_RIG, self.rig)
        joints = self.rig.keyed(unkeyed)
        tracks: list[Track] = []
        for span in joint_spans(len(joints), len(moved)):
            nodes = [self.nodes[joint] for joint in joints[span]]
            turns = unflipped(self.tree.node_rotations(nodes, moved.rotations[:, joints[span]]))
            tracks += map(Track, nodes, repeat("rotation"), turns.swapaxes(0, 1).astype("f4", "C"))
        if 0 in joints:
            hips, shifts = self.nodes[0], moved.root - self.rig.skeleton.rest[0]
            tracks.insert(1, Track(hips, "translation", self.tree.node_translations(hips, shifts)))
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
    return document, avatar.body_tracks(animation, unkeyed) + tracks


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
        rig = armature.at_rest().rig(options.joint_map)
        nodes = [armature.nodes[joint] for joint in rig.origin]
        if nodes[0] == WORLD:
            raise GesticulateError("its limbs do not hang from one bone, so it has no hips to move")
    return Avatar(document, armature.tree, rig, nodes)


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
