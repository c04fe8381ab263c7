"""How one clip moves. Each function gives a value a frame; the metric is their mean."""

from collections.abc import Collection

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.smplx import FEET, FINGERS, FPS
from gesticulate.evaluation.trace import WRISTS, NotEnoughData, Trace, length, rate, turning

MIN_FRAMES = FPS // 2
MIN_DIVERSITY_FRAMES = 2 * FPS
_GROUND = slice(0, 3, 2)


def acceleration(trace: Trace) -> Floats:
    """In m/s², the mean over the joints."""
    trace.require(MIN_FRAMES)
    return rate(trace.world, 2).mean(axis=1)


def jerk(trace: Trace) -> Floats:
    """In m/s³, the mean over the joints."""
    trace.require(MIN_FRAMES)
    return rate(trace.world, 3).mean(axis=1)


def wrist_speed(trace: Trace) -> Floats:
    """In m/s, in the pelvis's frame."""
    trace.require(MIN_FRAMES)
    return rate(trace.body[:, WRISTS]).mean(axis=1)


def finger_speed(trace: Trace) -> Floats:
    """In degrees a second, each finger joint against its parent."""
    trace.require(MIN_FRAMES)
    return np.degrees(turning(trace.turns[:, FINGERS]).mean(axis=1))


def foot_sliding(trace: Trace) -> Floats:
    """In cm/s along the floor, of the stiller foot: someone standing or walking has one planted."""
    trace.require(MIN_FRAMES)
    heels, balls = np.split(rate(trace.world[:, FEET, _GROUND]), 2, axis=1)
    return 100 * ((heels + balls) / 2).min(axis=1)


def diversity(trace: Trace) -> Floats:
    """In metres, the L1 distance of all joints from the clip's mean pose, as in BEAT2."""
    trace.require(MIN_DIVERSITY_FRAMES)
    mean = trace.body.mean(axis=0, dtype=np.float64).astype(np.float32)
    return np.abs(trace.body - mean).sum(axis=(1, 2))


def drift(trace: Trace) -> Floats:
    """One value for the whole clip: how far the pelvis gets from where it started, in cm."""
    trace.require(MIN_FRAMES)
    ground = trace.motion.trans[:, _GROUND]
    return 100 * length(ground - ground[0]).max(keepdims=True)


def mpjpe(trace: Trace, other: Trace, joints: Collection[int]) -> Floats:
    """In cm, the mean distance between two clips' `joints`, in the pelvis's frame."""
    frames, chosen = min(len(trace), len(other)), sorted(joints)
    if not (frames and chosen):
        raise NotEnoughData("it needs a frame and a joint to compare")
    return 100 * length(trace.body[:frames, chosen] - other.body[:frames, chosen]).mean(axis=1)
