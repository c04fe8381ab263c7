"""Constraints in the sampler, without letting a gesture move the rest of the body.

A denoiser that sees a raised right arm changes the left arm and the legs to suit it, by tens of
centimetres. So two motions are sampled from the same noise: the base, which never sees a cue, and
the cued one, which is edited at every step and takes all but its active joints from the base.
"""

from collections.abc import Sequence

import numpy as np

from gesticulate.arrays import Floats, blur_matrix, smoothstep
from gesticulate.constraints.constraint import Constraint, Layer, constrain
from gesticulate.diffusion.sampling import Predict, Sampler
from gesticulate.settings import Preset

MARGIN = 0.7
"""Seconds either side of a clip in which the cued motion's active joints lead in and out."""
BLUR = 0.3
"""Seconds. The network answers a gesture with a jerk of its own, so only its drift is taken."""


def constrained(
    denoise: Predict,
    constraints: Sequence[Constraint],
    start: int,
    sampler: Sampler,
    preset: Preset,
) -> Predict:
    """What `sampler` should call in place of `denoise`, for the frames from `start` on."""

    def unanchored(noisy: Floats, t: float) -> Floats:
        constrain(clean := denoise(noisy, t), start, constraints, sampler.steps_left(t) <= 1)
        return clean

    seen = any(each.layer == Layer.GESTURE and each.early_share for each in constraints)
    if seen and preset.integration.anchored_steps:
        return _Anchored(denoise, constraints, start, sampler, preset)
    return unanchored


class _Anchored:
    """The sampler holds the base, and is given the cued motion at its last step.

    To save time, the cued motion borrows the base's prediction until the `anchored_steps`.
    """

    def __init__(
        self,
        denoise: Predict,
        constraints: Sequence[Constraint],
        start: int,
        sampler: Sampler,
        preset: Preset,
    ) -> None:
        self._denoise, self._start, self._sampler, self._preset = denoise, start, sampler, preset
        self._gestures = [each for each in constraints if each.layer == Layer.GESTURE]
        self._others = [each for each in constraints if each.layer != Layer.GESTURE]
        self._time = 1.0

    def __call__(self, noisy: Floats, t: float) -> Floats:
        if t == 1:
            # The cued motion less the base: as noisy samples, and as clean predictions.
            self._noisy_gap, self._clean_gap = np.zeros_like(noisy), np.zeros_like(noisy)
        elif t < self._time:
            times = np.float64(self._time), np.float64(t)
            clean_weight, noisy_weight, _ = self._sampler.schedule.posterior(
                *times, self._sampler.eta
            )
            self._clean_gap *= float(clean_weight)
            self._noisy_gap *= float(noisy_weight)
            self._noisy_gap += self._clean_gap
        self._time, left = t, self._sampler.steps_left(t)

        base, cued = self._denoise(noisy, t), self._clean_gap
        cued[:] = base
        if t < 1 and left <= self._preset.integration.anchored_steps:
            base = base.copy() if left > 1 else base  # the next prediction may reuse its memory
            self._adopt(cued, self._denoise(noisy + self._noisy_gap, t))
        if left <= 1:
            constrain(cued, self._start, self._gestures + self._others)
            return cued
        constrain(cued, self._start, self._gestures, last_step=False)
        cued -= base
        constrain(base, self._start, self._others, last_step=False)
        return base

    def _adopt(self, base: Floats, cued: Floats) -> None:
        """Take the network's answer to each clip from `cued` into `base`, for active joints."""
        fps, start = self._preset.channels.fps, self._start
        margin = round(MARGIN * fps)
        for each in self._gestures:
            first, stop = each.frames.start - margin, each.frames.stop + margin
            frames = np.arange(max(first, start, 0), min(stop, start + len(base)))
            if not len(frames):
                continue
            rows = slice(frames[0] - start, frames[-1] + 1 - start)
            posed = each.channels[each.riding :]
            gap = (cued[rows] - base[rows]).take(posed, axis=1)
            answer = blur_matrix(len(frames), BLUR * fps) @ gap
            weight = smoothstep(np.minimum(frames - first, stop - 1.0 - frames), 0, margin)
            base[rows, posed] += weight.astype(np.float32)[:, None] * answer
