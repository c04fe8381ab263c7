from collections.abc import Sequence

from gesticulate.conditions.condition import Chosen
from gesticulate.errors import unknown
from gesticulate.settings import Preset


class Style(Chosen):
    """One of the model's styles, as a one-hot code. The first is the default."""

    name, dropped = "style", True

    def used(self, preset: Preset) -> bool:
        return preset.conditions.style

    def width(self, styles: Sequence[str]) -> int:
        return len(styles)

    def encode(self, value: str | None, preset: Preset, styles: Sequence[str]) -> list[float]:
        if value is not None and value not in styles:
            raise unknown("style", str(value), styles)
        return [name == (value or styles[0]) for name in styles]


STYLE = Style()
