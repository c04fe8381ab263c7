import numpy as np

from gesticulate.arrays import Floats
from gesticulate.conditions.analysis import Analysis
from gesticulate.conditions.condition import Measured
from gesticulate.diffusion.windows import Tiling
from gesticulate.errors import needs_extra
from gesticulate.settings import Preset


class Sentence(Measured):
    """The embedding of a window's words. It is measured for a window about each second."""

    name, per_frame, dropped, needs_words = "sentence", False, True, True

    def used(self, preset: Preset) -> bool:
        return preset.conditions.text_encoder != "none"

    def recipe(self, preset: Preset) -> object:
        return preset.conditions.text_encoder, preset.windows.frames

    def rate(self, preset: Preset) -> int:
        return 1

    def measure(self, analysis: Analysis, preset: Preset) -> Floats:
        with needs_extra("speech"):
            from gesticulate.conditions.encoders import text_encoder
        words = sorted(analysis.words(), key=lambda word: word.start)
        half = preset.windows.frames / preset.channels.fps / 2
        middles = np.arange(analysis.frames_at(1))[:, None] + 0.5
        bounds = np.searchsorted([word.start for word in words], middles + np.array([-half, half]))
        texts = [" ".join(word.plain for word in words[a:b]) for a, b in bounds]
        return text_encoder(preset.conditions.text_encoder, analysis.device)(texts)

    def windows(self, values: Floats, tiling: Tiling, lead: int, preset: Preset) -> Floats:
        middles = np.arange(tiling.count) * tiling.stride + tiling.size // 2 - lead
        return values.take(middles // preset.channels.fps, 0, mode="clip")

    def at(self, values: Floats, times: Floats, preset: Preset) -> Floats:
        return values.take([int(times.mean()) // preset.channels.fps], 0, mode="clip")[0]


SENTENCE = Sentence()
