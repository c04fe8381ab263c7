from collections.abc import Sequence

from gesticulate.conditions.condition import Chosen
from gesticulate.settings import Preset


class Mirrored(Chosen):
    """1 for a training window with left and right exchanged, so a speaker keeps their own hand."""

    name, default = "mirrored", False

    def used(self, preset: Preset) -> bool:
        return preset.conditions.mirrored

    def encode(self, value: bool, preset: Preset, styles: Sequence[str]) -> list[float]:
        return [value]


MIRRORED = Mirrored()
