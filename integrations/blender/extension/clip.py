"""The poses that have come from the server."""

from typing import Any

import numpy as np

from . import quaternions


class Clip:
    """One thread may add poses while another reads them."""

    def __init__(self, ready: dict[str, Any], seconds: float) -> None:
        self.fps: float = ready["fps"]
        self.joints: list[str] = ready["joints"]
        self.root: str = ready["root"]
        self.legs: list[str] = ready["parts"]["legs"]
        self.seconds = 0.0
        """How much of it has come."""
        room = round((seconds + 1) * self.fps)
        self._rotations = np.empty((room, len(self.joints), 4), np.float32)
        self._positions = np.empty((room, 3), np.float32)
        self.shapes = [(shape["mesh"], shape["name"]) for shape in ready["shapes"]]
        gains = [[s["gains"].get(name, 0) for s in ready["shapes"]] for name in ready["channels"]]
        self._gains = np.array(gains, np.float32)
        self._weights = np.empty((room, len(self.shapes)), np.float32)

    def add(self, start: float, poses: dict[str, Any]) -> None:
        """The frames of a `poses` message replace all from `start` on."""
        rotations, positions = poses["rotations"], poses["root"]
        first = round(start * self.fps)
        count = min(len(rotations), len(self._rotations) - first)
        if count > 0:
            self._rotations[first : first + count] = np.roll(rotations[:count], 1, axis=-1)
            self._positions[first : first + count] = positions[:count]
            face = np.hstack([poses["visemes"][:count], poses["blendshapes"][:count]])
            self._weights[first : first + count] = (face @ self._gains).clip(0, 1)
            self.seconds = (first + count) / self.fps

    def at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rotations (times, joints, 4) and the root's positions. The last frame is held."""
        before, after, share = self._around(times)
        return (
            quaternions.blend(self._rotations[before], self._rotations[after], share[..., None]),
            (1 - share) * self._positions[before] + share * self._positions[after],
        )

    def weights_at(self, times: np.ndarray) -> np.ndarray:
        """Of the `shapes`, (times, shapes)."""
        before, after, share = self._around(times)
        return (1 - share) * self._weights[before] + share * self._weights[after]

    def _around(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        last = round(self.seconds * self.fps) - 1
        frames = np.clip(times * self.fps, 0, last)
        before = frames.astype(int)
        return before, np.minimum(before + 1, last), (frames - before).astype(np.float32)[:, None]
