from collections.abc import Sequence
from numbers import Real

import numpy as np

from gesticulate.conditions.condition import Chosen
from gesticulate.errors import GesticulateError
from gesticulate.settings import Preset

MAX_ENERGY = 2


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


ENERGY = Energy()
