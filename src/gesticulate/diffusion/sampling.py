"""The sampler loop, and the steps that it can take."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gesticulate.arrays import Array, Floats
from gesticulate.diffusion.schedule import Schedule

type Predict = Callable[[Floats, float], Floats]
"""From x_t and t, the estimate of x_0, in an array that the sampler may overwrite."""


@dataclass(frozen=True)
class Sampler:
    """DDIM; with `eta` 1, DDPM; with `midpoint`, DPM-Solver-2, which predicts twice a step."""

    schedule: Schedule
    steps: int
    eta: float = 0.0
    midpoint: bool = False

    def sample(self, predict: Callable[[Array, float], Array], noise: Callable[[], Array]) -> Array:
        """Each call of `noise` gives a new array of standard normal values."""
        x = noise()
        for t, s in pairwise(np.linspace(1, 0, self.steps + 1)):
            x0 = predict(x, float(t))
            # At either end the log signal-to-noise ratio is infinite, and a step has no middle.
            if self.midpoint and s > 0 and t < 1:
                x0 = self._corrected(predict, x, x0, t, s)
            x0_weight, xt_weight, noise_weight = map(float, self.schedule.posterior(t, s, self.eta))
            # In place: an hour of motion is over 100 MB an array.
            x0 *= x0_weight
            x *= xt_weight
            x += x0
            if noise_weight:
                x += noise_weight * noise()
        return x

    def steps_left(self, t: float) -> float:
        """The one at `t` included."""
        return round(t * self.steps, 3)

    def _corrected(self, predict: Predict, xt: Floats, x0: Floats, t: float, s: float) -> Floats:
        """The x_0 that the noise estimated halfway to `s` implies (Lu et al. 2022, algorithm 1)."""
        (alpha_t, sigma_t), (alpha_s, sigma_s) = self._scales(t), self._scales(s)
        middle = self.schedule.time_at(math.sqrt(sigma_t * sigma_s / (alpha_t * alpha_s)))
        alpha, sigma = self._scales(middle)
        halfway = alpha * x0 + sigma / sigma_t * (xt - alpha_t * x0)
        noise = (halfway - alpha * predict(halfway, middle)) / sigma
        return (xt - sigma_t * noise) / alpha_t

    def _scales(self, t: float) -> tuple[float, float]:
        alpha, sigma = self.schedule.alpha_sigma(np.float64(t))
        return float(alpha), float(sigma)


def guided(conditional: Floats, unconditional: Floats, weight: float | Floats) -> Floats:
    """Classifier-free guidance (Ho and Salimans 2022)."""
    return unconditional + weight * (conditional - unconditional)
