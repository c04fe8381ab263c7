"""Checking, with no speech model, that timed words belong to the audio."""

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats
from gesticulate.audio.prosody import LOUDNESS, prosody
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.errors import GesticulateError
from gesticulate.words import Transcript

OVERHANG_SECONDS = 3
"""How long after the audio's end the last word may start: subtitles linger."""
_PAUSE_SECONDS = (0.2, 2)  # a longer gap may be a passage that was left out
_EVIDENCE_FRAMES = 2 * FPS
_AS_LOUD = 0.7


class Mismatch(GesticulateError):
    """The words are not those of the audio."""


def check_times(transcript: Transcript, audio: Audio) -> None:
    """Raise `Mismatch` if the words overrun the audio, or fall on its pauses."""
    if not (words := transcript.words):
        return
    loudness = prosody(audio)[:, LOUDNESS]
    starts, ends = np.array([word[1:] for word in words]).T
    if starts[-1] > (seconds := len(loudness) / FPS) + OVERHANG_SECONDS:
        raise Mismatch(f"its words run to {ends[-1]:.1f} s, and the audio to {seconds:.1f} s")
    if not transcript.coarse and _pauses_disagree(starts, ends, loudness):
        raise Mismatch("its words fall on the audio's pauses, and its pauses on speech")


def _pauses_disagree(starts: Floats, ends: Floats, loudness: Floats) -> bool:
    """Whether the gaps between words are loud, and the words cover silence.

    Loud gaps alone prove nothing, since music or a second voice may fill them.
    """
    gaps = starts[1:] - ends[:-1]
    is_pause = (_PAUSE_SECONDS[0] < gaps) & (gaps < _PAUSE_SECONDS[1])
    speaking = _covered(starts, ends, len(loudness))
    pausing = _covered(ends[:-1][is_pause], starts[1:][is_pause], len(loudness)) & ~speaking
    silent = np.convolve(loudness, np.ones(FPS // 5))[FPS // 10 :][: len(loudness)] == 0
    if min(pausing.sum(), speaking.sum()) < _EVIDENCE_FRAMES:
        return False
    return bool(
        loudness[pausing].mean() > _AS_LOUD * loudness[speaking].mean()
        and (silent & speaking).sum() > max(FPS, (silent & pausing).sum())
    )


def _covered(starts: Floats, ends: Floats, frames: int) -> NDArray[np.bool_]:
    times = (np.arange(frames) + 0.5) / FPS
    return np.searchsorted(np.sort(starts), times) > np.searchsorted(np.sort(ends), times)
