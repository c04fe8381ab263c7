from collections.abc import Sequence
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from gesticulate.arrays import Floats
from gesticulate.body.smplx import FPS
from gesticulate.conditions.condition import Chosen
from gesticulate.diffusion.windows import Tiling
from gesticulate.errors import GesticulateError
from gesticulate.settings import Preset

MAX_ENERGY = 2
LISTLESS, EXCITED = 0.4, 1.2
"""Factors of the energy at either end of arousal. More would need the network's second run."""
_MARKED = 0.7  # of arousal, beyond which the energy changes no more


class Energy(Chosen):
    """From 0, nearly still, to 2, emphatic. The denoiser takes it less 1."""

    name, default, needs_sound = "energy", 1, True

    def used(self, preset: Preset) -> bool:
        return preset.conditions.energy

    def check(self, value: float) -> None:
        if not isinstance(value, Real) or not 0 <= value <= MAX_ENERGY:
            raise GesticulateError(f"energy must be from 0 to {MAX_ENERGY}, not {value!r}")

    def encode(self, value: float, preset: Preset, styles: Sequence[str]) -> list[float]:
        usual = preset.diffusion.usual_energy
        return [np.interp(value, (0, 1, MAX_ENERGY), (0, usual, MAX_ENERGY)) - 1]

    def roused(self, code: Floats, arousal: ArrayLike) -> Floats:
        """The denoiser's input (1,) at each `arousal` (...,), as (..., 1)."""
        factor = np.interp(
            np.asarray(arousal, float), (-_MARKED, 0, _MARKED), (LISTLESS, 1, EXCITED)
        )[..., None]
        return (np.minimum((code + 1) * factor, MAX_ENERGY) - 1).astype(np.float32)

    def windows(self, values: Floats, tiling: Tiling, lead: int, preset: Preset) -> Floats:
        if values.ndim == 1:
            return super().windows(values, tiling, lead, preset)
        frames = (np.arange(tiling.frames) - lead) * FPS // preset.channels.fps
        return tiling.split(values[frames.clip(0, len(values) - 1)]).mean(axis=1)


ENERGY = Energy()
