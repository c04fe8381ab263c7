"""A clip in one model's channels."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats, smoothstep
from gesticulate.body.animation import Animation
from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.rotations import matrix_to_rotvec, rotvec_to_matrix
from gesticulate.body.smplx import BODY, FEET, SMPLX
from gesticulate.cues.activity import own_turns
from gesticulate.cues.clip import Clip
from gesticulate.cues.joints import ARM, HEAD, LEGS, TRUNK
from gesticulate.representation.channels import PLANTED, SWINGING, centred
from gesticulate.representation.space import Space

HANGING_ROOM = 0.1
"""Radians that a hanging arm is moved out, since the speaker may stand wider than the actor."""
LIFTED = (0.0, 0.05)
"""Heights of a foot, in metres, between which its contact fades."""
_BODY = SMPLX.subset(BODY)


@dataclass(frozen=True)
class Target:
    channels: NDArray[np.intp]
    values: Floats
    """Normalised, (frames, `channels`)."""
    riding: int
    """So many of the first channels hold changes to the speaker's posture, not poses."""


@lru_cache(maxsize=256)
def target_of(clip: Clip, joints: frozenset[int] | None, space: Space) -> Target:
    """The channels of `joints`. For None it is every joint, just as the clip has it."""
    layout, normalisation = space.layout, space.normalisation
    height, contacts = layout.root.start + 1, range(layout.count)[layout.contacts]
    if joints is None:
        animation, riding, posed = centred(clip.animation), [], [*range(layout.pose.stop), height]
    else:
        # Made from the model's mean pose, the clip's changes are near to those from any other.
        posture = np.tile(np.eye(3, dtype=np.float32), (len(SMPLX), 1, 1))
        posture[layout.joints] = layout.rotations(normalisation.mean)
        animation = replace(clip.animation, rotations=matrix_to_rotvec(_carried(clip, posture)))
        riding = layout.channels_of(sorted(joints.intersection(clip.riding)))
        riding += [height] if joints.intersection(LEGS) else []
        posed = layout.channels_of(sorted(joints.difference(clip.riding)))

    encoded = layout.encode(animation)
    if height in riding + posed:
        encoded[:, layout.contacts] = _contacts(clip.animation.resampled(layout.fps))
        posed += contacts
    channels = np.array(riding + posed)
    values = normalisation.apply(encoded).take(channels, axis=1)
    values[:, : len(riding)] -= values[0, : len(riding)].copy()
    return Target(channels, values, len(riding))


def _carried(clip: Clip, posture: Floats) -> Floats:
    """Local rotations, (frames, joints, 3, 3), of the clip made from another standing pose."""
    turns, origin = own_turns(clip.animation), np.zeros(3, np.float32)
    stands = forward_kinematics(_BODY, np.stack([turns[0], posture]), np.stack([origin, origin]))[0]
    moves = turns[:, clip.riding] @ turns[0, clip.riding].mT
    turns[:, clip.riding], turns[:, 0] = moves @ posture[clip.riding], posture[0]

    # A chest that stoops more than the clip's would swing the arms back; only at the face may it.
    own, theirs = -np.arcsin(stands[:, TRUNK[-1], 1, 2].clip(-1, 1))
    stoop = max(theirs - own, 0) if HEAD[0] in clip.riding else 0
    positions = forward_kinematics(_BODY, turns, np.tile(origin, (len(turns), 1)))[1]
    for sign, (collar, shoulder, _, wrist) in zip((1, -1), ARM.values(), strict=True):
        turns[:, collar] = rotvec_to_matrix(np.array([-stoop, 0, 0], np.float32)) @ turns[:, collar]
        x, y, _ = positions[:, wrist].T
        hanging = smoothstep(-y, -0.1, 0.03) * smoothstep(sign * x, 0.08, 0.16)
        outwards = rotvec_to_matrix(hanging[:, None] * (0, 0, sign * HANGING_ROOM))
        turns[:, shoulder] = outwards @ turns[:, shoulder]
    return turns


def _contacts(animation: Animation) -> Floats:
    """A foot is down when low and not sliding. By speed alone, a jump would land at its top."""
    feet = animation.world()[1][:, FEET]
    speed = np.linalg.norm(np.gradient(feet[..., ::2], axis=0), axis=-1) * animation.fps
    height = feet[..., 1] - feet[..., 1].min(axis=0)
    return (1 - smoothstep(speed, PLANTED, SWINGING)) * (1 - smoothstep(height, *LIFTED))
