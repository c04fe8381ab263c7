"""A file's sampling: clean channels of any length, from windows laid side by side or in turn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gesticulate.arrays import Floats, spans
from gesticulate.conditions import CONDITIONS, MEASURED
from gesticulate.conditions.declared.heard import HEARD
from gesticulate.conditions.declared.known import KNOWN
from gesticulate.conditions.declared.latent import LATENT
from gesticulate.constraints.anchoring import constrained
from gesticulate.constraints.constraint import Constraint, constrain, known_values
from gesticulate.constraints.joins import EASE_FRAMES, following
from gesticulate.diffusion.windows import Tiling
from gesticulate.progress import Progress, unwatched
from gesticulate.runtime.denoiser import Backend
from gesticulate.runtime.prediction import predict, sampler_of
from gesticulate.settings import Preset

BATCH_FRAMES = 2560
"""Frames to work on at once: enough to keep the cores busy, few enough to stay in their caches."""


@dataclass(frozen=True)
class Sampling:
    """One run. Channels are normalised, and frames are at the model's rate."""

    preset: Preset
    denoiser: Backend
    channels: int
    rng: np.random.Generator
    progress: Progress = unwatched

    def run(
        self, features: Mapping[str, Floats], frames: range, constraints: Sequence[Constraint] = ()
    ) -> Floats:
        """Sample `frames`, (frames, channels). `features` begin at frame 0, and any frames before
        that are for a constraint to give."""
        windows, lead = self.preset.windows, -frames.start
        ends = any(each.ease and frames.stop in each.frames for each in constraints)
        tiling = Tiling.covering(len(frames) + EASE_FRAMES * ends, windows.frames, windows.overlap)
        if self.preset.augmentation.live and not windows.chained:  # it has learnt short windows too
            tiling = tiling.fitted(len(frames) + EASE_FRAMES, self.preset.network.frame_multiple)
        conditions = {
            name: CONDITIONS[name].windows(values, tiling, lead, self.preset)
            for name, values in features.items()
        }
        heard = bool(features.keys() & MEASURED)
        conditions[HEARD.name] = np.full((tiling.count, tiling.size, 1), heard, np.float32)
        lay_out = self._in_turn if windows.chained else self._together
        return lay_out(conditions, tiling, frames.start, constraints, self.progress)[: len(frames)]

    def _in_turn(
        self,
        conditions: Mapping[str, Floats],
        tiling: Tiling,
        start: int,
        constraints: Sequence[Constraint],
        progress: Progress,
    ) -> Floats:
        """Denoise one window after another, each following on from the end of the last."""
        clean = np.empty((tiling.frames, self.channels), np.float32)
        one = Tiling(tiling.size, tiling.overlap, 1)
        seed: list[Constraint] = []
        for index in range(tiling.count):
            first = start + index * tiling.stride
            given = {name: values[index : index + 1] for name, values in conditions.items()}
            window = self._together(given, one, first, [*constraints, *seed], unwatched)
            clean[first - start :][: tiling.size] = window
            seed = [following(window[-tiling.overlap :], self.preset, first + tiling.size)]
            progress("Gesturing", (index + 1) / tiling.count)
        # A join may have fallen across two windows.
        constrain(clean, start, [each for each in constraints if each.ease])
        return clean

    def _together(
        self,
        conditions: Mapping[str, Floats],
        tiling: Tiling,
        start: int,
        constraints: Sequence[Constraint],
        progress: Progress,
    ) -> Floats:
        """Denoise all the windows of `tiling` side by side. The first begins at frame `start`."""
        settings, sampler = self.preset.diffusion, sampler_of(self.preset.diffusion)
        known = known_values(constraints, start, tiling.frames)
        mask = np.zeros((tiling.frames, 1), np.float32)
        for rows, _ in known:
            mask[rows] = 1
        conditions = {**conditions, KNOWN.name: tiling.split(mask)}
        clean = np.empty((tiling.frames, self.channels), np.float32)  # fresh memory is slow

        def clean_windows(noisy: Floats, t: float) -> Iterator[Floats]:
            for batch in spans(tiling.count, max(1, BATCH_FRAMES // tiling.size)):
                given = {name: values[batch] for name, values in conditions.items()}
                if self.preset.adversarial:
                    given[LATENT.name] = self._normal(batch.stop - batch.start, LATENT.width())
                yield from predict(self.denoiser, noisy[batch], t, given, settings.guidance)
                progress("Gesturing", min(1, 1 - t + batch.stop / tiling.count / settings.steps))

        def denoise(noisy: Floats, t: float) -> Floats:
            for rows, values in known:
                noisy[rows] = values
            return tiling.join(
                clean_windows(tiling.split(noisy), t), clean, self.preset.windows.eased
            )

        edited = constrained(denoise, constraints, start, sampler, self.preset)
        return sampler.sample(edited, lambda: self._normal(*clean.shape))

    def _normal(self, *shape: int) -> Floats:
        return self.rng.standard_normal(shape, np.float32)
