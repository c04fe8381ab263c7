"""The `poses` message in its two encodings. docs/server.md gives the binary layout."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.face.track import BLENDSHAPES, VISEMES

_HEADER = struct.Struct("<dd")
_ROTATION_STEPS, _WEIGHT_STEPS = 32767, 255
_WEIGHTS = ("mouth", "visemes", "blendshapes")


@dataclass(frozen=True, eq=False)
class Poses:
    """Frames on one rig. Each array's first axis is the frame."""

    rotations: Floats
    """Quaternions (x, y, z, w), (frames, joints, 4)."""
    root: Floats
    mouth: Floats
    visemes: Floats
    blendshapes: Floats

    def __getitem__(self, frames: slice) -> Poses:
        return Poses(*(values[frames] for values in vars(self).values()))

    def as_lists(self) -> dict[str, list[Any]]:
        """The fields for JSON, rounded to a thousandth of a degree and of a weight."""
        digits = {"rotations": 5, "root": 7} | dict.fromkeys(_WEIGHTS, 3)
        return {
            name: getattr(self, name).astype(float).round(digits[name]).tolist() for name in digits
        }

    def pack(self, start: float, now: float) -> bytes:
        frames = np.empty(len(self.root), _frame(self.rotations.shape[1]))
        # Modified Rodrigues parameters: three numbers from -1 to 1, as exact for any rotation.
        xyz, w = self.rotations[..., :3], self.rotations[..., 3:]
        frames["rotations"] = np.rint(_ROTATION_STEPS * xyz / (w + np.copysign(1, w)))
        frames["root"] = self.root
        for name in _WEIGHTS:
            frames[name] = np.rint(_WEIGHT_STEPS * getattr(self, name).clip(0, 1))
        return _HEADER.pack(start, now) + frames.tobytes()


def unpack(message: bytes, joints: int) -> dict[str, Any]:
    """A binary message as its JSON form would be parsed."""
    start, now = _HEADER.unpack_from(message)
    frames = np.frombuffer(message, _frame(joints), offset=_HEADER.size)
    vectors = frames["rotations"] / _ROTATION_STEPS
    squares = np.vecdot(vectors, vectors)[..., None]
    rotations = np.concatenate([2 * vectors, 1 - squares], axis=-1) / (1 + squares)
    poses = Poses(rotations, frames["root"], *(frames[name] / _WEIGHT_STEPS for name in _WEIGHTS))
    return {"type": "poses", "start": start, "now": now, **poses.as_lists()}


def _frame(joints: int) -> np.dtype[np.void]:
    body = [("root", "<f4", (3,)), ("rotations", "<i2", (joints, 3))]
    sizes = zip(_WEIGHTS, [(), (len(VISEMES),), (len(BLENDSHAPES),)], strict=True)
    return np.dtype([*body, *((name, "u1", size) for name, size in sizes)])
