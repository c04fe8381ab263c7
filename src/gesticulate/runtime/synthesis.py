"""From features to a `Motion`: seed poses in, sampling, and decoding at 30 fps."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from gesticulate.arrays import Floats, spans
from gesticulate.body.animation import Animation
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.motion import Motion
from gesticulate.representation.channels import Representation, heading, turned
from gesticulate.representation.decoding import Decoder
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.manner import Rest
from gesticulate.runtime.sampling import BATCH_FRAMES, Sampling

USUAL_HEADING = 0.5
"""Radians from +Z that a speaker sways anyway. Earlier motion that faces further off is turned to
+Z and the new motion turned back; doing so for every clip would make a chain of them wander."""


@dataclass(frozen=True)
class Synthesis:
    representation: Representation
    normalisation: Normalisation

    def run(
        self,
        sampling: Sampling,
        features: Mapping[str, Floats],
        frames: int,
        before: Motion | Rest | None,
    ) -> Motion:
        """A `Motion` is gone on from. A `Rest` is the pose of the first frame."""
        if isinstance(before, Rest):
            # The first frame is the last of the past, so the rest of the audio comes one sooner.
            later = {k: v[1:] if k in ("speech", "words") else v for k, v in features.items()}
            past = before.held(sampling.preset.windows.overlap)
            return Motion.from_animation(self._after(past, sampling, later, frames - 1))
        if before is None:
            nothing = np.zeros((0, self.representation.count), np.float32)
            return Motion.from_animation(self._after(nothing, sampling, features, frames))
        if not len(before):
            raise GesticulateError("the motion to continue from has no frames")

        # Three frames at 30 fps are a whole number at 20, so the last one keeps its place.
        count = sampling.preset.windows.overlap
        last = np.maximum(np.arange(-3 * count - 1, 0) + len(before), 0)
        tail = Motion(before.poses[last], before.trans[last]).animation
        facing, place = heading(tail), tail.root[-1, ::2].copy()
        facing *= abs(facing) > USUAL_HEADING
        tail.root[:, ::2] -= place
        past = self.representation.encode(turned(tail, -facing))[-count:]

        after = self._after(self.normalisation.apply(past), sampling, features, frames)
        after = turned(after, facing)
        after.root[:, ::2] += place - after.root[0, ::2]
        return Motion.from_animation(
            replace(after, rotations=after.rotations[1:], root=after.root[1:])
        )

    def _after(
        self, past: Floats, sampling: Sampling, features: Mapping[str, Floats], frames: int
    ) -> Animation:
        """The last frame of `past`, if it has any, and `frames` new ones."""
        layout, lead = self.representation, min(len(past), 1)
        clean = sampling.run(features, past, math.ceil(frames * layout.fps / FPS))
        times = len(past) - lead + np.arange(lead + frames) * (layout.fps / FPS)
        rotations = np.empty((len(times), len(SMPLX), 3), np.float32)
        root, decoder = np.empty((len(times), 3), np.float32), Decoder(layout)
        for span in spans(len(times), BATCH_FRAMES):
            block = decoder.push(self._channels_at(clean, times[span]))
            rotations[span], root[span] = block.rotations, block.root
            sampling.progress("Planting feet", span.stop / len(times))
        return Animation(SMPLX, rotations, root, FPS)

    def _channels_at(self, clean: Floats, times: Floats) -> Floats:
        """In their own units, at 30 fps."""
        if self.representation.fps == FPS:
            return self.normalisation.undo(clean[int(times[0]) : int(times[-1]) + 1])
        first = max(0, int(times[0]) - 1)
        nearby = self.normalisation.undo(clean[first : int(times[-1]) + 3])
        return self.representation.resample(nearby, times - first)
