"""A rig brought to SMPL-X's terms: its axes, its rest pose and its length of leg.

Two figures differ only in their proportions and in which joints they have, so a bone points the
same way on both when it has the same world rotation.
"""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.interpolation import blend, twist_of
from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.retargeting.names import SIDES, says
from gesticulate.body.retargeting.stance import pair, unit
from gesticulate.body.rotations import rotvec_to_matrix
from gesticulate.body.skeleton import Skeleton
from gesticulate.body.smplx import FINGERS, SMPLX

INDEX = {name: joint for joint, name in enumerate(SMPLX.names)}
_TRUNK = ("pelvis", "spine1", "spine2", "spine3", "neck", "head")
_NEIGHBOURS = {
    "index": ("middle", "ring", "pinky"),
    "middle": ("index", "ring", "pinky"),
    "ring": ("middle", "pinky", "index"),
    "pinky": ("ring", "middle", "index"),
    "thumb": (),
}


def relaxed_hands() -> Floats:
    """Rotation vectors (55, 3) that give the loose curl of hands that are doing nothing."""
    rotations = np.zeros((len(SMPLX), 3), np.float32)
    for joint in FINGERS:
        name = SMPLX.names[joint]
        if "thumb" not in name:
            rotations[joint, 2] = (0.25, 0.4, 0.2)[int(name[-1]) - 1] * -np.sign(
                SMPLX.rest[joint, 0]
            )
    return rotations


class Share(NamedTuple):
    """A joint that SMPL-X lacks, which turns part of the way from one of its joints to another."""

    start: str
    end: str
    share: float
    twist_only: bool


class Figure:
    def __init__(
        self, rig: Skeleton, joints: dict[str, int], frames: Floats, scale: float, ankle: float
    ) -> None:
        rest = np.zeros((len(rig), 3))
        for joint, parent in enumerate(rig.parents[1:], start=1):
            rest[joint] = rest[parent] + rig.offsets[joint] @ frames[parent] / scale
        rest[:, 1] += ankle - pair(rest, joints, "ankle")[:, 1].mean()
        shares = _trunk_shares(rig, joints) | _forearm_shares(rig, joints, rest)

        self.moved_by = {j: share.end for j, share in shares.items()}
        """Each joint of the rig that moves, and the SMPL-X joint that it moves with."""
        self.moved_by |= {joint: name for name, joint in joints.items()}
        self.origin = sorted({j for joint in self.moved_by for j in rig.lineage(joint)})
        """The rig's joints that the figure keeps: those that move, and those above them."""
        kept = rig.subset(self.origin)
        self.skeleton = Skeleton(kept.names, kept.parents, rest[self.origin].astype(np.float32))
        self.joints = {name: self.origin.index(joint) for name, joint in joints.items()}
        self._shares = {self.origin.index(joint): share for joint, share in shares.items()}
        self.ankle_height = ankle

        own = {joint: INDEX[name] for name, joint in self.joints.items()}
        self._leaders: list[int] = []
        for joint, parent in enumerate(kept.parents):
            self._leaders.append(own[joint] if joint in own else self._leaders[parent])

    def at_rest(self, name: str) -> Floats:
        return self.skeleton.rest[self.joints[name]]

    @cached_property
    def is_smplx(self) -> bool:
        """Whether it has every joint of SMPL-X's but the eyes, each in the same place."""
        names = [name for name in SMPLX.names if "eye" not in name]
        if not self.joints.keys() >= set(names):
            return False
        gaps = np.array([self.at_rest(name) - SMPLX.rest[INDEX[name]] for name in names])
        return bool(np.abs(gaps - gaps[0]).max() < 0.005)

    def pose(self, local: Floats, root: Floats) -> tuple[Floats, Floats]:
        """World rotations of all 55 SMPL-X joints, and world positions of the figure's own."""
        own, points = forward_kinematics(self.skeleton, local, root)
        turns = own[:, [self.joints.get(name, 0) for name in SMPLX.names]]
        for joint, name in enumerate(SMPLX.names):
            if name not in self.joints:
                turns[:, joint] = self._stand_in(name, turns)
        return turns, points

    def _stand_in(self, name: str, turns: Floats) -> Floats:
        """The world rotation for a joint that the figure lacks, once its parent has one."""
        joint = INDEX[name]
        parent = turns[:, SMPLX.parents[joint]]
        if name in _TRUNK:
            onward = _TRUNK[_TRUNK.index(name) :]
            steps = next((n for n, later in enumerate(onward) if later in self.joints), 0)
            return (
                blend(parent, turns[:, INDEX[onward[steps]]], 1 / (steps + 1)) if steps else parent
            )
        if joint not in FINGERS:
            return parent
        side, finger = name[:-1].split("_")
        if f"{side}_{finger}1" in self.joints:
            return parent
        for other in _NEIGHBOURS[finger]:
            if f"{side}_{other}1" in self.joints:
                had = (f"{side}_{other}{n}" for n in range(int(name[-1]), 0, -1))
                return turns[:, INDEX[next(n for n in had if n in self.joints)]]
        return parent @ rotvec_to_matrix(relaxed_hands()[joint])

    def local(self, turns: Floats) -> Floats:
        """The figure's local rotations, from the world rotations of the SMPL-X joints."""
        own = turns[:, self._leaders]
        for joint, (start, end, share, twist_only) in self._shares.items():
            first, last = turns[:, INDEX[start]], turns[:, INDEX[end]]
            if twist_only:
                axis = unit(self.at_rest(end) - self.at_rest(start))
                angle = share * twist_of(first.mT @ last, axis)
                own[:, joint] = first @ rotvec_to_matrix(angle[:, None] * axis)
            else:
                own[:, joint] = blend(first, last, share)
        own[:, 1:] = np.take(own.mT, self.skeleton.parents[1:], axis=1) @ own[:, 1:]
        return own

    def sole_heights(self, turns: Floats, points: Floats) -> Floats:
        """The height of the lower of each foot's heel and ball, (frames, 2)."""
        heights = []
        for side in SIDES:
            ankle, ball = f"{side}_ankle", f"{side}_foot"
            sole = np.zeros((2, 3), np.float32)
            if ball in self.joints:
                sole[1] = self.at_rest(ball) - self.at_rest(ankle)
            sole[:, 1] = -self.ankle_height
            drop = (turns[:, INDEX[ankle], 1] @ sole.T).min(axis=1)
            drop = np.minimum(drop, -self.ankle_height / 2)  # a foot on its side
            heights.append(points[:, self.joints[ankle], 1] + drop)
        return np.stack(heights, axis=1)


def _trunk_shares(rig: Skeleton, joints: dict[str, int]) -> dict[int, Share]:
    """Extra spine and neck joints spread the bend evenly, unless they carry the legs."""
    shares = {}
    trunk = [name for name in _TRUNK if name in joints]
    for start, end in pairwise(trunk):
        line = rig.lineage(joints[end])
        between = line[line.index(joints[start]) + 1 : -1]
        between = [joint for joint in between if joint not in rig.lineage(joints["left_hip"])]
        for step, joint in enumerate(between, start=1):
            shares[joint] = Share(start, end, step / (len(between) + 1), twist_only=False)
    return shares


def _forearm_shares(rig: Skeleton, joints: dict[str, int], rest: Floats) -> dict[int, Share]:
    """Twist joints take the more of the hand's roll the nearer they are to it."""
    shares = {}
    for side in SIDES:
        elbow, wrist = joints[f"{side}_elbow"], joints[f"{side}_wrist"]
        forearm, line = rest[wrist] - rest[elbow], rig.lineage(wrist)
        for joint in set(rig.subtree(elbow)[1:]) - set(rig.subtree(wrist)):
            if joint in line or says(rig.names[joint], "twist"):
                along = (rest[joint] - rest[elbow]) @ forearm / max(forearm @ forearm, 1e-12)
                share = float(np.clip(along, 0, 1))
                shares[joint] = Share(f"{side}_elbow", f"{side}_wrist", share, twist_only=True)
    return shares
