"""The rule that is taught: what a voice asks of the body at each frame.

The hands come up just before a phrase, stay through a short pause, and go down after the end, or
later if the voice ended high, as a question does. They are higher where the voice is higher and
louder. Loudness leads with the right hand and pitch with the left. Strokes just precede stresses.
"""

from dataclasses import dataclass

import numpy as np

from gesticulate.arrays import Floats, blurred, smoothstep
from gesticulate.body.smplx import FPS

AUDIBLE = 0.25
"""The loudness above which a frame is speech."""
PREPARATION, HOLD, QUESTION_HOLD, SETTLING = 0.3, 0.4, 1.2, 0.6
"""Seconds: before a phrase; after it; after a question; and from then until the body is at rest."""
STROKE_LEAD = 0.13
REACTION = 0.4
"""Seconds by which a body that cannot hear ahead is late for a phrase."""
PHRASE_BLUR = 0.33
USUAL_LOUDNESS, USUAL_PITCH = (0.78, 0.17), (-0.08, 0.3)
"""The mean and spread of each, after `PHRASE_BLUR`, in read English."""


@dataclass(frozen=True)
class Score:
    """Each has a row for each frame."""

    emphasis: Floats
    """For the left and the right hand: how high to be, in standard deviations from the usual."""
    breadth: Floats
    """How far out to be, likewise. A voice that rises opens the arms."""
    engaged: Floats
    """1 while the hands are up, easing to 0."""
    moving: Floats
    """1 during speech, easing to 0 in any pause."""
    stresses: Floats
    """Positive where a stroke should come, with a spread of about 1."""
    resting: Floats
    """1 where the body has come to rest."""


def read(prosody: Floats, anticipates: bool = True) -> Score:
    """The score for `audio.prosody`'s features. Unless it `anticipates`, phrases come late."""
    loudness, voicing, pitch = prosody.T
    audible = loudness > AUDIBLE
    late = 0 if anticipates else REACTION

    def through_pauses(values: Floats, usual: tuple[float, float]) -> Floats:
        heard = np.flatnonzero(audible)
        frames = np.arange(len(values)) - late * FPS
        filled = np.interp(frames, heard, values[heard]) if len(heard) else 0 * values
        return (filled - usual[0]) / usual[1]

    sigma = PHRASE_BLUR * FPS
    nearby = blurred(audible.astype(np.float32), sigma)
    level = through_pauses(blurred(loudness, sigma) / np.sqrt(nearby + 0.01), USUAL_LOUDNESS)
    height = through_pauses(_mean_pitch(pitch, voicing, sigma), USUAL_PITCH)
    emphasis = np.column_stack([0.95 * height + 0.1 * level, level])
    alone = 1 - smoothstep(blurred(audible.astype(np.float32), 0.8 * FPS), 0.2, 0.35)
    alone = _delayed(alone, late)[:, None]
    emphasis += alone * ((-2, -0.1) - emphasis)  # a single word gets a small move of one hand
    breadth = np.gradient(blurred(height + level, sigma / 2)) * 0.4 * FPS

    ending = audible & ~_within(audible, -1 / FPS, 0.3)
    asking = ending & (_mean_pitch(pitch, voicing, 3) > 0.5)

    def active(longer: float, sooner: float) -> Floats:
        held = _within(audible, HOLD + longer, sooner - late)
        return (held | _within(asking, QUESTION_HOLD + longer, -late)).astype(np.float32)

    awake = blurred(active(SETTLING, PREPARATION + 0.25 * anticipates), 0.2 * FPS)
    moving = _within(audible, 0.05, PREPARATION - late).astype(np.float32)
    stresses = blurred(loudness, FPS / 15) - blurred(loudness, FPS / 2.5)
    return Score(
        emphasis.clip(-2.5, 2.5),
        breadth.clip(-2, 2),
        blurred(active(0, PREPARATION), 0.13 * FPS),
        blurred(moving, 0.1 * FPS),
        _delayed(stresses, -STROKE_LEAD) / 0.25,
        1 - awake,
    )


def _mean_pitch(pitch: Floats, voicing: Floats, sigma: float) -> Floats:
    return blurred(pitch, sigma) / (blurred(voicing, sigma) + 0.05)


def _delayed(values: Floats, seconds: float) -> Floats:
    return values.take(np.arange(len(values)) - round(seconds * FPS), mode="clip")


def _within(marked: np.ndarray, before: float, after: float) -> np.ndarray:
    """For each frame, whether any is marked from `before` seconds earlier to `after` later."""
    counts, frames = np.append(0, np.cumsum(marked)), np.arange(len(marked))
    first, stop = frames - round(before * FPS), frames + round(after * FPS) + 1
    return counts.take(stop, mode="clip") > counts.take(first, mode="clip")
