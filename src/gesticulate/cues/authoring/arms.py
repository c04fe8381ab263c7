"""Inverse kinematics: a natural arm pose for a wrist's position and a hand's direction."""

from collections.abc import Sequence

import numpy as np

from gesticulate.arrays import Floats, cross
from gesticulate.body.interpolation import twist_of
from gesticulate.body.kinematics import two_bone_ik
from gesticulate.body.rotations import matrix_to_rotvec, rotvec_to_matrix
from gesticulate.body.smplx import SMPLX
from gesticulate.cues.authoring.recipe import Arm
from gesticulate.cues.joints import ARM

DIRECTIONS = {
    "out": (1, 0, 0), "in": (-1, 0, 0), "up": (0, 1, 0),
    "down": (0, -1, 0), "forward": (0, 0, 1), "back": (0, 0, -1),
}  # fmt: skip
LIMITS = np.radians([105, 28, 68])
"""The most that a forearm twists, and that a wrist bends sideways and to or from the palm."""
FOREARM_TWIST = 0.5
"""The share of the twist that the elbow's joint takes. The wrist has the rest."""
STRAIGHTEST = 0.985
RIBS = 0.21
"""How far from the spine an elbow must be to clear the chest."""

_X, _Y = np.eye(3)[:2]
_SWIVELS = np.linspace(-np.pi, np.pi, 48, endpoint=False)


def solve_arm(keys: Sequence[Arm], side: str, chest: Floats, chest_at: Floats) -> Floats:
    """Rotation vectors (keys, 4, 3) of collar, shoulder, elbow and wrist, from a chest's pose."""
    sign = 1 if side == "left" else -1
    collar_bone, shoulder_bone, upper, lower = SMPLX.offsets[ARM[side]].astype(float)
    target = np.array([key.wrist for key in keys]) * (sign, 1, 1) / 100
    hand = _bearing(keys, sign)

    # The collar sits forward and low, and follows a hand that reaches high or far ahead.
    lift = np.radians([key.shrug for key in keys]) + 0.7 * np.maximum(target[:, 1] - 1.3, 0)
    ahead = 0.17 + 0.4 * np.maximum(target[:, 2] - 0.25, 0)
    collar = sign * np.column_stack([0 * lift, -ahead, lift - 0.16])
    frame = chest @ rotvec_to_matrix(collar)
    shoulder = chest_at + chest @ collar_bone + frame @ shoulder_bone

    reach = target - shoulder
    length = np.linalg.norm(reach, axis=-1, keepdims=True)
    longest = STRAIGHTEST * np.linalg.norm(upper + lower)
    limb = np.stack([0 * upper, upper, upper + lower])
    bones = np.stack(two_bone_ik(limb, -sign * _Y, reach * np.minimum(longest / length, 1)))

    def swivelled(angles: Floats) -> Floats:
        return rotvec_to_matrix(angles[..., None] * reach / length) @ bones[:, None]

    # The elbow may lie anywhere on a circle. It hangs low, clear of the ribs, and spares the wrist.
    upper_arms, forearms = swivelled(_SWIVELS[:, None])
    x, y, z = np.unstack(shoulder + upper_arms @ upper - chest_at, axis=-1)
    crowding = np.maximum(RIBS - np.hypot(np.maximum(sign * x, 0), 0.85 * z), 0)
    angles = np.abs(_wrist(forearms.mT @ hand))
    strain = 0.3 * (angles / LIMITS) ** 2 + 3 * np.maximum(angles - LIMITS, 0)
    cost = strain.sum(axis=-1) + 9 * y + 40 * crowding - 2 * np.minimum(sign * x, 0.22)
    favour = np.exp((cost.min(axis=0) - cost) / 0.05)
    upper_arm, forearm = swivelled(np.angle(np.exp(1j * _SWIVELS) @ favour)[None])[:, 0]

    angles = _wrist(forearm.mT @ hand).clip(-LIMITS, LIMITS)
    roll = rotvec_to_matrix(FOREARM_TWIST * angles[:, :1] * sign * lower / np.linalg.norm(lower))
    wrist = roll.mT @ rotvec_to_matrix(angles * _X) @ rotvec_to_matrix(angles * (1 - _X))
    turns = np.stack([frame.mT @ upper_arm, upper_arm.mT @ forearm @ roll, wrist], axis=1)
    return np.concatenate([collar[:, None], matrix_to_rotvec(turns)], axis=1)


def _wrist(turn: Floats) -> Floats:
    """A hand's turn from the forearm, as a twist about X and then a bend about Y and Z."""
    twist = twist_of(turn, _X)[..., None] * _X
    return twist + matrix_to_rotvec(rotvec_to_matrix(-twist) @ turn)


def _bearing(keys: Sequence[Arm], sign: int) -> Floats:
    """Each hand's world rotation. At rest the fingers point outwards and the palm faces down."""

    def unit(vectors: Floats) -> Floats:
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    def summed(words: str) -> Floats:
        return np.sum([DIRECTIONS[word] for word in words.split()], axis=0) * (sign, 1.0, 1.0)

    x = sign * unit(np.array([summed(key.fingers) for key in keys]))
    z = unit(cross(np.array([summed(key.palm) for key in keys]), x))
    return np.stack([x, cross(z, x), z], axis=-1)
