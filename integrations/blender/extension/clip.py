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
        self.seconds = 0.0
        """How much of it has come."""
        room = round((seconds + 1) * self.fps)
        self._rotations = np.empty((room, len(self.joints), 4), np.float32)
        self._positions = np.empty((room, 3), np.float32)

    def add(self, start: float, rotations: list[Any], positions: list[Any]) -> None:
        """These frames replace all from `start` on."""
        first = round(start * self.fps)
        count = min(len(rotations), len(self._rotations) - first)
        if count > 0:
            self._rotations[first : first + count] = np.roll(rotations[:count], 1, axis=-1)
            self._positions[first : first + count] = positions[:count]
            self.seconds = (first + count) / self.fps

    def at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rotations (times, joints, 4) and the root's positions. The last frame is held."""
        last = round(self.seconds * self.fps) - 1
        frames = np.clip(times * self.fps, 0, last)
        before = frames.astype(int)
        after = np.minimum(before + 1, last)
        share = (frames - before).astype(np.float32)[:, None]
        return (
            quaternions.blend(self._rotations[before], self._rotations[after], share[..., None]),
            (1 - share) * self._positions[before] + share * self._positions[after],
        )
