from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.audio.listener import AROUSAL
from gesticulate.conditions.condition import Chosen, Streamed
from gesticulate.errors import GesticulateError, unknown
from gesticulate.settings import Preset

MOODS = {"neutral": (0, 0), "happy": (0.8, 0.8), "sad": (-0.9, -0.9), "angry": (1, -1)}
"""The arousal and the valence of each, at full strength."""


class Mood(Streamed, Chosen):
    """Arousal and valence, each from -1 to 1: the voice's own arousal, unless a mood is chosen."""

    name, default = "mood", "auto"
    moves_the_face = True

    def recipe(self, preset: Preset) -> object:
        return "arousal"

    def of_heard(self, heard: Floats, preset: Preset) -> Floats:
        return heard[:, AROUSAL, None] * np.float32([1, 0])

    def check(self, value: str) -> None:
        chosen_mood(value)

    def encode(self, value: str, preset: Preset, styles: Sequence[str]) -> Sequence[float]:
        return chosen_mood(value)


MOOD = Mood()


def arousal_in(heard: Floats, mood: str, preset: Preset) -> Floats:
    """For a `Listener`'s rows (..., width): the arousal that the body is to show."""
    if chosen := chosen_mood(mood):
        return np.full(heard.shape[:-1], chosen[0], np.float32)
    return heard[..., AROUSAL] * preset.conditions.follows_arousal


def chosen_mood(text: str) -> tuple[float, ...]:
    """The arousal and valence of a mood such as "sad" or "happy:0.5"; nothing for "auto"."""
    name, _, amount = (part.strip() for part in str(text).lower().partition(":"))
    if name == "auto" and not amount:
        return ()
    if name not in MOODS:
        raise unknown("mood", str(text), ["auto", *MOODS])
    with suppress(ValueError):
        if 0 <= (strength := float(amount.replace(",", ".") or 1)) <= 1:
            return tuple(strength * each for each in MOODS[name])
    raise GesticulateError(f"a mood's strength must be from 0 to 1, not {amount!r}")
