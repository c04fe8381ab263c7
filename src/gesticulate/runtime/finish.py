"""The one stage after sampling, for files and streams: from channels to a `Motion` with a face."""

import copy
from collections.abc import Sequence

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.constraints.joins import Past
from gesticulate.face.animator import FaceAnimator
from gesticulate.face.voice import Voice
from gesticulate.motion import Motion
from gesticulate.representation.channels import turned
from gesticulate.representation.decoding import Decoder
from gesticulate.representation.space import Space


class Finisher:
    """Push one motion's consecutive blocks, at 30 fps. It plants the feet, puts the body where
    its `past` left it, and adds the face. The result does not depend on where blocks are cut."""

    def __init__(self, space: Space, past: Past, seed: int) -> None:
        self._face = FaceAnimator(seed)
        self._decoder, self._facing = Decoder(space.layout), 0.0
        self._shift: Floats = np.zeros(2)
        if past.place is not None:
            self._facing = past.facing
            last = self._placed(self._decoder.push(space.normalisation.undo(past.channels[-1:])))
            self._shift = past.place - last.root[0, ::2]

    def copy(self) -> Finisher:
        """One that goes on from the same frame, on its own."""
        twin = copy.copy(self)
        twin._decoder, twin._face = self._decoder.copy(), self._face.copy()
        return twin

    def push(self, channels: Floats, voice: Voice | None, sights: Floats) -> Motion:
        """`channels` are in their own units, and `sights` are what the eyes are on. Without a
        `voice` the motion has no face."""
        return self._finished(self._decoder.push(channels), voice, sights)

    @staticmethod
    def push_together(
        finishers: Sequence[Finisher],
        channels: Sequence[Floats],
        voices: Sequence[Voice],
        sights: Sequence[Floats],
    ) -> list[Motion]:
        """What each one's `push` returns, in one batch. They share a space and a length."""
        bodies = Decoder.push_together([each._decoder for each in finishers], channels)
        return list(map(Finisher._finished, finishers, bodies, voices, sights, strict=True))

    def _finished(self, body: Animation, voice: Voice | None, sights: Floats) -> Motion:
        face = None if voice is None else self._face.push(voice, body, sights)
        motion = Motion.from_animation(self._placed(body))
        return motion if face is None else motion.with_face(face)

    def _placed(self, body: Animation) -> Animation:
        if self._facing:
            body = turned(body, self._facing)
        body.root[:, ::2] += self._shift
        return body
