"""A whole `Face` from the part of one that a file holds: one set of mouth shapes, or only bones."""

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.face.morphs import MOUTH
from gesticulate.face.track import BLENDSHAPES, CHANNELS, JOINT_GAINS, VISEMES, Face, gains

_SHAPES = {
    "sil": {},
    "PP": {"jawOpen": 0.1, "mouthClose": 0.1, "mouthPress": 0.4, "mouthRollLower": 0.3},
    "FF": {"jawOpen": 0.1, "mouthRollLower": 0.6, "mouthUpperUp": 0.3},
    "TH": {"jawOpen": 0.25, "mouthUpperUp": 0.2, "tongueOut": 0.3},
    "DD": {"jawOpen": 0.2, "mouthLowerDown": 0.2, "mouthUpperUp": 0.1},
    "kk": {"jawOpen": 0.28, "mouthLowerDown": 0.15, "mouthStretch": 0.1},
    "CH": {"jawOpen": 0.12, "mouthFunnel": 0.5, "mouthUpperUp": 0.25},
    "SS": {"jawOpen": 0.08, "mouthLowerDown": 0.35, "mouthStretch": 0.2, "mouthUpperUp": 0.15},
    "nn": {"jawOpen": 0.18, "mouthLowerDown": 0.1},
    "RR": {"jawOpen": 0.18, "mouthFunnel": 0.25, "mouthPucker": 0.3},
    "aa": {"jawOpen": 2 / 3},
    "E": {"jawOpen": 0.35, "mouthLowerDown": 0.3, "mouthStretch": 0.25},
    "I": {"jawOpen": 0.2, "mouthLowerDown": 0.3, "mouthSmile": 0.2, "mouthStretch": 0.3},
    "O": {"jawOpen": 0.4, "mouthFunnel": 0.5, "mouthPucker": 0.3},
    "U": {"jawOpen": 0.15, "mouthFunnel": 0.3, "mouthPucker": 0.8},
}
VISEME_SHAPES = np.array(
    [
        [next((w for s, w in _SHAPES[v].items() if name.startswith(s)), 0) for name in BLENDSHAPES]
        for v in VISEMES
    ],
    np.float32,
)
_LIPS = gains(**dict.fromkeys(MOUTH - {"jawOpen", "mouthClose"}, 1))[len(VISEMES) :] > 0
_AA, _JAW_OPEN = VISEMES.index("aa"), BLENDSHAPES.index("jawOpen")


def channels_of_joints(rotations: Floats) -> Floats:
    """The channels (frames, 67) that turn the jaw and eyes by these vectors, (frames, 3, 3)."""
    table = JOINT_GAINS.reshape(len(CHANNELS), 9)
    sizes = np.maximum(np.square(table).sum(axis=1), 1e-9)
    return (rotations.reshape(-1, 9) @ table.T / sizes).clip(0, 1)


def completed(channels: Floats) -> Face:
    """The face of these channels, (frames, 67), with the mouth of one set estimated from the other.

    If any viseme moves, the visemes are the ones that were given.
    """
    face = Face.of_channels(channels)
    visemes, blendshapes = face.visemes, face.blendshapes
    if visemes[:, 1:].any():
        np.maximum(blendshapes, (visemes @ VISEME_SHAPES).clip(0, 1), out=blendshapes)
    elif blendshapes[:, _LIPS].any():
        visemes[:] = _nearest_mix(blendshapes)
    else:
        visemes[:, _AA] = (blendshapes[:, _JAW_OPEN] / VISEME_SHAPES[_AA, _JAW_OPEN]).clip(0, 1)
    visemes[:, 0] = (1 - visemes[:, 1:].sum(axis=1)).clip(0)
    return face


def _nearest_mix(blendshapes: Floats) -> Floats:
    """Non-negative least squares by multiplicative updates (Lee and Seung 2001)."""
    wanted, overlap = blendshapes @ VISEME_SHAPES.T, VISEME_SHAPES @ VISEME_SHAPES.T
    mix = np.full_like(wanted, 1 / len(VISEMES))
    for _ in range(60):
        mix *= wanted / (mix @ overlap + 1e-6)
    return mix / np.maximum(mix.sum(axis=1, keepdims=True), 1)
