from collections.abc import Sequence

from gesticulate.conditions.condition import Condition
from gesticulate.settings import Preset


class Latent(Condition):
    """An adversarial model's z: fresh standard normal values at each step."""

    name = "latent"

    def used(self, preset: Preset) -> bool:
        return preset.adversarial

    def width(self, styles: Sequence[str] = ()) -> int:
        return 64


LATENT = Latent()
