import zlib

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.conditions.analysis import Analysis
from gesticulate.conditions.condition import Measured
from gesticulate.settings import Preset

VOCABULARY = 8192
"""Words are hashed to this many tokens, so that a model needs no word list. 0 is no word."""


class Words(Measured):
    """The token of the word that is being said in each frame."""

    name, needs_words = "words", True

    def used(self, preset: Preset) -> bool:
        return preset.conditions.words

    def recipe(self, preset: Preset) -> object:
        return VOCABULARY

    def measure(self, analysis: Analysis, preset: Preset) -> Floats:
        fps = preset.channels.fps
        tokens = np.zeros((analysis.frames_at(fps), 1), np.float32)
        for word in analysis.words():
            start, end = (max(0, round(time * fps)) for time in (word.start, word.end))
            tokens[start:end] = 1 + zlib.crc32(word.plain.encode()) % (VOCABULARY - 1)
        return tokens

    def at(self, values: Floats, times: Floats, preset: Preset) -> Floats:
        return values.take(np.rint(times).astype(int), 0, mode="clip")


WORDS = Words()
