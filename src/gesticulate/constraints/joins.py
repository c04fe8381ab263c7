"""Constraints at a motion's two ends, by which it joins other clips."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats, smoothstep
from gesticulate.constraints.constraint import FOREVER, Constraint, Layer
from gesticulate.constraints.posture import stance_channels
from gesticulate.motion import Motion
from gesticulate.representation.channels import heading, turned
from gesticulate.representation.space import Space
from gesticulate.settings import Preset

EASE_FRAMES = 12
"""Over which what the network got wrong at a join fades out."""
STILL_FRAMES = 8
"""Last frames that an ending holds, so that the body has stopped by the end."""
STEP_FRAMES = 11
"""That one foot takes to shuffle into an ending's stance."""
USUAL_HEADING = 0.5
"""Radians from +Z that a speaker sways anyway. Earlier motion that faces further off is turned to
+Z and the new motion turned back; doing so for every clip would make a chain of them wander."""


@dataclass(frozen=True)
class Past:
    """The frames that come before a motion's first."""

    channels: Floats
    """Normalised, (frames, channels), facing about +Z."""
    facing: float = 0
    """Radians about Y by which the new motion must be turned to go on from them."""
    place: Floats | None = None
    """The pelvis's X and Z at their last frame, if the new motion must go on from there."""

    @staticmethod
    def at_rest(space: Space, frames: int) -> Past:
        return Past(np.tile(space.rest, (frames, 1)))

    @staticmethod
    def of(motion: Motion, space: Space, frames: int) -> Past:
        """The last `frames` of `motion`, whose first frame is repeated if it is too short."""
        # Three frames at 30 fps are a whole number at 20, so the last one keeps its place.
        last = np.maximum(np.arange(-3 * frames - 1, 0) + len(motion), 0)
        tail = Motion(motion.poses[last], motion.trans[last]).animation
        facing, place = heading(tail), tail.root[-1, ::2].copy()
        facing *= abs(facing) > USUAL_HEADING
        tail.root[:, ::2] -= place
        return Past(space.encode(turned(tail, -facing))[-frames:], facing, place)


def following(
    past: Floats, preset: Preset, frame: int = 0, shown: Floats | None = None
) -> Constraint:
    """The frames just before `frame` are `past`, (frames, channels), and the rest joins on."""
    frames = range(frame - len(past), frame)
    known = frames if preset.augmentation.with_past else range(0)
    every = np.arange(past.shape[1])
    return Constraint(
        frames,
        every,
        past,
        layer=Layer.JOIN,
        early_share=shown is None,
        known=known,
        shown=shown,
        ease=EASE_FRAMES,
    )


def preceding(future: Floats, preset: Preset, frame: int) -> Constraint:
    """The frames from `frame` on are `future`, (frames, channels), and the rest leads into it."""
    frames = range(frame, FOREVER)
    known = frames if preset.augmentation.with_ending else range(0)
    every = np.arange(future.shape[1])
    return Constraint(frames, every, future, layer=Layer.JOIN, known=known, ease=EASE_FRAMES)


def ending_in(pose: Floats, preset: Preset, stop: int, shown: Floats) -> Constraint:
    """The frame before `stop` is `pose`, (channels,). The network finds its own way to `shown`."""
    known = range(stop - STILL_FRAMES, FOREVER) if preset.augmentation.with_ending else range(0)
    frames, every = range(stop - 1, FOREVER), np.arange(len(pose))
    return Constraint(
        frames,
        every,
        pose[None],
        layer=Layer.JOIN,
        known=known,
        shown=shown[None],
        ease=EASE_FRAMES,
    )


def fading_from(pose: Floats, channels: NDArray[np.intp]) -> Constraint:
    """The motion's `channels` begin in `pose`. For a stream, which cannot see a join's far side."""
    weights = 1 - _ramp(EASE_FRAMES + 1, 0, EASE_FRAMES)
    return Constraint(
        range(len(weights)), channels, pose[None, channels], weights, layer=Layer.JOIN
    )


def fading_into(pose: Floats, stop: int) -> Constraint:
    """As `ending_in`, for a stream, whose network cannot be told of an ending."""
    weights = _ramp(3 * EASE_FRAMES, 0, 3 * EASE_FRAMES - STILL_FRAMES)
    frames = range(stop - len(weights), stop)
    return Constraint(frames, np.arange(len(pose)), pose[None], weights, layer=Layer.JOIN)


def stepping_into(pose: Floats, space: Space, stop: int) -> Constraint:
    """Free each foot in turn, and then both, or they would stay where earlier motion stood."""
    count, layout = 4 * STEP_FRAMES, space.layout
    values = np.tile(space.normalisation.undo(pose), (count, 1))
    contacts = values[:, layout.contacts]
    for step, feet in enumerate((slice(0, None, 2), slice(1, None, 2), slice(None))):
        contacts[step * STEP_FRAMES :][:STEP_FRAMES, feet] = 0
    channels = stance_channels(layout)
    weights = np.where(channels >= layout.contacts.start, 1, _ramp(count, 0, STEP_FRAMES))
    values = space.normalisation.apply(values)[:, channels]
    return Constraint(range(stop - count, stop), channels, values, weights, layer=Layer.JOIN)


def _ramp(count: int, low: int, high: int) -> Floats:
    return smoothstep(np.arange(count, dtype=np.float32), low, high)[:, None]
