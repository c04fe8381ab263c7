"""Optional repairs for captured motion, once it is on SMPL-X."""

from dataclasses import replace

import numpy as np

from gesticulate.arrays import Floats, blurred, spans
from gesticulate.body.animation import BLOCK, Animation
from gesticulate.body.interpolation import unflipped
from gesticulate.body.retargeting.anatomy import LEG
from gesticulate.body.retargeting.contacts import Posed
from gesticulate.body.retargeting.rig import SMPLX_RIG
from gesticulate.body.rotations import matrix_to_rotvec, quaternion_to_rotvec, rotvec_to_quaternion

_PLANTED_HEIGHT = 0.04
_PLANTED_SPEED = 0.3
_RELEASE_SECONDS = 0.2
_FARTHEST_PIN = 0.1


def smoothed(animation: Animation, seconds: float) -> Animation:
    """Rotations and path under a Gaussian with this standard deviation."""
    width = seconds * animation.fps
    rotations = np.empty_like(animation.rotations)
    for joint in range(len(animation.skeleton)):
        mean = blurred(unflipped(rotvec_to_quaternion(animation.rotations[:, joint])), width)
        rotations[:, joint] = quaternion_to_rotvec(mean)
    return replace(animation, rotations=rotations, root=blurred(animation.root, width))


def with_pinned_feet(animation: Animation) -> Animation:
    """Hold each foot to one spot on the floor while it is low and slow, by IK on the legs.

    The body's path stays as it was captured.
    """
    blocks = list(spans(len(animation), BLOCK))
    feet = np.concatenate([_feet(_posed(animation, span)) for span in blocks])
    moves = np.stack([_pin(foot, animation.fps) for foot in feet.swapaxes(0, 1)], axis=1)
    rotations, root = animation.rotations.copy(), animation.root.copy()
    for span in blocks:
        body = _posed(animation, span)
        hips, ankles = body.both("hip"), body.both("ankle")
        goals = ankles + moves[span]
        stretch = np.linalg.norm(hips - goals, axis=-1) - np.linalg.norm(hips - ankles, axis=-1)
        body.points[..., 1] -= np.maximum(stretch.max(axis=1, keepdims=True), 0)
        body.reach(LEG, goals)
        rotations[span] = matrix_to_rotvec(body.figure.local(body.turns))
        root[span] = body.points[:, 0]
    return replace(animation, rotations=rotations, root=root)


def _posed(animation: Animation, span: slice) -> Posed:
    return Posed(SMPLX_RIG.figure, *animation.world(span))


def _feet(body: Posed) -> Floats:
    """Each ball's place on the floor's plane, with the sole's height, (frames, 2, 3)."""
    feet = body.both("foot")
    feet[..., 1] = body.soles()
    return feet


def _pin(foot: Floats, fps: float) -> Floats:
    """How far to move one foot in each frame."""
    steps = np.diff(blurred(foot, fps / 20), axis=0, prepend=foot[:1])
    speed = np.linalg.norm(steps, axis=1) * fps
    resting = (foot[:, 1] < _PLANTED_HEIGHT) & (speed < _PLANTED_SPEED)
    # Blurring drops flickers, and leaves time between two stands to get from one to the next.
    planted = np.flatnonzero(blurred(resting[:, None].astype(float), fps / 12) > 0.8)
    if not len(planted):
        return np.zeros_like(foot)
    stand = np.cumsum(np.diff(planted, prepend=planted[0]) > 1)
    spots = np.stack([np.bincount(stand, x) for x in foot[planted].T], axis=1) * (1, 0, 1)
    pins = (spots / np.bincount(stand)[:, None])[stand] - foot[planted]
    pins = np.clip(pins, -_FARTHEST_PIN, _FARTHEST_PIN)

    # A foot in the air goes from one stand's correction to the next, and has none far from both.
    frames = np.arange(len(foot))
    after = np.minimum(np.searchsorted(planted, frames), len(planted) - 1)
    gap = np.abs(frames - planted[[np.maximum(after - 1, 0), after]]).min(axis=0)
    fade = np.maximum(1 - gap / (_RELEASE_SECONDS * fps), 0)
    return np.stack([np.interp(frames, planted, x) * fade for x in pins.T], axis=1)
