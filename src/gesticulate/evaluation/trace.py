"""A motion's joint rotations and positions, from which every metric is computed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gesticulate.arrays import Floats, spans
from gesticulate.body.animation import BLOCK
from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.rotations import rotvec_to_matrix
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.motion import Motion

HEAD = SMPLX.indices("neck", "head")
WRISTS = SMPLX.indices("left_wrist", "right_wrist")
ARMS = SMPLX.indices("left_elbow", "right_elbow") + WRISTS


class NotEnoughData(GesticulateError):
    """The clips are too short or too few for a number to mean anything."""


@dataclass(frozen=True, eq=False)
class Trace:
    """Each array is computed when it is first used. Positions are (frames, 55, 3), in metres."""

    motion: Motion

    def __len__(self) -> int:
        return len(self.motion)

    @cached_property
    def turns(self) -> Floats:
        """Each joint's rotation relative to its parent, (frames, 55, 3, 3)."""
        rotations = self.motion.animation.rotations
        turns = np.empty((*rotations.shape, 3), np.float32)
        for span in spans(len(self), BLOCK):
            turns[span] = rotvec_to_matrix(rotations[span])
        return turns

    @cached_property
    def body(self) -> Floats:
        """Positions in the pelvis's frame, so without travel or turning."""
        positions = np.empty(self.turns.shape[:3], np.float32)
        for span in spans(len(self), BLOCK):
            local = self.turns[span].copy()
            local[:, 0] = np.eye(3)
            positions[span] = forward_kinematics(SMPLX, local, 0 * local[:, 0, 0])[1]
        return positions

    @cached_property
    def world(self) -> Floats:
        return self.body @ self.turns[:, 0].mT + self.motion.animation.root[:, None]

    def cut(self, frames: slice) -> Trace:
        return Trace(Motion(self.motion.poses[frames], self.motion.trans[frames]))

    def require(self, frames: int) -> None:
        if len(self) < frames:
            raise NotEnoughData(f"it needs a clip of {frames / FPS:.2g} s")


def length(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def rate(vectors: Floats, order: int = 1) -> Floats:
    """The length of a derivative in time, by central differences."""
    for _ in range(order):
        vectors = np.gradient(vectors, 1 / FPS, axis=0)
    return length(vectors)


def turning(turns: Floats, order: int = 1) -> Floats:
    """As `rate`, for rotation matrices, in radians."""
    return rate(turns.reshape(*turns.shape[:-2], 9), order) * 0.5**0.5
