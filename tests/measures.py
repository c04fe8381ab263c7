"""Plain measures of a motion, in metres and seconds."""

import numpy as np

from gesticulate.body.smplx import SMPLX

WRISTS = SMPLX.indices("left_wrist", "right_wrist")


def positions(motion):
    return motion.animation.world()[1]


def speeds(points):
    return 30 * np.linalg.norm(np.diff(points, axis=0), axis=-1)


def wrists(motion):
    joints = positions(motion)
    return joints[:, WRISTS] - joints[:, :1]


def liveliness(motion):
    return speeds(wrists(motion)).mean()


def shocks(motion):
    """For each frame, the most that any joint's step differs from its last."""
    return np.linalg.norm(np.diff(positions(motion), 2, axis=0), axis=-1).max(axis=1)
