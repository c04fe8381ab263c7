"""A stream's settled channels as motion. It can go back, to play some of them again."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.smplx import FPS
from gesticulate.constraints.constraint import Constraint, constrain
from gesticulate.face.voice import Voice
from gesticulate.motion import Motion
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.finish import Finisher
from gesticulate.runtime.live.hearing import Hearing
from gesticulate.runtime.live.planning import Planner
from gesticulate.runtime.staging import Staging


class Playout:
    """Constraints apply to the settled frames, at a plan's last step, and later plans do not see
    them. One that saw a raised arm in its past would move the rest of the body to suit it."""

    def __init__(
        self,
        planner: Planner,
        hearing: Hearing,
        normalisation: Normalisation,
        staging: Staging,
        finisher: Finisher,
    ) -> None:
        self._planner, self._hearing, self._normalisation = planner, hearing, normalisation
        self.staging, self.frames, self._finisher = staging, 0, finisher
        self.joins: list[Constraint] = []
        self.mood: tuple[float, ...] = ()
        """The one that is chosen for the face, if any."""
        self._marks = deque([(0, finisher.copy())])
        """The finisher as it was, about once a second."""

    def go_back(self, frame: int) -> None:
        if frame >= self.frames:
            return
        while self._marks[-1][0] > frame:
            self._marks.pop()
        self.frames, self._finisher = self._marks[-1][0], self._marks[-1][1].copy()
        if frame > self.frames:
            play_together([self], frame - self.frames)

    def forget(self, frame: int) -> int:
        """Give up going back before `frame`. Return the first frame that is still needed."""
        while len(self._marks) > 1 and self._marks[1][0] <= frame:
            self._marks.popleft()
            self.staging.gestures.forget(self._marks[0][0])
            self.staging.looks.forget(self._marks[0][0])
        return self._marks[0][0]

    def _next(self, count: int) -> tuple[Floats, Voice, Floats]:
        """The channels of the next frames, in their own units; their voice; and their sights."""
        if self.frames >= self._marks[-1][0] + FPS:
            self._marks.append((self.frames, self._finisher.copy()))
        frames = slice(self.frames, self.frames + count)
        clean, self.frames = np.array(self._planner.settled[frames]), frames.stop
        constrain(clean, frames.start, self.staging.constraints + self.joins)
        voice = self._hearing.voice(frames, self._planner.hop, self._planner.ahead, self.mood)
        return (
            self._normalisation.undo(clean),
            voice,
            self.staging.looks.points_at(np.arange(frames.start, frames.stop)),
        )


def play_together(playouts: Sequence[Playout], count: int) -> list[Motion]:
    """The next `count` frames of each, with their `start`. They share a model."""
    channels, voices, sights = zip(*(each._next(count) for each in playouts), strict=True)
    pieces = Finisher.push_together([each._finisher for each in playouts], channels, voices, sights)
    return [
        replace(piece, start=(each.frames - count) / FPS)
        for piece, each in zip(pieces, playouts, strict=True)
    ]
