"""The mouth, from the chances of the sounds around each frame.

`assets/face/mouth.json` holds each sound's shape, and how far shapes spread into their neighbours.
"""

import json
from functools import cache

import numpy as np

from gesticulate.arrays import Floats, clamped, smoothstep
from gesticulate.audio.phones import GRAPH
from gesticulate.audio.prosody import LOUDNESS
from gesticulate.face.track import CHANNELS, VISEMES, gains
from gesticulate.face.voice import AROUND, NOW, PP, SPOKEN, Voice

SHAPES = GRAPH.with_name("mouth.json")
ANTICIPATION = 0.7
"""Frames by which the lips take a shape before it is heard. The jaw keeps time with the sound."""
_VISEME_SPREAD = 0.6
_FF, _AA, _UH = (SPOKEN.index(name) for name in ("FF", "aa", "uh"))
_JAW, _CLOSE = (CHANNELS.index(name) for name in ("jawOpen", "mouthClose"))
_QUICK = gains(mouthPressLeft=1, mouthPressRight=1, mouthRollLower=1, tongueOut=1) > 0
"""Shapes that belong to one consonant, and do not spread."""


def mouth(voice: Voice) -> Floats:
    """The face's channels, (frames, 67), with only the mouth's filled."""
    shapes, spreads = _learnt()
    # What is very likely silence leaves the mouth quite still.
    sounds = voice.sounds * smoothstep(voice.sounds.sum(axis=2, keepdims=True), 0.15, 0.3)
    quick, jaw, lips = (spreads @ sounds).swapaxes(0, 1)
    now = sounds[:, NOW]
    # A consonant takes the lips of the vowels around it, but a vowel keeps its own.
    lips += now[:, _AA:].sum(axis=1, keepdims=True) * (quick - lips)
    # The lips meet for a p, b or m however short it is, and nearly so for an f or a v. Open lips
    # on one of these are noticed more than lips that meet too often.
    shut, bitten = smoothstep(now[:, [PP, _FF]], 0.025, 0.17).T
    pressed = 0.5 * smoothstep(now[:, PP], 0.25, 0.45)
    quick *= 1 - pressed[:, None]
    quick[:, PP] += pressed

    channels = np.where(_QUICK, quick @ shapes, lips @ shapes)
    effort = 0.82 + 0.18 * clamped(voice.prosody[:, LOUDNESS], 0, 1.8)
    channels[:, _JAW] = effort * (jaw @ shapes[:, _JAW])
    channels[:, _CLOSE] = channels[:, _JAW] * np.maximum(shut, 0.7 * bitten)

    visemes = channels[:, : len(VISEMES)]
    # Speech shares its chance among many sounds, so rest must be likelier than each to outweigh it.
    visemes[:, 0], visemes[:, 1:] = (1 - quick.sum(axis=1)) ** 3, quick[:, :_UH]
    visemes[:, 1 + _AA] += quick[:, _UH]
    visemes *= 1 - 0.45 * quick[:, _UH:]
    return channels


@cache
def _learnt() -> tuple[Floats, Floats]:
    """Each sound's channels, (15, 67); and the weights of the frames `AROUND`, for the visemes, the
    jaw and the lips, (3, 7)."""
    stored = json.loads(SHAPES.read_bytes())
    sigmas = np.array([[_VISEME_SPREAD], [stored["spread"]["jaw"]], [stored["spread"]["lips"]]])
    bells = np.exp(-0.5 * ((AROUND - [[0], [0], [ANTICIPATION]]) / sigmas) ** 2)
    shapes = np.array([gains(**stored["shapes"][sound]) for sound in SPOKEN])
    return shapes, (bells / bells.sum(axis=1, keepdims=True)).astype(np.float32)
