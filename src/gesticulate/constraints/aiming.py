"""Constraints that aim at a point: a look, and a pointing arm.

Points are in metres from the floor under the place where the motion starts, facing +Z.
"""

from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike

from gesticulate.arrays import Floats, smoothstep
from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.rotations import (
    directions_to_matrix,
    matrix_to_rotvec,
    matrix_to_sixd,
    rotvec_to_matrix,
)
from gesticulate.body.smplx import BODY, FINGERS, SMPLX
from gesticulate.constraints.constraint import ALWAYS, Constraint, Layer
from gesticulate.cues.joints import ARM, HEAD, TRUNK
from gesticulate.errors import GesticulateError
from gesticulate.face.animator import FAR_AHEAD
from gesticulate.representation.space import Space

TURNING = 0.8
"""Seconds that a change of look takes. The eyes go at once."""
WIDEST = np.radians([100, 55])
"""The most that the head turns aside, and up or down."""
SHARES = np.array([[0.12, 0.26, 0.45, 0.68, 1], [0.04, 0.1, 0.2, 0.55, 1]], np.float32).T
"""Of those two turns, how much each joint from the waist to the head has made."""
STEADYING = np.float32([0, 0, 0, 0.3, 0.65])
"""How much of the head's own wandering each takes out."""
_SPINE = TRUNK + HEAD
_X, _Y = np.eye(3, dtype=np.float32)[:2]


class Looks:
    """Where the character looks, from frame to frame. Eyes, head and chest share each turn."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._frames: list[int] = []
        self._points: list[Floats] = []
        channels = space.layout.table[_SPINE, :6].ravel()
        self.constraint = Constraint(ALWAYS, channels, self._turned, layer=Layer.LOOK)

    def __bool__(self) -> bool:
        return bool(self._frames)

    def turn(self, frame: int, point: Floats) -> None:
        """Look at `point` from `frame` on, in place of any later turn."""
        kept = bisect_left(self._frames, frame)
        self._frames[kept:], self._points[kept:] = [frame], [point]

    def forget(self, frame: int) -> None:
        """Drop the turns that a later one has wholly replaced by `frame`."""
        stale = max(0, bisect_left(self._frames, frame - TURNING * self._space.layout.fps) - 1)
        del self._frames[:stale], self._points[:stale]

    def points_at(self, frames: ArrayLike) -> Floats:
        """What the eyes are on, (frames, 3)."""
        return np.array([FAR_AHEAD, *self._points])[np.searchsorted(self._frames, frames, "right")]

    def _turned(self, now: Floats, frames: range) -> Floats:
        world, places = _posed(self._space, now, len(BODY))
        wanted, share = np.zeros((len(now), 2)), np.zeros((len(now), 1))
        for frame, point in zip(self._frames, self._points, strict=True):
            done = smoothstep(
                np.array(frames)[:, None] - frame, 0, TURNING * self._space.layout.fps
            )
            wanted += done * (_angles(point - places[:, HEAD[-1]]).clip(-WIDEST, WIDEST) - wanted)
            share += done * (1 - share)
        wandering = share * _angles(world[:, HEAD[-1], :, 2])
        yaw, pitch = (wanted[:, None] * SHARES - wandering[:, None] * STEADYING[:, None]).T
        aside, up = (
            rotvec_to_matrix(a.T[..., None] * axis) for a, axis in ((yaw, _Y), (pitch, -_X))
        )
        turned = np.concatenate([world[:, :1], aside @ up @ world[:, _SPINE]], axis=1)
        return _normalised(self._space, self.constraint, turned[:, :-1].mT @ turned[:, 1:])


def pointing(space: Space, gesture: Constraint, side: str, point: Floats) -> Constraint:
    """While `gesture` plays, the line from that shoulder through the forefinger goes to `point`."""
    collar, shoulder = ARM[side][:2]
    finger = space.layout.joints.index(SMPLX.names.index(f"{side}_index3"))

    def aimed(now: Floats, frames: range) -> Floats:
        world, places = _posed(space, now, len(BODY + FINGERS))
        line, wanted = (to - places[:, shoulder] for to in (places[:, finger], point))
        # As a rotation vector, a part of the turn is a fair one even for a point behind.
        turn = matrix_to_rotvec(directions_to_matrix(line, wanted))
        share = gesture.weights[frames.start - gesture.frames.start :][: len(frames), column]
        local = world[:, collar].mT @ rotvec_to_matrix(share * turn) @ world[:, shoulder]
        return _normalised(space, aim, local[:, None])

    channels = space.layout.table[shoulder, :6]
    if not (column := gesture.channels == channels[0]).any():
        raise GesticulateError(f"a cue with a target must move the {side} arm")
    aim = Constraint(gesture.frames, channels, aimed, layer=Layer.AIM)
    return aim


def _posed(space: Space, channels: Floats, joints: int) -> tuple[Floats, Floats]:
    """World rotations and positions of the layout's first `joints`, over the origin."""
    layout, plain = space.layout, space.normalisation.undo(channels)
    skeleton = SMPLX.subset(layout.joints[:joints])
    return forward_kinematics(skeleton, layout.rotations(plain, joints), plain[:, layout.root] * _Y)


def _angles(ways: Floats) -> Floats:
    """Radians to the left of +Z, and above the level, (..., 2)."""
    x, y, z = np.unstack(ways, axis=-1)
    return np.stack([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))], axis=-1)


def _normalised(space: Space, constraint: Constraint, rotations: Floats) -> Floats:
    mean, scale = (each[constraint.channels] for each in vars(space.normalisation).values())
    return (matrix_to_sixd(rotations).reshape(len(rotations), -1) - mean) / scale
