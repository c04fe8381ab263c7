"""What a face is made from: each frame's prosody, and the sounds just before and after it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gesticulate.arrays import Floats
from gesticulate.audio.listener import AROUSAL, PHONES, PROSODY
from gesticulate.audio.phones import DELAYS, SOUNDS

AROUND = np.arange(-3, 4)
"""The frames, from each one, whose sounds shape its mouth."""
NOW = len(AROUND) // 2
_HINDSIGHT = np.arange(3, DELAYS[-1] + 1)
"""The network names a frame's sound again on each of these later ones. The answers are averaged."""
SPOKEN = list(SOUNDS)[1:]
"""All but silence."""
PP = SPOKEN.index("PP")


@dataclass(frozen=True, eq=False)
class Voice:
    prosody: Floats
    """(frames, `prosody.FEATURES`)."""
    sounds: Floats
    """The chance of each of `SPOKEN`, (frames, `AROUND`, 15)."""
    mood: Floats
    """Arousal and valence, (frames, 2)."""

    @staticmethod
    def at(
        heard: Floats,
        frames: NDArray[np.intp],
        last: NDArray[np.intp] | int,
        mood: ArrayLike = (),
    ) -> Voice:
        """For these `frames` of a `Listener`'s rows, each of which may hear up to its row `last`.

        A `mood` takes the place of the voice's own.
        """
        wanted = frames[:, None] + AROUND
        rows = np.minimum(wanted + _HINDSIGHT[:, None, None], np.reshape(last, (-1, 1)))
        delays = np.maximum(rows - wanted, DELAYS[0]) - DELAYS[0]
        chances = heard[:, PHONES].reshape(len(heard), len(DELAYS), len(SPOKEN))
        answers = chances[rows, delays]
        sounds = answers.mean(axis=0)
        # A short p, b or m shows only in the burst after it, so the last answer's counts in full.
        sounds[..., PP] = np.maximum(sounds[..., PP], answers[-1, ..., PP])
        sounds /= np.maximum(sounds.sum(axis=2, keepdims=True), 1)
        moods = np.zeros((len(frames), 2), np.float32)
        moods[:, 0] = heard[frames, AROUSAL]
        if np.size(mood):
            moods[:] = mood
        return Voice(heard[frames, PROSODY], sounds, moods)

    @staticmethod
    def in_recording(heard: Floats, frames: range, mood: ArrayLike = ()) -> Voice:
        """As `at`, for all that was heard of a recording. Frames past its end are silent."""
        first = max(0, frames.start - NOW)
        last, own = len(heard) - 1 - first, np.array(frames) - first
        rows = heard[first : frames.stop + AROUND[-1] + DELAYS[-1]]
        rows = np.pad(rows, ((0, max(0, own[-1] + 1 - len(rows))), (0, 0)))
        return Voice.at(rows, own, np.maximum(own, min(last, len(rows) - 1)), mood)

    @property
    def speaking(self) -> Floats:
        """The chance that each frame is speech, (frames,)."""
        return self.sounds[:, NOW].sum(axis=1)
