"""Running the edit in the sampler, without letting a gesture move the rest of the body.

A denoiser that sees a raised right arm changes the left arm and the legs to suit it, by tens of
centimetres. So two motions are sampled from the same noise: the base, which never sees a cue, and
the cued one, which is edited at every step and takes all but its active joints from the base.
"""

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.cues.integration import Integration
from gesticulate.diffusion.sampling import Predict, Sampler


def steered(denoise: Predict, integration: Integration, start: int, sampler: Sampler) -> Predict:
    """What `sampler` should call in place of `denoise`, for the frames from `start` on."""

    def unanchored(noisy: Floats, t: float) -> Floats:
        integration(clean := denoise(noisy, t), start, sampler.steps_left(t) <= 1)
        return clean

    if integration.anchored_steps:
        return _Anchored(denoise, integration, start, sampler)
    return unanchored


class _Anchored:
    """The sampler holds the base, and is given the cued motion at its last step.

    To save time, the cued motion borrows the base's prediction until the `anchored_steps`.
    """

    def __init__(
        self, denoise: Predict, integration: Integration, start: int, sampler: Sampler
    ) -> None:
        self._denoise, self._edit, self._start, self._sampler = denoise, integration, start, sampler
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
        if t < 1 and left <= self._edit.anchored_steps:
            self._edit.adopt(cued, self._denoise(noisy + self._noisy_gap, t), self._start)
        self._edit(cued, self._start, left <= 1)
        if left <= 1:
            return cued
        cued -= base
        return base
