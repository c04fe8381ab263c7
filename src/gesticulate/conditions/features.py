"""What prepared data keeps of each take for a preset, and under which names.

Beside the measured conditions there are two features that only training reads:

channels  (frames, channels)  the motion
stress    (frames,)           loudness, or for music the strength of the beat
"""

import zlib
from collections.abc import Iterable

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.conditions import CONDITIONS, MEASURED
from gesticulate.conditions.analysis import Analysis
from gesticulate.conditions.declared.speech import stress
from gesticulate.errors import unknown
from gesticulate.representation.channels import Representation, centred
from gesticulate.settings import Preset

_OF_CHANNELS = "fps", "face", "kinematics", "absolute_root"
"""The settings that the channels' values depend on."""


class Features:
    def __init__(self, preset: Preset) -> None:
        for name in set(preset.conditions.more) - CONDITIONS.keys():
            raise unknown("condition", name, CONDITIONS)
        self._preset = preset
        self.measured = {name: each for name, each in MEASURED.items() if each.used(preset)}
        recipes = {
            "channels": {key: getattr(preset.channels, key) for key in _OF_CHANNELS},
            "stress": preset.conditions.sound,
            **{name: each.recipe(preset) for name, each in self.measured.items()},
        }
        self.names = {
            role: f"{role}-{zlib.crc32(repr((recipe, preset.channels.fps)).encode()):08x}"
            for role, recipe in recipes.items()
        }
        """For each feature that the preset uses, a name that changes whenever its values would."""
        self.needs_words = any(each.needs_words for each in self.measured.values())

    def of_motion(self, animation: Animation) -> dict[str, Floats]:
        return {"channels": Representation(self._preset.channels).encode(centred(animation))}

    def of_sound(self, analysis: Analysis, roles: Iterable[str] | None = None) -> dict[str, Floats]:
        """The features of a recording: all of them, or those among `roles`."""
        wanted = self.names.keys() & (self.names if roles is None else roles)
        features = {"stress": stress(analysis, self._preset)} if "stress" in wanted else {}
        for name in wanted & self.measured.keys():
            features[name] = self.measured[name].measure(analysis, self._preset)
        return features
