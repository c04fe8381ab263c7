"""The legs and trunk under a lesson's gestures, and the posture of a mood."""

import numpy as np

from gesticulate.arrays import Floats, blur_matrix, smoothstep
from gesticulate.body.rotations import matrix_to_sixd, rotvec_to_matrix, sixd_to_matrix
from gesticulate.body.smplx import SMPLX
from gesticulate.cues.joints import HEAD, LEGS, TRUNK
from gesticulate.representation.channels import Representation

PACE = 0.85
_BENT = SMPLX.indices("spine2", "spine3", "neck", "head")
DROOP, CHEER, ANGER = np.radians([(3, 5, 6, 2), (-2, -2, 0, -1), (4, 3, -1, -3)])
"""How far each of those joints bends forwards in a mood."""


def stance(layout: Representation, take: Floats, paces: Floats, rng: np.random.Generator) -> Floats:
    """The take played at these rates, with its trunk's and head's own accents smoothed away.

    It stops only where it stands squarely. It plays backwards as often as forwards, so that the
    steps of a speaker who creeps one way cancel out.
    """
    posture = take[:, layout.channels_of([0, *LEGS, *TRUNK, *HEAD])]
    oddness = np.square(posture - np.median(posture, axis=0)).sum(axis=1)
    lifted = (1 - take[:, layout.contacts]).sum(axis=1)
    unsettled = np.maximum(
        smoothstep(lifted, 0.05, 0.5), smoothstep(oddness / (np.median(oddness) + 1e-6), 1, 1.8)
    ).tolist()
    last = len(take) - 1
    time, way, rate, times = rng.uniform(0, last), int(rng.choice([-1, 1])), 0.0, []
    for pace in paces.tolist():
        rate += 0.2 * (way * PACE * max(pace, unsettled[round(time)]) - rate)
        time = min(max(time + rate, 0), last)
        way = 1 if time < 5 else -1 if time > last - 5 else way
        times.append(time)
    played = layout.resample(take, np.array(times))
    spine = layout.channels_of(TRUNK + HEAD)
    played[:, spine] = blur_matrix(len(played), 5.0) @ played[:, spine]
    return played


def carry(layout: Representation, channels: Floats, arousal: Floats, valence: Floats) -> None:
    """Bend the back and neck for each frame's mood: gloom droops, joy lifts, and anger leans in."""
    roused = np.maximum(arousal, 0)
    shares = np.maximum(-arousal, 0), 0.5 * roused * (1 + valence), roused * np.maximum(-valence, 0)
    angles = np.column_stack(shares) @ np.array([DROOP, CHEER, ANGER])
    bends = rotvec_to_matrix((angles[..., None] * (1, 0, 0)).astype(np.float32))
    places = layout.table[_BENT, :6]
    channels[:, places] = matrix_to_sixd(bends @ sixd_to_matrix(channels[:, places]))
