"""A face's movement, as the weights of two standard sets of shapes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gesticulate.arrays import Floats, smoothstep

VISEMES = ("sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "I", "O", "U")
"""The Oculus set."""
BLENDSHAPES = (
    "eyeBlinkLeft", "eyeLookDownLeft", "eyeLookInLeft", "eyeLookOutLeft", "eyeLookUpLeft",
    "eyeSquintLeft", "eyeWideLeft",
    "eyeBlinkRight", "eyeLookDownRight", "eyeLookInRight", "eyeLookOutRight", "eyeLookUpRight",
    "eyeSquintRight", "eyeWideRight",
    "jawForward", "jawRight", "jawLeft", "jawOpen",
    "mouthClose", "mouthFunnel", "mouthPucker", "mouthRight", "mouthLeft",
    "mouthSmileLeft", "mouthSmileRight", "mouthFrownLeft", "mouthFrownRight",
    "mouthDimpleLeft", "mouthDimpleRight", "mouthStretchLeft", "mouthStretchRight",
    "mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper",
    "mouthPressLeft", "mouthPressRight", "mouthLowerDownLeft", "mouthLowerDownRight",
    "mouthUpperUpLeft", "mouthUpperUpRight",
    "browDownLeft", "browDownRight", "browInnerUp", "browOuterUpLeft", "browOuterUpRight",
    "cheekPuff", "cheekSquintLeft", "cheekSquintRight", "noseSneerLeft", "noseSneerRight",
    "tongueOut",
)  # fmt: skip
"""ARKit's set, in the order of Live Link Face."""
JAW_RADIANS = 0.3
"""How far the jaw joint turns at a `jawOpen` of 1."""
GAZE_RADIANS = 0.6
"""How far an eye turns at an `eyeLook...` weight of 1, as in an iPhone's capture."""

CHANNELS = (*(f"viseme_{name}" for name in VISEMES), *BLENDSHAPES)
"""The names of the columns of `Face.channels`."""


def gains(**weights: float) -> Floats:
    """A weight for each of `CHANNELS`, (67,); 0 for those that are not named."""
    row = np.zeros(len(CHANNELS), np.float32)
    row[[CHANNELS.index(name) for name in weights]] = list(weights.values())
    return row


def _joint_gains() -> Floats:
    table = np.zeros((len(CHANNELS), 3, 3), np.float32)
    table[:, 0, 0] = gains(jawOpen=JAW_RADIANS)
    table[:, 1, 0] = GAZE_RADIANS * gains(eyeLookDownLeft=1, eyeLookUpLeft=-1)
    table[:, 1, 1] = GAZE_RADIANS * gains(eyeLookOutLeft=1, eyeLookInLeft=-1)
    table[:, 2, 0] = GAZE_RADIANS * gains(eyeLookDownRight=1, eyeLookUpRight=-1)
    table[:, 2, 1] = GAZE_RADIANS * gains(eyeLookInRight=1, eyeLookOutRight=-1)
    return table


JOINT_GAINS = _joint_gains()
"""What each channel adds to the rotation vectors of the jaw, left eye and right eye, (67, 3, 3)."""


@dataclass(frozen=True, eq=False)
class Face:
    """Weights from 0 to 1. Both sets hold the same mouth, so drive an avatar with only one."""

    visemes: Floats
    """(frames, 15), in the order of `VISEMES`."""
    blendshapes: Floats
    """(frames, 52), in the order of `blendshape_names`."""
    blendshape_names: ClassVar = BLENDSHAPES

    def __len__(self) -> int:
        return len(self.visemes)

    def __getitem__(self, frames: slice) -> Face:
        return Face(self.visemes[frames], self.blendshapes[frames])

    @property
    def joint_rotations(self) -> Floats:
        """Rotation vectors of SMPL-X's jaw, left eye and right eye, (frames, 3, 3)."""
        return np.tensordot(self.channels, JOINT_GAINS, 1)

    @property
    def channels(self) -> Floats:
        """Both sets side by side, (frames, 67), in the order of `CHANNELS`."""
        return np.hstack([self.visemes, self.blendshapes])

    def without(self, channels: Iterable[str]) -> Face:
        """The same face with these of `CHANNELS` at rest."""
        rested = gains(**dict.fromkeys(channels, 1)) > 0
        return Face.of_channels(np.where(rested, Face.resting(1).channels, self.channels))

    def resting_at_ends(self, start_too: bool) -> Face:
        """The same face, eased into the resting one at its last frame, and perhaps its first."""
        left = np.arange(len(self), dtype=np.float32)[::-1, None]
        share = smoothstep(np.minimum(left, left[::-1]) if start_too else left, 0, 3)
        return Face.of_channels(share * self.channels + (1 - share) * Face.resting(1).channels)

    def resampled(self, frames: int, step: float) -> Face:
        """So many frames, each `step` of this face's frames after the one before."""
        places, own = np.arange(frames) * step, np.arange(len(self))
        return Face.of_channels(np.stack([np.interp(places, own, c) for c in self.channels.T], 1))

    @staticmethod
    def of_channels(channels: Floats) -> Face:
        """The inverse of `channels`. Weights are clipped to the range from 0 to 1."""
        return Face(*np.hsplit(channels.clip(0, 1).astype(np.float32), [len(VISEMES)]))

    @staticmethod
    def resting(frames: int) -> Face:
        """The mouth shut, and the eyes open and ahead."""
        visemes = np.zeros((frames, len(VISEMES)), np.float32)
        visemes[:, VISEMES.index("sil")] = 1
        return Face(visemes, np.zeros((frames, len(BLENDSHAPES)), np.float32))

    @staticmethod
    def concatenate(faces: Iterable[Face]) -> Face:
        faces = [Face.resting(0), *faces]
        visemes = np.concatenate([face.visemes for face in faces])
        return Face(visemes, np.concatenate([face.blendshapes for face in faces]))
