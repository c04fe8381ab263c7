from gesticulate.conditions.condition import Condition
from gesticulate.settings import Preset


class Heard(Condition):
    """1 where there is audio, and 0 where there is none or it has yet to come."""

    name, per_frame, dropped = "heard", True, True

    def used(self, preset: Preset) -> bool:
        return True


HEARD = Heard()
