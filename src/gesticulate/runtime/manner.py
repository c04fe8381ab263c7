"""How to gesture: style and energy as conditions, the rest pose, and standing in place."""

from numbers import Real

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.cues.joints import LEGS
from gesticulate.errors import GesticulateError, unknown
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.folder import Manifest

MAX_ENERGY = 2


def manner(model: Manifest, style: str | None = None, energy: float = 1) -> dict[str, Floats]:
    """The conditions that hold for a whole window, and do not come from the audio."""
    if not isinstance(energy, Real) or not 0 <= energy <= MAX_ENERGY:
        raise GesticulateError(f"energy must be from 0 to {MAX_ENERGY}, not {energy!r}")
    if energy != 1 and "energy" not in model.widths:
        raise GesticulateError("this model was not trained to change its energy")
    if style is not None and not model.styles:
        raise GesticulateError("this model has no styles to choose from")
    if style is not None and style not in model.styles:
        raise unknown("style", str(style), model.styles)
    chosen = [name == (style or model.styles[0]) for name in model.styles]
    asked = np.interp(
        energy, (0, 1, MAX_ENERGY), (0, model.preset.diffusion.usual_energy, MAX_ENERGY)
    )
    conditions = {"style": chosen, "energy": [asked - 1], "mirrored": [0]}
    return {k: np.array(v, np.float32) for k, v in conditions.items() if k in model.widths}


class Rest:
    """A model's rest pose, in normalised channels."""

    def __init__(self, model: Manifest, normalisation: Normalisation) -> None:
        layout = Representation(model.preset.channels)
        pose = np.array(model.rest or normalisation.mean, np.float32)
        if len(pose) != layout.count:
            raise GesticulateError(f"the rest pose in the model's {model.FILE} is damaged")
        pose[layout.travel], pose[layout.contacts] = 0, 1
        self.pose = normalisation.apply(pose)
        legs = layout.channels_of(sorted({0, *LEGS}))
        self._stance = np.array([*legs, *range(layout.root.start, layout.count)])

    def held(self, frames: int) -> Floats:
        return np.tile(self.pose, (frames, 1))

    def stand(self, clean: Floats) -> None:
        """Put the root and the legs of every frame at rest."""
        clean[:, self._stance] = self.pose[self._stance]
