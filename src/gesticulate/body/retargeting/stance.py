"""A skeleton's way of standing: a pose to start from, its left and right, and which way is up."""

from itertools import permutations, product

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.body.retargeting.names import SIDES
from gesticulate.body.rotations import directions_to_matrix, rotvec_to_matrix
from gesticulate.body.skeleton import Skeleton
from gesticulate.errors import GesticulateError

X, Y, Z = np.eye(3)
_SIGNED = [
    np.eye(3)[list(order)] * signs
    for order in permutations(range(3))
    for signs in product((1, -1), repeat=3)
]
QUARTER_TURNS = np.array([turn for turn in _SIGNED if np.linalg.det(turn) > 0])


def length(vectors: Floats) -> Floats:
    return np.sqrt(np.vecdot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]


def frame(first: Floats, second: Floats) -> Floats:
    """Axes as columns: along `first`, as near to `second` as can be, and their cross product."""
    first = unit(first)
    normal = np.cross(first, unit(second))
    if np.linalg.norm(normal) < 1e-6:
        return directions_to_matrix(X, first)
    return np.stack([first, np.cross(unit(normal), first), unit(normal)], axis=1)


def squared(turn: Floats) -> Floats:
    """The nearest rotation that is made of quarter turns about the axes."""
    return QUARTER_TURNS[np.einsum("nij,ij->n", QUARTER_TURNS, turn).argmax()]


def pair(points: Floats, joints: dict[str, int], part: str) -> Floats:
    """A joint's left and right entries, (..., 2, 3), from all joints', (..., joints, 3)."""
    return points[..., [joints[f"{side}_{part}"] for side in SIDES], :]


def is_pose(rest: Floats, joints: dict[str, int]) -> bool:
    """Whether the rest is a body that stands. Some exporters lay every bone along one axis."""
    hips, shoulders = pair(rest, joints, "hip"), pair(rest, joints, "shoulder")
    trunk, across = shoulders.mean(0) - hips.mean(0), unit(hips[0] - hips[1])
    legs = unit(pair(rest, joints, "ankle") - hips)
    arms = unit(pair(rest, joints, "wrist") - shoulders)
    level = np.abs(legs @ unit(trunk)).max() < 0.5 and np.abs(legs @ across).max() < 0.5
    if level and (arms @ legs.T).min() > 0.7:
        raise GesticulateError("the skeleton is not a humanoid: it stands on four legs")
    width = abs((shoulders[0] - shoulders[1]) @ across) / max(np.linalg.norm(trunk), 1e-12)
    return (legs @ unit(trunk)).max() < -0.5 and (arms @ unit(trunk)).max() < 0.9 and width > 0.2


def usual_pose(sample: Animation, joints: dict[str, int]) -> Floats:
    """Local rotations that make a body of a rest that is none: each joint's mean in the motion.

    The trunk's are squared off, so that a clip's slouch or bowed head does not count as upright,
    and the fingers are left straight.
    """
    left, _, right = np.linalg.svd(rotvec_to_matrix(sample.rotations).mean(axis=0, dtype=float))
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    local = left @ right
    skeleton = sample.skeleton
    tops = [joints.get("head", 0), *(skeleton.parents[joints[f"{s}_shoulder"]] for s in SIDES)]
    for joint in {joint for top in tops for joint in skeleton.lineage(top)}:
        local[joint] = squared(local[joint])
    outer = [joint for name, joint in joints.items() if name[-1] in "23" and "spine" not in name]
    local[[0, *outer]] = np.eye(3)
    return local


def sided(points: Floats, joints: dict[str, int], skeleton: Skeleton) -> dict[str, int]:
    """The joints, with left and right as they must be for the toes to point ahead."""
    hips, shoulders = pair(points, joints, "hip"), pair(points, joints, "shoulder")
    across = hips[0] - hips[1]
    forward = unit(np.cross(across, shoulders.mean(0) - hips.mean(0)))
    feet = [skeleton.subtree(joints[f"{side}_ankle"]) for side in SIDES]
    ahead = sum(unit(points[foot] - points[foot[0]]).sum(0) @ forward for foot in feet)
    swap_legs = bool(ahead < -0.5)
    swap_arms = swap_legs != bool((shoulders[0] - shoulders[1]) @ across < 0)

    def renamed(name: str) -> str:
        side, _, part = name.partition("_")
        swap = swap_legs if part in ("hip", "knee", "ankle", "foot") else swap_arms
        return f"{SIDES[side == 'left']}_{part}" if swap and side in SIDES else name

    return {renamed(name): joint for name, joint in joints.items()}


def body_axes(points: Floats, joints: dict[str, int], stands: bool) -> Floats:
    """The standing body's left, up and front, as columns. Nearly the file's axes means those."""
    hips, shoulders = pair(points, joints, "hip"), pair(points, joints, "shoulder")
    up = shoulders.mean(0) - (pair(points, joints, "ankle") if stands else hips).mean(0)
    across = hips[0] - hips[1] + shoulders[0] - shoulders[1]
    measured = frame(up, across) @ frame(Y, X).T
    square = squared(measured)
    if square[:, 1] @ measured[:, 1] < 0.9:
        return measured
    level = frame(square[:, 1], across) @ frame(Y, X).T
    return square if square[:, 0] @ level[:, 0] > 0.98 else level


def world_axes(points: Floats, joints: dict[str, int], at_rest: Floats | None) -> Floats:
    """The axes that a motion takes place in, from its joints' positions (frames, joints, 3).

    They are the rest pose's, unless the body stands on a floor that faces another way.
    """
    ankles = pair(points, joints, "ankle")
    bodies = pair(points, joints, "shoulder").mean(1) - ankles.mean(1)
    upward = unit(bodies).mean(0)
    up = np.eye(3)[np.abs(upward).argmax()] * np.sign(upward[np.abs(upward).argmax()])
    if at_rest is None:
        return upright(up)
    lowest = np.median((ankles @ up).min(1)), np.median(points[:, 0] @ up)
    on_floor = np.abs(lowest).min() < 0.15 * np.linalg.norm(bodies, axis=1).max()
    stands_otherwise = upward @ up > 0.9 and on_floor and at_rest[:, 1] @ up < 0.7
    return upright(up) if stands_otherwise else at_rest


def upright(up: Floats) -> Floats:
    """The usual axes of a world with this way up: with Z up, the front is -Y."""
    return squared(frame(up, X) @ frame(Y, X).T)
