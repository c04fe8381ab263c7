"""What files and streams share of sampling: a preset's sampler, and its guided prediction."""

from collections.abc import Mapping

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.conditions import CONDITIONS
from gesticulate.conditions.declared.energy import ENERGY
from gesticulate.diffusion.sampling import Sampler, guided
from gesticulate.diffusion.schedule import Schedule
from gesticulate.runtime.denoiser import Backend
from gesticulate.settings import Diffusion

EMPHATIC, EMPHASIS = 0.3, 0.5
"""No take is much livelier than the speaker's usual. So from this far above an energy of 1, the
prediction is also guided away from a calm one: by so much at the most."""


def sampler_of(settings: Diffusion) -> Sampler:
    eta = {"ddim": settings.eta, "ddpm": 1, "dpm-solver-2": 0}[settings.sampler]
    midpoint = settings.sampler == "dpm-solver-2"
    return Sampler(Schedule(settings.shift), settings.steps, eta, midpoint)


def predict(
    denoiser: Backend, noisy: Floats, t: float, given: Mapping[str, Floats], guidance: float
) -> Floats:
    """Clean channels for a batch of windows."""
    time = np.full(len(noisy), t, np.float32)
    clean = denoiser(noisy, time, given)
    if ENERGY.name in given and (keen := given[ENERGY.name][:, 0] > EMPHATIC).any():
        calm = {name: values[keen] for name, values in given.items()}
        beyond = (calm[ENERGY.name][:, :, None] - EMPHATIC) / (1 - EMPHATIC)
        calm[ENERGY.name] = np.full_like(calm[ENERGY.name], -EMPHATIC)
        lesser = denoiser(noisy[keen], time[keen], calm)
        clean[keen] = guided(clean[keen], lesser, 1 + EMPHASIS * beyond)
    if guidance == 1:
        return clean
    blank = {name: 0 * given[name] for name in given if CONDITIONS[name].dropped}
    return guided(clean, denoiser(noisy, time, {**given, **blank}), guidance)
