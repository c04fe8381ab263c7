"""Constraints that hold throughout: standing in place, and a base pose such as sitting."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats, smoothstep
from gesticulate.body.animation import Animation
from gesticulate.constraints.constraint import ALWAYS, Constraint, Layer
from gesticulate.cues.joints import ARM, HAND, LEGS, SIDES, TRUNK
from gesticulate.representation.channels import Representation, centred
from gesticulate.representation.space import Space

SUNKEN = 0.15
"""Metres below its standing height from which a pose's pelvis must be sitting or kneeling."""
SWAY = np.float32(0.5)
"""Any more, and a leg that the network swings in a step would drag the pelvis after it."""
FREE_HEIGHT = 0.6
"""Metres above its rest at which a hand no longer takes any of the base pose."""


def stance_channels(layout: Representation) -> NDArray[np.intp]:
    """Those of the pelvis, the legs, the root and the feet's contacts."""
    legs = layout.channels_of(sorted({0, *LEGS}))
    return np.array([*legs, *range(layout.root.start, layout.count)])


def standing(space: Space) -> Constraint:
    """The root and the legs stay in the rest pose."""
    return _holding(space.rest, stance_channels(space.layout))


def swaying(space: Space) -> Constraint:
    """Both feet stay on the floor, and the pelvis and the legs move less than they would."""
    channels, layout = stance_channels(space.layout), space.layout
    steps = np.isin(channels, (layout.root.start, layout.root.start + 2))
    rest, share = space.rest[channels], SWAY * ~(steps | (channels >= layout.contacts.start))
    return Constraint(
        ALWAYS,
        channels,
        lambda now, _: rest + share * (now[:, channels] - rest),
        layer=Layer.POSTURE,
    )


def posed(space: Space, base: Animation, kept: Iterable[int]) -> list[Constraint]:
    """The first frame of `base` takes the place of the rest pose, and the `kept` joints stay in it.

    A body that sits keeps its legs too. An arm that is free rests as in `base`, and leaves that
    pose as it rises.
    """
    layout, normalisation, kept = space.layout, space.normalisation, set(kept)
    first = Animation(base.skeleton, base.rotations[:1], base.root[:1], layout.fps)
    pose = Space.resting_in(layout.encode(centred(first))[0], layout, normalisation).rest
    sinks = (space.rest - pose)[layout.root.start + 1] * normalisation.scale[layout.root.start + 1]
    constraints = []
    for side in SIDES:
        arm = np.array(layout.channels_of(ARM[side] + HAND[side]))
        constraints.append(_resting_arm(space, arm, ARM[side][-1], pose))
    if sinks > SUNKEN or kept.intersection(LEGS):
        trunk = np.array(layout.channels_of(TRUNK))
        change = (pose - space.rest)[trunk]
        constraints += [
            _holding(pose, stance_channels(layout)),
            Constraint(ALWAYS, trunk, lambda now, _: now[:, trunk] + change, layer=Layer.POSTURE),
        ]
    if kept := kept.difference(LEGS):
        held = _holding(pose, np.array(layout.channels_of(sorted(kept))))
        held.layer = Layer.KEPT
        constraints.append(held)
    return constraints


def _holding(pose: Floats, channels: NDArray[np.intp]) -> Constraint:
    return Constraint(ALWAYS, channels, pose[None, channels], layer=Layer.POSTURE)


def _resting_arm(space: Space, arm: NDArray[np.intp], wrist: int, pose: Floats) -> Constraint:
    def height(channels: Floats) -> Floats:
        return space.layout.body_positions(space.normalisation.undo(channels))[:, wrist, 1]

    lowest, change = height(space.rest[None]), (pose - space.rest)[arm]

    def values(now: Floats, frames: range) -> Floats:
        lift = (height(now) - lowest)[:, None]
        # A low hand does not wander from the pose, or it would sink through the lap.
        own = space.rest[arm] + smoothstep(lift, 0, FREE_HEIGHT / 3) * (now - space.rest)[:, arm]
        return own + (1 - smoothstep(lift, 0, FREE_HEIGHT)) * change

    return Constraint(ALWAYS, arm, values, layer=Layer.POSTURE)
