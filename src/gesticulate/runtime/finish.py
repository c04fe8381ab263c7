"""The one stage after sampling, for files and streams: from channels to a `Motion` with a face."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.audio.prosody import LOUDNESS, loudness_to_jaw
from gesticulate.body.animation import Animation
from gesticulate.body.smplx import JAW
from gesticulate.constraints.joins import Past
from gesticulate.face.track import Face
from gesticulate.motion import Motion
from gesticulate.representation.channels import turned
from gesticulate.representation.decoding import Decoder
from gesticulate.representation.space import Space


class Finisher:
    """Push one motion's consecutive blocks, at 30 fps. It plants the feet, puts the body where
    its `past` left it, and adds the face. The result does not depend on where blocks are cut."""

    def __init__(self, space: Space, past: Past | None = None) -> None:
        self._decoder, self._facing = Decoder(space.layout), 0.0
        self._shift: Floats = np.zeros(2)
        if past is not None and past.place is not None:
            self._facing = past.facing
            last = self._placed(self._decoder.push(space.normalisation.undo(past.channels[-1:])))
            self._shift = past.place - last.root[0, ::2]

    def copy(self) -> Finisher:
        """One that goes on from the same frame, on its own."""
        twin = copy.copy(self)
        twin._decoder = self._decoder.copy()
        return twin

    def push(self, channels: Floats, heard: Floats | None) -> Motion:
        """`channels` are in their own units. `heard` is the prosody of the same frames, or None
        for a motion with no face."""
        return self._finished(self._decoder.push(channels), heard)

    @staticmethod
    def push_together(
        finishers: Sequence[Finisher], channels: Sequence[Floats], heard: Sequence[Floats]
    ) -> list[Motion]:
        """What each one's `push` returns, in one batch. They share a space and a length."""
        bodies = Decoder.push_together([each._decoder for each in finishers], channels)
        return list(map(Finisher._finished, finishers, bodies, heard, strict=True))

    def _finished(self, body: Animation, heard: Floats | None) -> Motion:
        motion = Motion.from_animation(self._placed(body))
        if heard is None:
            return motion
        face = Face.of_jaw(loudness_to_jaw(heard[:, LOUDNESS]))
        motion.poses[:, 3 * JAW] = face.jaw_angle
        return replace(motion, face=face)

    def _placed(self, body: Animation) -> Animation:
        if self._facing:
            body = turned(body, self._facing)
        body.root[:, ::2] += self._shift
        return body
