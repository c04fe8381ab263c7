"""A whole face from a voice: the mouth, the eyes and the brows."""

from copy import copy

import numpy as np

from gesticulate.arrays import Floats, clamped, leaky_sum, smoothstep
from gesticulate.audio.listener import listen
from gesticulate.audio.prosody import LOUDNESS, PITCH, RATE
from gesticulate.audio.source import Audio
from gesticulate.body.animation import Animation
from gesticulate.body.rotations import rotvec_to_matrix
from gesticulate.body.smplx import SMPLX
from gesticulate.face.eyes import Eyes
from gesticulate.face.mouth import mouth
from gesticulate.face.track import GAZE_RADIANS, Face, gains
from gesticulate.face.voice import Voice

FAR_AHEAD = np.array([0, 1.6, 1000])
"""Where the listener is, unless a look says otherwise."""
EYES_ABOVE_PELVIS = np.array([0, 0.67, 0.05])
WIDEST_GAZE = 0.52
"""Radians from straight ahead in the head. If the head turns further, the eyes go with it."""
KEPT = np.array([0.8, 0.9, 0.9])
"""The share of the brows' height, the arousal and the valence that lasts from frame to frame."""
_TO_HEAD = sorted(SMPLX.lineage(SMPLX.names.index("head")))


def _both(**weights: float) -> Floats:
    return gains(**{name + side: w for name, w in weights.items() for side in ("Left", "Right")})


_SHAPES = np.array(
    [
        gains(eyeLookOutLeft=1, eyeLookInRight=1),
        _both(eyeLookUp=1),
        gains(eyeLookInLeft=1, eyeLookOutRight=1),
        _both(eyeLookDown=1),
        _both(eyeBlink=1),
        _both(browOuterUp=0.6) + gains(browInnerUp=0.55),
        _both(eyeWide=0.2, browOuterUp=0.15),  # roused
        _both(eyeBlink=0.14, mouthFrown=0.1) + gains(browInnerUp=0.3),  # listless
        _both(mouthSmile=0.55, cheekSquint=0.4, eyeSquint=0.2),  # happy
        _both(browDown=0.9, browOuterUp=-0.5, noseSneer=0.25) - gains(browInnerUp=0.5),  # angry
        _both(mouthFrown=0.35, browOuterUp=-0.3) + gains(browInnerUp=0.45),  # sad
    ]
)


class FaceAnimator:
    """Push one performance's consecutive blocks. The result does not depend on the cuts."""

    def __init__(self, seed: int) -> None:
        self._eyes = Eyes(seed)
        self._eased: Floats = np.zeros(3)

    def copy(self) -> FaceAnimator:
        """One that goes on from the same frame, on its own."""
        twin = copy(self)
        twin._eyes = copy(self._eyes)
        return twin

    def push(self, voice: Voice, body: Animation, sights: Floats = FAR_AHEAD) -> Face:
        """The face for these frames of a body that looks at `sights`, (frames, 3) or one point."""
        speaking = voice.speaking
        lids, aside = self._eyes.push(speaking)
        gaze = (
            WIDEST_GAZE
            / GAZE_RADIANS
            * _softly_limited((_seen_from_head(sights, body) + aside) / WIDEST_GAZE)
        )
        high, loud = voice.prosody[:, PITCH], voice.prosody[:, LOUDNESS]
        accent = 1.8 * speaking * smoothstep(high, 0.25, 0.9) * smoothstep(loud, 0.5, 1.2)
        wanted = np.column_stack([accent, voice.mood])
        eased = leaky_sum(np.broadcast_to(KEPT, wanted.shape), (1 - KEPT) * wanted, self._eased)
        self._eased, (brows, arousal, valence) = eased[-1], eased.T
        displeased = np.maximum(-valence, 0)
        moods = arousal, -arousal, valence, displeased * (arousal > 0), displeased * (arousal < 0)
        upper = np.column_stack([gaze, -gaze, lids, smoothstep(brows, 0.05, 1), *moods])
        return Face.of_channels(mouth(voice) + clamped(upper, 0, 1).astype(np.float32) @ _SHAPES)


def _seen_from_head(points: Floats, body: Animation) -> Floats:
    """The radians by which they are left of and above where the head points, (frames, 2)."""
    turns = rotvec_to_matrix(body.rotations[:, _TO_HEAD])
    way = (points - body.root - EYES_ABOVE_PELVIS)[:, None]
    for joint in range(len(_TO_HEAD)):
        way = way @ turns[:, joint]
    x, y, z = way[:, 0].T
    return np.arctan2([x, y], [z, np.hypot(x, z)]).T


def _softly_limited(values: Floats) -> Floats:
    """Nearly as they are up to 0.8, and never beyond 1."""
    return values / (1 + values**8) ** 0.125


def face_for(audio: Audio, body: Animation) -> Face:
    """A face that says `audio`, for each frame of a body at 30 fps."""
    voice = Voice.in_recording(listen(audio.blocks(RATE)), range(len(body)))
    return FaceAnimator(0).push(voice, body)
