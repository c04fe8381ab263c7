"""Movement of any skeleton."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from gesticulate.arrays import Floats, spans
from gesticulate.body.interpolation import slerp
from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.rotations import (
    matrix_to_rotvec,
    quaternion_to_rotvec,
    rotvec_to_matrix,
    rotvec_to_quaternion,
)
from gesticulate.body.skeleton import Skeleton

BLOCK = 1024
"""Frames to work on at a time, so that temporary arrays stay small however long the clip is."""


def joint_spans(joints: int, frames: int) -> Iterator[slice]:
    """For work along the whole clip: a short one's joints all at once, a long one's singly."""
    return spans(joints, max(1, 16 * BLOCK // max(frames, 1)))


@dataclass(frozen=True, eq=False)
class Animation:
    """Poses at an even rate, in the skeleton's own units and axes."""

    skeleton: Skeleton
    rotations: Floats
    """Rotation vectors relative to each joint's parent, (frames, joints, 3)."""
    root: Floats
    """World position of the root joint, (frames, 3)."""
    fps: float

    def __len__(self) -> int:
        return len(self.rotations)

    @property
    def times(self) -> Floats:
        """Each frame's time in seconds."""
        return np.arange(len(self)) / self.fps

    def world(self, frames: slice = slice(None)) -> tuple[Floats, Floats]:
        """World rotation matrices and positions of every joint."""
        local = rotvec_to_matrix(self.rotations[frames])
        return forward_kinematics(self.skeleton, local, self.root[frames])

    def below(
        self, joint: int, shifts: Mapping[int, Floats] = {}, frames: slice = slice(None)
    ) -> Animation:
        """The part from `joint` down, with all that moves above it folded into it.

        `shifts` holds what to add to the offsets of joints that translate, (frames, 3) each.
        """
        turn, root = rotvec_to_matrix(self.rotations[frames, 0]), self.root[frames]
        for link in self.skeleton.lineage(joint)[1:]:
            offset = self.skeleton.offsets[link] + (shifts[link][frames] if link in shifts else 0)
            root = root + (turn @ offset[..., None])[..., 0]
            turn = turn @ rotvec_to_matrix(self.rotations[frames, link])
        kept = self.skeleton.subtree(joint)
        rotations = np.take(self.rotations[frames], kept, axis=1)
        rotations[:, 0] = matrix_to_rotvec(turn)
        return Animation(self.skeleton.subset(kept), rotations, root, self.fps)

    def resampled(self, fps: float) -> Animation:
        """The same movement, as long to within a frame, at another rate."""
        if fps == self.fps:
            return self
        count = max(round(len(self) * fps / self.fps), 1)
        places = np.minimum(np.arange(count) * (self.fps / fps), len(self) - 1)
        before, after = np.floor(places).astype(int), np.ceil(places).astype(int)
        share = (places - before).astype(self.rotations.dtype)[:, None]
        rotations = self.rotations[before]
        for span in spans(count if share.any() else 0, BLOCK):
            start = rotvec_to_quaternion(rotations[span])
            end = rotvec_to_quaternion(self.rotations[after[span]])
            rotations[span] = quaternion_to_rotvec(slerp(start, end, share[span]))
        root = self.root[before] * (1 - share) + self.root[after] * share
        return Animation(self.skeleton, rotations, root, fps)
