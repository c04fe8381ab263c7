"""A stream's settled channels as poses. It can go back, to show some of them again."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.body.smplx import FPS
from gesticulate.cues.integration import Integration
from gesticulate.representation.channels import Representation
from gesticulate.representation.decoding import Decoder
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.live.tape import Tape
from gesticulate.runtime.manner import Rest


class Showing:
    """Cues and the stance are edits of each plan's clean motion, which later plans do not see.

    A plan that saw a raised arm in its past would move the rest of the body to suit it.
    """

    def __init__(
        self,
        settled: Tape,
        layout: Representation,
        normalisation: Normalisation,
        edit: Integration,
        stance: Rest | None,
    ) -> None:
        self._settled, self._normalisation, self._stance = settled, normalisation, stance
        self.edit, self.frames, self._decoder = edit, 0, Decoder(layout)
        self._marks = deque([(0, self._decoder.copy())])
        """The decoder as it was, about once a second."""

    def go_back(self, frame: int) -> None:
        if frame >= self.frames:
            return
        while self._marks[-1][0] > frame:
            self._marks.pop()
        self.frames, self._decoder = self._marks[-1][0], self._marks[-1][1].copy()
        if frame > self.frames:
            show_together([self], frame - self.frames)

    def forget(self, frame: int) -> int:
        """Give up going back before `frame`. Return the first frame that is still needed."""
        while len(self._marks) > 1 and self._marks[1][0] <= frame:
            self._marks.popleft()
            self.edit.forget(self._marks[0][0])
        return self._marks[0][0]

    def _next_channels(self, count: int) -> Floats:
        if self.frames >= self._marks[-1][0] + FPS:
            self._marks.append((self.frames, self._decoder.copy()))
        clean = np.array(self._settled[self.frames : self.frames + count])
        if self._stance:
            self._stance.stand(clean)
        self.edit(clean, self.frames, last_step=True)
        self.frames += count
        return self._normalisation.undo(clean)


def show_together(showings: Sequence[Showing], count: int) -> list[Animation]:
    """The next `count` frames of each. They share a representation."""
    blocks = [showing._next_channels(count) for showing in showings]
    return Decoder.push_together([showing._decoder for showing in showings], blocks)
