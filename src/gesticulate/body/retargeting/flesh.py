"""The shape of a character's head, trunk and hands, in the frames and the size of SMPL-X's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.retargeting.fingers import FINGERS
from gesticulate.body.retargeting.names import SIDES
from gesticulate.body.retargeting.rejoining import Skin
from gesticulate.body.retargeting.stance import length
from gesticulate.body.skeleton import Skeleton

_PARTS = "pelvis", "spine1", "spine2", "spine3", "head"
_HAND_POINTS, _FEWEST_VERTICES = 32, 4
_CHIN = 0.06
_HAIR = 2
"""What hangs from a part's bone is of that part up to so many times its median radius."""


def _spread_evenly(count: int) -> Floats:
    y, turn = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * np.pi * (3 - 5**0.5)
    ring = np.sqrt(1 - y * y)
    return np.column_stack([ring * np.cos(turn), y, ring * np.sin(turn)]).astype(np.float32)


WAYS = np.vstack([_spread_evenly(90), np.eye(3), -np.eye(3)], dtype=np.float32)
"""The normals of every hull's faces."""


class Hull(NamedTuple):
    centre: Floats
    supports: Floats
    """How far the part reaches along each of `WAYS`."""

    def gaps(self, points: Floats) -> Floats:
        """From the surface to each point (..., 3): negative inside."""
        return (points @ WAYS.T - self.supports).max(axis=-1)


@dataclass(frozen=True, eq=False)
class Flesh:
    hulls: dict[str, Hull]
    """By the joint that carries each."""
    hands: dict[str, tuple[list[str], Floats]]
    """By side, points of the skin: the joint that carries each, and its place from that joint."""
    reach: float
    """From a wrist to the furthest of its hand."""


def flesh_of(
    skin: Skin, skeleton: Skeleton, joints: Mapping[str, int], frames: Floats, scale: float
) -> Flesh:
    """From a skin with a column for each joint of a rig's `skeleton`."""
    named = {j: name for name, j in joints.items() if name != "jaw" and "eye" not in name}
    carriers = [0]
    for joint, parent in enumerate(skeleton.parents[1:], start=1):
        carriers.append(joint if joint in named else carriers[parent])
    is_moved = skin.weights.max(axis=1) > 0.3
    points, strongest = skin.points[is_moved], skin.weights[is_moved].argmax(axis=1)
    if "spine3" in joints:  # the top of a chest is often weighted to the collars
        collars = [joint for joint, name in named.items() if name.endswith("collar")]
        strongest[np.isin(strongest, collars)] = joints["spine3"]
    if "head" in joints:  # and a chin to the neck
        head = joints["head"]
        height = (points - skeleton.rest[head]) @ frames[head][:, 1] / scale
        strongest[(strongest == joints.get("neck")) & (height > -_CHIN)] = head
    carrier = np.array(carriers)[strongest]
    own = (np.vecmat(points - skeleton.rest[carrier], frames[carrier]) / scale).astype(np.float32)

    hulls, hands, reach = {}, {}, 0.0
    for name in filter(joints.__contains__, _PARTS):
        joint = joints[name]
        # A coarse mesh's faces span two parts of a trunk, so each takes in the one below it.
        below = joint if name in ("pelvis", "head") else carriers[skeleton.parents[joint]]
        is_carried = np.isin(carrier, (joint, below))
        if (
            len(part := (points[is_carried] - skeleton.rest[joint]) @ frames[joint] / scale)
            >= _FEWEST_VERTICES
        ):
            radii = length(part - np.median(part, axis=0))
            is_own = np.isin(strongest[is_carried], (joint, below))
            part = part[is_own | (radii <= _HAIR * np.median(radii))].astype(np.float32)
            centre = (part.min(axis=0) + part.max(axis=0)) / 2
            hulls[name] = Hull(centre, (part @ WAYS.T).max(axis=0))
    for side in SIDES:
        parts = tuple(f"{side}_{part}" for part in ("wrist", *FINGERS))
        hand = np.flatnonzero(np.isin(carrier, [j for j in named if named[j].startswith(parts)]))
        if len(hand):
            chosen = hand[_far_apart(points[hand])]
            hands[side] = [named[joint] for joint in carrier[chosen]], own[chosen]
            wrist = skeleton.rest[joints[f"{side}_wrist"]]
            reach = max(reach, float(length(points[chosen] - wrist).max()) / scale)
    return Flesh(hulls, hands, reach)


def _far_apart(points: Floats) -> list[int]:
    """Some of the points, each as far as can be from those before it."""
    gaps, chosen = length(points - points.mean(axis=0)), []
    for _ in range(_HAND_POINTS):
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, length(points - points[chosen[-1]]))
    return chosen
