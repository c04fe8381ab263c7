from gesticulate.conditions.condition import Condition
from gesticulate.settings import Preset


class Known(Condition):
    """1 where the motion is settled and given free of noise, as seed poses are."""

    name, per_frame = "known", True

    def used(self, preset: Preset) -> bool:
        return True


KNOWN = Known()
