"""Whether motion keeps time with a sound."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gesticulate.arrays import Floats, blurred
from gesticulate.audio.beats import onsets
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio, AudioLike
from gesticulate.body.smplx import FPS
from gesticulate.evaluation.trace import HEAD, WRISTS, NotEnoughData, Trace, rate, turning

UPPER_BODY = [3, 6, 9, *range(12, 22)]
CROP, REACH, SIGMA_SECONDS = 60, 7, 0.3
"""From BEAT2: frames left out at each end, frames about a motion beat, and the tolerance."""
SHIFTS, LEAST_SHIFT_SECONDS = 32, 2
MIN_FRAMES, MIN_ONSETS = 9 * FPS, 8
LEADS = range(3, 7)
"""People move this many frames before they stress a word."""


@dataclass(frozen=True, eq=False)
class Sound:
    """What the metrics need of the sound that goes with a clip."""

    level: Floats
    """For each frame, the fourth root of its energy."""
    onsets: Floats
    """In seconds from frame `CROP`."""

    @staticmethod
    def of(audio: AudioLike, frames: int) -> Sound:
        """Measure the first `frames` of a recording, or all of it if it is shorter."""
        samples = Audio.open(audio).samples(RATE)[: frames * RATE // FPS + 1]
        starts = np.arange(max(1, len(samples) * FPS // RATE)) * RATE // FPS
        level = np.add.reduceat(np.square(samples), starts) ** 0.25
        margin = CROP * RATE // FPS
        return Sound(level, onsets(samples[margin:-margin]))


class Beats(NamedTuple):
    """A score from 0 to 1 for each onset."""

    own: Floats
    shifted: Floats
    """With the sound moved round in time, averaged over `SHIFTS`: what chance gives."""


def beat_consistency(trace: Trace, sound: Sound) -> Beats:
    """How near each onset is to a pause of each upper-body joint, as BEAT2 defines it."""
    frames = _shared_frames(trace, sound)
    if len(sound.onsets) < MIN_ONSETS:
        raise NotEnoughData(f"it needs sound with {MIN_ONSETS} onsets")
    speeds = rate(trace.body[:frames, UPPER_BODY])[CROP:-CROP].T
    seconds = speeds.shape[1] / FPS
    shifts = np.linspace(LEAST_SHIFT_SECONDS, seconds - LEAST_SHIFT_SECONDS, SHIFTS)
    times = np.vstack([sound.onsets, (sound.onsets + shifts[:, None]) % seconds])
    scores = np.mean([_nearness(times, _minima(speed) / FPS) for speed in speeds], axis=0)
    return Beats(scores[0], scores[1:].mean(axis=0))


def sync(trace: Trace, sound: Sound) -> Floats:
    """Values whose mean is the correlation of wrist and head accents with the level just after.

    Motion that ignores the speech scores 0.
    """
    frames = _shared_frames(trace, sound)
    if not np.ptp(sound.level):
        raise NotEnoughData("it needs sound that is not silence")
    wrists = rate(trace.body[:frames, WRISTS], 2).mean(axis=1)
    head = np.hypot(*turning(trace.turns[:frames, HEAD], 2).T)
    accents = _pulse(_pulse(np.sqrt(wrists)) + _pulse(np.sqrt(head)))
    voice = _pulse(sound.level[:frames])
    return accents * np.mean([np.roll(voice, -lead) for lead in LEADS], axis=0)


def _shared_frames(trace: Trace, sound: Sound) -> int:
    frames = min(len(trace), len(sound.level))
    if frames < MIN_FRAMES:
        raise NotEnoughData(f"it needs a clip of {MIN_FRAMES // FPS} s with sound")
    return frames


def _minima(speed: Floats) -> Floats:
    """The frames that are slower than all others within `REACH`."""
    around = sliding_window_view(np.pad(speed, REACH, "edge"), 2 * REACH + 1)
    return np.flatnonzero(speed < np.delete(around, REACH, axis=1).min(axis=1)).astype(float)


def _nearness(times: Floats, beats: Floats) -> Floats:
    beats = np.concat([[-np.inf], beats, [np.inf]])
    after = np.searchsorted(beats, times)
    gaps = np.minimum(beats[after] - times, times - beats[after - 1])
    return np.exp(-0.5 * (gaps / SIGMA_SECONDS) ** 2)


def _pulse(signal: Floats) -> Floats:
    """Band-pass a signal to the pace of syllables and words, and standardise it."""
    fine, coarse = (blurred(signal, sigma, 4, "symmetric") for sigma in (FPS / 15, FPS / 2))
    band = fine - coarse
    return (band - band.mean()) / (band.std() + 1e-9)
