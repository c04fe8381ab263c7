"""How roused a voice is, from -1, listless, to 1, excited. The recording's level plays no part.

An effortful voice has more of its power above 500 Hz, and an excited one's pitch moves faster. The
weights are a least-squares fit to Berlin EmoDB's angry, happy, neutral and sad speakers, with
LibriSpeech's readers as neutral.
"""

import numpy as np

from gesticulate.arrays import Floats, clamped, leaky_sum
from gesticulate.body.smplx import FPS

USUAL = np.array([-1.6, 0.057])
"""An ordinary voice's balance, and its glide in octaves a frame."""
WEIGHTS = np.array([0.164, 16.0])
MEMORY, PRIOR = 3 * FPS, 8
"""Voiced frames: how many it goes by, and how many of an ordinary voice it starts from."""
LEAP = 0.35
"""Octaves in a frame. A larger step is an error in the pitch, and not a glide."""
_EVERYDAY = 0.12


class Arousal:
    """Push consecutive frames. A shallow copy goes on by itself."""

    def __init__(self) -> None:
        self._last: Floats = np.zeros(2)
        self._sums: Floats = np.zeros((2, 2))

    def push(self, weight: Floats, balance: Floats, octaves: Floats) -> Floats:
        """(frames,), from how much each frame counts, and its `Prosody.timbre`."""
        series = np.vstack([self._last, np.column_stack([weight, octaves])])
        glide = np.abs(np.diff(series[:, 1]))
        weights = np.column_stack([weight, weight * series[:-1, 0] * (glide < LEAP)])
        gaps = np.column_stack([balance, glide]) - USUAL
        gains = np.stack([weights, weights * gaps], axis=1)
        sums = leaky_sum(1 - weights[:, None] / MEMORY, gains, self._sums)
        self._last, self._sums = series[-1], sums[-1]
        level = (sums[:, 1] / (sums[:, 0] + PRIOR)) @ WEIGHTS
        # Small differences are between microphones and people more than between moods.
        return clamped(1.35 * (level - _EVERYDAY * np.tanh(level / _EVERYDAY)), -1, 1)
