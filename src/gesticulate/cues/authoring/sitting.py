"""The built-in base pose: upright on a chair, with the hands on the lap."""

from functools import cache

import numpy as np

from gesticulate.body.animation import Animation
from gesticulate.body.smplx import FEET, FPS, SMPLX
from gesticulate.cues.authoring.arms import solve_arm
from gesticulate.cues.authoring.hands import hand_shape
from gesticulate.cues.authoring.performance import stance
from gesticulate.cues.authoring.recipe import Arm
from gesticulate.cues.joints import ARM, HAND, SIDES, TRUNK

LEG = {"hip": (-1.17, 0.1, 0), "knee": (1.45, 0, 0), "ankle": (0, 0, 0)}
"""Rotation vectors of the left leg's joints."""
ON_THE_LAP = Arm(wrist=(17, 96, 18), fingers="forward forward forward forward in", palm="down")
"""As if the pelvis were still at its standing height."""


@cache
def sitting() -> Animation:
    rotations, world, at = (each.copy() for each in stance())
    for side, sign in zip(SIDES, (1, -1), strict=True):
        for joint, turn in LEG.items():
            rotations[SMPLX.names.index(f"{side}_{joint}")] = np.multiply(turn, (1, sign, sign))
        rotations[ARM[side]] = solve_arm([ON_THE_LAP], side, world[TRUNK[-1]], at[TRUNK[-1]])[0]
        rotations[HAND[side]] = hand_shape("relaxed", side)
    seated = Animation(SMPLX, rotations[None].astype("f4"), at[:1].astype("f4"), FPS)
    seated.root[:, 1] -= (seated.world()[1][0] - SMPLX.rest)[FEET, 1].min()
    return seated
