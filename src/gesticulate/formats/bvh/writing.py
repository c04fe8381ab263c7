"""BVH out: on SMPL-X in metres, or on the hierarchy of an avatar."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from gesticulate import formats
from gesticulate.arrays import Floats, spans
from gesticulate.body.animation import Animation, joint_spans
from gesticulate.body.euler import continuous, matrix_to_euler
from gesticulate.body.retargeting import SMPLX_RIG, Rig, retarget
from gesticulate.body.rotations import rotvec_to_matrix
from gesticulate.body.skeleton import Skeleton
from gesticulate.body.smplx import SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.face.morphs import bind
from gesticulate.face.track import Face
from gesticulate.files import check_readable
from gesticulate.formats.bvh import hierarchy
from gesticulate.formats.bvh.hierarchy import POSITIONS, Node
from gesticulate.formats.bvh.numbers import table_to_text
from gesticulate.formats.bvh.reading import load
from gesticulate.formats.options import WriteOptions

_ROTATIONS = ["Zrotation", "Xrotation", "Yrotation"]
_CACHED_FRAMES = 128


def write(path: Path, animation: Animation, face: Face | None, options: WriteOptions) -> None:
    rig, (nodes, joints, places) = options.once(_layout)
    if face is not None and options.avatar:
        animation = bind([]).posed(animation, face)
    animation = retarget(animation, SMPLX_RIG, rig)
    values = _angles(animation, nodes, joints)
    decimals = np.full(values.shape[1], 4)
    # The hips move by their own position channels, or else by the nearest above them.
    carrier = joints.index(0)
    while not nodes[carrier].translates:
        carrier = nodes[carrier].parent
    for node, columns in enumerate(hierarchy.columns(nodes)):
        place = places[node] + (animation.root - rig.skeleton.rest[0] if node == carrier else 0)
        for channel, column in columns.items():
            if channel in POSITIONS:
                values[:, column], decimals[column] = place[..., POSITIONS.index(channel)], 6
            elif channel.endswith("scale"):
                values[:, column] = 1

    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(options.once(_hierarchy))
        file.write(f"MOTION\nFrames: {len(values)}\nFrame Time: {1 / animation.fps:.9f}\n")
        for span in spans(len(values), _CACHED_FRAMES):
            file.write(table_to_text(values[span], decimals))
            options.progress("Writing", span.stop / len(values))


Layout = tuple[list[Node], list[int | None], Floats]
"""The nodes; each one's joint in the rig, if any; and their position channels' values at rest."""


def _layout(options: WriteOptions) -> tuple[Rig, Layout]:
    """Whatever height a character rests at, it is written standing on a floor at zero."""
    if options.avatar is None:
        return SMPLX_RIG, _new_layout(SMPLX)
    if options.avatar.suffix.lower() != ".bvh":
        rig = formats.read_rig(options.avatar, options.joint_map)
        return replace(rig, floor=0), _new_layout(rig.skeleton)

    check_readable(options.avatar)
    document = load(options.avatar)
    contents, nodes = document.contents(), document.nodes
    with formats.naming(options.avatar):
        rig, skeleton = contents.rig(options.joint_map), contents.animation.skeleton
        if not any(nodes[node].translates for node in skeleton.lineage(rig.origin[0])):
            raise GesticulateError("it has no position channels to move its hips by")
    places = skeleton.offsets.copy()
    for node, (_, omitted) in document.positions().items():
        places[node] -= omitted
    joints = {node: joint for joint, node in enumerate(rig.origin)}
    return replace(rig, floor=0), (nodes, [joints.get(n) for n in range(len(nodes))], places)


def _hierarchy(options: WriteOptions) -> str:
    _, (nodes, _, _) = options.once(_layout)
    return hierarchy.text(nodes)


def _new_layout(skeleton: Skeleton) -> Layout:
    """The root's offset is zero, since tools disagree on whether to add it to its channels."""
    nodes: list[Node] = []
    joints: list[int | None] = []

    def add(joint: int, parent: int) -> None:
        offset = skeleton.offsets[joint].astype(float) * bool(joint)
        name = "_".join(skeleton.names[joint].replace("{", " ").replace("}", " ").split())
        channels = _ROTATIONS if joint else [*POSITIONS, *_ROTATIONS]
        node = len(nodes)
        nodes.append(Node(name or f"joint{joint}", parent, False, tuple(offset.round(6)), channels))
        joints.append(joint)
        for child in skeleton.children[joint]:
            add(child, node)
        if not skeleton.children[joint]:
            nodes.append(Node("", node, True, tuple(_tip(skeleton, joint).round(6))))
            joints.append(None)

    add(0, -1)
    return nodes, joints, np.tile(skeleton.rest[0], (len(nodes), 1))


def _tip(skeleton: Skeleton, joint: int) -> Floats:
    """Where a last bone ends. Toes, jaw and eyes point ahead, and the rest carry on."""
    offset = skeleton.offsets[joint].astype(float)
    if skeleton is not SMPLX or skeleton.names[joint].endswith("3"):
        return offset * 0.9
    if skeleton.names[joint] == "jaw":
        return np.array([0, -0.05, 0.08])
    return offset * (0.5, 0, 0.5) if "foot" in skeleton.names[joint] else np.array([0, 0, 0.02])


def _angles(animation: Animation, nodes: list[Node], joints: list[int | None]) -> Floats:
    """A table of every channel in every frame, with the rotations filled in, in degrees."""
    values = np.zeros((len(animation), sum(len(node.channels) for node in nodes)), np.float32)
    by_order = defaultdict(list)
    for node, joint, columns in zip(nodes, joints, hierarchy.columns(nodes), strict=True):
        if joint is not None and node.order:
            by_order[node.order].append([joint, *(columns[f"{a}rotation"] for a in node.order)])
    for own, rows in by_order.items():
        # A joint with fewer than three axes takes the part of its turn that is about those.
        order = own + "".join(axis for axis in "XYZ" if axis not in own)
        for span in joint_spans(len(rows), len(animation)):
            table = np.array(rows[span])
            matrices = rotvec_to_matrix(animation.rotations[:, table[:, 0]])
            angles = np.degrees(continuous(matrix_to_euler(matrices, order)))
            values[:, table[:, 1:]] = angles[..., : len(own)]
    return values
