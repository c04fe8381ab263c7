"""The rigs that a client may ask for, and a `Motion` as the rotations of their nodes."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, TypeAdapter, ValidationError, model_validator

from gesticulate.body.retargeting import SMPLX_RIG, retarget
from gesticulate.body.smplx import FACE, SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.face import morphs
from gesticulate.face.morphs import FaceMap, LookAt
from gesticulate.face.sets import channels_of_joints, completed
from gesticulate.face.track import CHANNELS, Face
from gesticulate.formats.gltf import vrm
from gesticulate.formats.gltf.armature import Armature
from gesticulate.formats.gltf.avatar import Avatar
from gesticulate.formats.gltf.building import skeleton_document
from gesticulate.formats.gltf.document import Document, Json, reporting
from gesticulate.formats.gltf.nodes import WORLD, NodeTree
from gesticulate.formats.html import stance_of
from gesticulate.formats.joint_map import read_joint_map
from gesticulate.formats.options import EYES, PARTS
from gesticulate.formats.vrma import bare_humanoid
from gesticulate.motion import Motion
from gesticulate.records import Settings, first_problem
from gesticulate.server.limits import LIMITS, Name
from gesticulate.server.poses import Poses

VRM_PRESETS = ("aa", "ih", "ou", "ee", "oh", "blink", "lookLeft", "lookRight", "lookUp", "lookDown")
_OPEN_MOUTH = morphs.bind([], expressions=["aa"])

type Vector = tuple[float, float, float]


class OwnSkeleton(Settings):
    """A client's nodes at rest, as glTF has them, and the names of its face's shapes."""

    names: list[Name] = Field(min_length=1, max_length=LIMITS.joints)
    parents: list[int]
    translations: list[Vector]
    rotations: list[tuple[float, float, float, float]] | None = None
    scales: list[Vector] | None = None
    humanoid: dict[Name, Name] = Field({}, max_length=LIMITS.joints)
    """VRM 1.0's names to the skeleton's."""
    map: dict[Name, Name] = Field({}, max_length=LIMITS.joints)
    morphs: list[list[Name]] = Field([], max_length=LIMITS.joints)
    """The names of each mesh's morph targets."""
    expressions: list[Name] = Field([], max_length=LIMITS.joints)
    look_at: LookAt | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for name in ("parents", "translations", "rotations", "scales"):
            if (values := getattr(self, name)) is not None and len(values) != len(self.names):
                raise ValueError(f"there are {len(self.names)} names but {len(values)} {name}")
        if not all(-1 <= parent < len(self.names) for parent in self.parents):
            raise ValueError("a parent must be an index into names, or -1")
        return self


RigChoice = Annotated[
    Annotated[Literal["smplx", "vrm"], Tag("name")] | Annotated[OwnSkeleton, Tag("skeleton")],
    Discriminator(lambda rig: "name" if isinstance(rig, str) else "skeleton"),
]
_RIGS: TypeAdapter[RigChoice] = TypeAdapter(RigChoice)


def parse_rig(text: str) -> RigChoice:
    """Read a form's field, which holds a rig's name or a skeleton as JSON."""
    text = text.removeprefix("\ufeff").strip()
    try:
        return _RIGS.validate_python(text.lower()) if text.isalpha() else _RIGS.validate_json(text)
    except ValidationError as error:
        raise GesticulateError(f"rig.{first_problem(error):.300}") from error


class Poser:
    """Retargets motion to one rig. It keeps no state, so streams on that rig can share a call."""

    def __init__(
        self, avatar: Avatar, face: FaceMap, unkeyed: set[str], names: Mapping[str, str] = {}
    ) -> None:
        self._rig, self._tree, self._face = avatar.rig, avatar.tree, face
        self._keyed = avatar.rig.keyed(unkeyed)
        own = (avatar.rig.skeleton.names[joint] for joint in self._keyed)
        self.joints = [names.get(name, name) for name in own]
        """The first is the hips."""
        self.nodes = [avatar.nodes[joint] for joint in self._keyed]
        # Motion starts over the origin, and a character may have been modelled elsewhere.
        hips, up = avatar.rig.skeleton.rest[0], avatar.rig.axes[:, 1]
        self._home = hips if avatar.rig is SMPLX_RIG else up * (hips @ up)

    def pose(self, motion: Motion) -> Poses:
        """The nodes' local rotations, the hips' translation, and the face."""
        face = face_of(motion)
        is_own = self._rig is SMPLX_RIG  # whose jaw and eyes the motion has turned already
        body = motion.animation if is_own else self._face.posed(motion.animation, face)
        moved = retarget(body, SMPLX_RIG, self._rig)
        return Poses(
            self._tree.node_rotations(self.nodes, moved.rotations[:, self._keyed]),
            self._tree.node_translations(self.nodes[0], moved.root - self._home),
            _OPEN_MOUTH.weights(face)[:, 0],
            face.visemes,
            face.blendshapes,
        )

    def describe(self) -> Json:
        """The fields of a `ready` message that depend on the rig."""
        moved_by = [self._rig.figure.moved_by[joint] for joint in self._keyed]
        pairs = list(zip(self.joints, moved_by, strict=True))
        shapes = self._face.as_data()
        for shape in shapes:
            shape["parts"] = [p for p, own in morphs.PARTS.items() if own & shape["gains"].keys()]
        return {
            "joints": self.joints,
            "indices": self.nodes,
            "root": self.joints[0],
            "root_rest": self._tree.node_translations(self.nodes[0], np.zeros(3)).tolist(),
            "parts": {part: [j for j, by in pairs if by in own] for part, own in PARTS.items()},
            "stance": stance_of(self._rig),
            "channels": CHANNELS,
            "shapes": shapes,
            "face": self._face.summary(),
        }


def face_of(motion: Motion) -> Face:
    return motion.face or completed(channels_of_joints(motion.animation.rotations[:, FACE]))


def poser_for(rig: RigChoice) -> Poser:
    if isinstance(rig, str):
        return _named(rig)
    with reporting(Path("the rig")):
        avatar = _own(rig)
        face = morphs.bind(
            rig.morphs,
            expressions=rig.expressions,
            joints=avatar.rig.joints,
            look_at=rig.look_at,
            chosen=read_joint_map(rig.map),
        )
        poser = Poser(avatar, face, unkeyed={*morphs.JOINTS} - {*face.joints})
        # What would fail later, as a flattened node does, must fail here and not in a batch.
        trial = poser.pose(Motion(np.zeros((1, 3 * len(SMPLX))), np.zeros((1, 3))))
        if not (np.isfinite(trial.rotations).all() and np.isfinite(trial.root).all()):
            raise GesticulateError("it cannot be posed")
    return poser


@cache
def _named(name: str) -> Poser:
    if name == "vrm":  # how far a VRM's eyes may turn is for its own file to say
        return Poser(bare_humanoid(), morphs.bind([], expressions=VRM_PRESETS), EYES, vrm.BONES)
    document = skeleton_document(SMPLX_RIG.skeleton)
    avatar = Avatar(document, NodeTree(document), SMPLX_RIG, SMPLX_RIG.origin)
    return Poser(avatar, morphs.bind([]), unkeyed=set())


def _own(skeleton: OwnSkeleton) -> Avatar:
    nodes: list[Json] = [{"name": name, "children": []} for name in skeleton.names]
    for key in ("translation", "rotation", "scale"):
        for node, value in zip(nodes, getattr(skeleton, f"{key}s") or (), strict=False):
            node[key] = value
    for child, parent in enumerate(skeleton.parents):
        if parent != WORLD:
            nodes[parent]["children"].append(child)
    declared = {
        ours: skeleton.humanoid[its] for ours, its in vrm.BONES.items() if its in skeleton.humanoid
    }
    document = Document({"nodes": nodes})
    armature = Armature(document)
    rig = armature.at_rest().rig(declared | read_joint_map(skeleton.map))
    moved = [armature.nodes[joint] for joint in rig.origin]
    if moved[0] == WORLD:
        raise GesticulateError("its limbs do not hang from one bone")
    if len(rig.figure.origin) > LIMITS.moving_joints:
        raise GesticulateError(f"over {LIMITS.moving_joints} of its joints would move")
    return Avatar(document, armature.tree, rig, moved)
