"""A stream's memory."""

import numpy as np

from gesticulate.arrays import Floats


class Tape:
    """A row for each frame from `first` up to `stop`. Old rows can be dropped, and new ones cut."""

    def __init__(self, rows: Floats) -> None:
        """`rows` are those before frame 0."""
        self.first, self.stop = -len(rows), 0
        self._rows, self._origin = rows.astype(np.float32), self.first

    def __getitem__(self, frames: slice) -> Floats:
        """A view of as many of these frames as there are."""
        stop = min(frames.stop, self.stop)
        return self._rows[frames.start - self._origin : stop - self._origin]

    def extend(self, rows: Floats) -> None:
        if self.stop + len(rows) - self._origin > len(self._rows):
            kept = self[self.first : self.stop]
            self._rows = np.empty((3 * (len(kept) + len(rows)) // 2, kept.shape[1]), np.float32)
            self._rows[: len(kept)], self._origin = kept, self.first
        self.stop += len(rows)
        self[self.stop - len(rows) : self.stop][:] = rows

    def cut(self, frame: int) -> None:
        self.stop = min(self.stop, frame)

    def forget(self, frame: int) -> None:
        self.first = max(self.first, frame)
