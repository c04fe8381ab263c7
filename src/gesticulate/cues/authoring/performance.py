"""From a recipe's keys to a clip."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from gesticulate.arrays import Floats, blur_matrix
from gesticulate.body.animation import Animation
from gesticulate.body.kinematics import forward_kinematics, two_bone_ik
from gesticulate.body.rotations import matrix_to_rotvec, rotvec_to_matrix
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.cues.authoring.arms import solve_arm
from gesticulate.cues.authoring.hands import hand_shape
from gesticulate.cues.authoring.recipe import Arm, Phases, Recipe, Triple
from gesticulate.cues.clip import Clip
from gesticulate.cues.joints import ARM, HAND, HEAD, LEGS, SIDES, TRUNK

STANCE = {"pelvis": -0.28, "left_hip": 0.2, "right_hip": 0.2, "left_knee": 0.1, "right_knee": 0.1}
STANCE |= {"spine1": 0.24, "spine2": 0.1, "spine3": 0.1, "neck": 0.12, "head": -0.08}
"""Each joint's forward pitch in a relaxed stand, as fits of SMPL-X to people tend to have it."""
SOFTENING = 1.3
"""Frames: the width of a Gaussian that takes the corners off the keys."""


@dataclass(frozen=True)
class _Pose:
    time: float = 0
    lead: Arm = field(default_factory=Arm)
    other: Arm = field(default_factory=Arm)
    head: Triple = (0, 0, 0)
    trunk: Triple = (0, 0, 0)
    height: float = 0


def performed(recipe: Recipe, hand: str) -> Clip:
    phases = recipe.crossed if recipe.crossed and hand != recipe.hand else recipe
    poses, keys = _poses(phases), phases.preparation + phases.stroke
    rest, world, at = stance()
    rotations = np.tile(rest, (len(poses), 1, 1))
    joints: set[int] = set()

    sign = 1 if hand == "left" else -1
    for part, members in (("head", HEAD), ("trunk", TRUNK)):
        angles = np.radians([getattr(pose, part) for pose in poses]) * (1, sign, -sign)
        rotations[:, members] += angles[:, None] / len(members)
        joints.update(members if any(getattr(key, part) for key in keys) else ())
    for side in SIDES:
        role = "lead" if side == hand else "other"
        used = any(key.both or getattr(key, role) for key in keys)
        arms = [getattr(pose, role) for pose in poses]
        rotations[:, ARM[side]] = (
            solve_arm(arms, side, world[TRUNK[-1]], at[TRUNK[-1]]) if used else _ready(side)
        )
        rotations[:, HAND[side]] = [hand_shape(arm.shape, side) for arm in arms]
        joints.update(ARM[side] + HAND[side] if used else ())

    times = np.array([pose.time for pose in poses])
    rotations = _through(times, rotations.reshape(len(poses), -1)).reshape(-1, len(SMPLX), 3)
    root = np.tile(at[0], (len(rotations), 1))
    if any(key.height for key in keys):
        height = _through(times, np.array([[pose.height / 100] for pose in poses]))[:, 0]
        root[:, 1] += height
        _crouch(rotations, np.maximum(-height, 0))
        joints.update(LEGS)
    animation = Animation(SMPLX, rotations.astype(np.float32), root.astype(np.float32), FPS)
    return Clip(animation, frozenset(joints), poses[1 + len(phases.preparation)].time)


def _poses(phases: Phases) -> list[_Pose]:
    poses = [_Pose()]
    for key in phases.preparation + phases.stroke:
        last = poses[-1]
        lead, other = last.lead.changed(key.both, key.lead), last.other.changed(key.both, key.other)
        body = key.model_dump(include={"head", "trunk", "height"}, exclude_none=True)
        poses.append(replace(last, time=last.time + key.takes, lead=lead, other=other, **body))
    if phases.hold:
        poses.append(replace(poses[-1], time=poses[-1].time + phases.hold))
    return [*poses, _Pose(poses[-1].time + phases.back)]


@cache
def stance() -> tuple[Floats, Floats, Floats]:
    """Local rotation vectors, world rotations and positions."""
    rotations = np.zeros((len(SMPLX), 3))
    rotations[SMPLX.indices(*STANCE), 0] = list(STANCE.values())
    world, at = forward_kinematics(SMPLX, rotvec_to_matrix(rotations), SMPLX.rest[0].astype(float))
    ankles = SMPLX.indices("left_ankle", "right_ankle")
    at[:, 1] -= (at - SMPLX.rest)[ankles, 1].mean()
    return rotations, world, at


@cache
def _ready(side: str) -> Floats:
    _, world, at = stance()
    return solve_arm([Arm()], side, world[TRUNK[-1]], at[TRUNK[-1]])


def _crouch(rotations: Floats, depth: Floats) -> None:
    """Bend the legs, in place, so that the feet stay where they stood as the pelvis sinks."""
    _, world, at = stance()
    for side in SIDES:
        leg = SMPLX.indices(f"{side}_hip", f"{side}_knee", f"{side}_ankle")
        turns = two_bone_ik(at[leg], world[leg[0], :, 0], at[leg[2]] + depth[:, None] * (0, 1, 0))
        thigh, shin = turns[0] @ world[leg[0]], turns[1] @ world[leg[1]]
        local = np.stack([world[0].T @ thigh, thigh.mT @ shin, shin.mT @ world[leg[2]]], axis=1)
        rotations[:, leg] = matrix_to_rotvec(local)


def _through(times: Floats, values: Floats) -> Floats:
    """Frames of a curve through (keys, columns) that overshoots none (Fritsch and Butland 1984)."""
    gaps = np.diff(times)
    slopes = np.diff(values, axis=0) / gaps[:, None]
    agreeing, speeds = slopes[:-1] * slopes[1:], np.zeros_like(values)
    np.divide(2 * agreeing, slopes[:-1] + slopes[1:], out=speeds[1:-1], where=agreeing > 0)

    frames = np.arange(round(times[-1] * FPS) + 1)
    place = np.interp(frames / FPS, times, np.arange(len(times)))
    key = np.minimum(place.astype(int), len(gaps) - 1)
    u, gap = (place - key)[:, None], gaps[key, None]
    curve = values[key] + u * u * (3 - 2 * u) * gap * slopes[key]
    curve += gap * u * (1 - u) * ((1 - u) * speeds[key] - u * speeds[key + 1])
    return blur_matrix(len(frames), SOFTENING) @ curve
