"""What a body does when the voice stops, and how much it does when asked for less.

Recordings of speech have few silences, and recordings of idling have no speech to come out of.
So the way from one to the other is made here: the arms sink to the speaker's own rest pose, and
the whole body takes on the breathing and sway of an idle take.
"""

from collections.abc import Iterable

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.smplx import SMPLX
from gesticulate.cues.joints import ARM, HAND, HEAD, SIDES
from gesticulate.representation.channels import Representation

CALMEST_SHARE = 0.04
"""Of the frames, those that an arm's rest pose is the mean of."""
SIZE_AT_NO_ENERGY = 0.15
_WRISTS = SMPLX.indices(*(f"{side}_wrist" for side in SIDES))


def rest_pose(layout: Representation, takes: Iterable[Floats]) -> Floats:
    """The speaker's mean stance, made even, with each arm as it is when lowest and slowest."""
    frames = np.concatenate(list(takes))
    rest = (frames.mean(axis=0) + layout.mirror(frames.mean(axis=0))) / 2
    wrists = layout.body_positions(frames)[:, _WRISTS]
    speed = np.linalg.norm(np.gradient(wrists, axis=0), axis=-1) * layout.fps
    for side, effort in zip(SIDES, (wrists[..., 1] + 0.3 * speed).T, strict=True):
        arm = layout.channels_of(ARM[side] + HAND[side])
        rest[arm] = frames[effort <= np.quantile(effort, CALMEST_SHARE)][:, arm].mean(axis=0)
    rest[layout.travel], rest[layout.contacts] = 0, 1
    return rest


class Resting:
    def __init__(self, layout: Representation) -> None:
        upper = [*HEAD, *(joint for side in SIDES for joint in ARM[side] + HAND[side])]
        self._sinks, self._sways = np.zeros((2, layout.count), np.float32)
        self._sinks[layout.channels_of(upper)] = 1
        self._sways[: layout.contacts.start] = 1

    def settled(self, clean: Floats, rest: Floats, idling: Floats, share: Floats) -> Floats:
        """At rest by each frame's `share`. `idling` is an idle take's motion about its mean."""
        return clean + share[:, None] * (self._sinks * (rest - clean) + self._sways * idling)

    def calmed(self, clean: Floats, rest: Floats, energy: float) -> Floats:
        """Drawn towards the rest pose. Legs and root shrink alike, so planted feet stay so."""
        size = SIZE_AT_NO_ENERGY + (1 - SIZE_AT_NO_ENERGY) * min(energy, 1)
        return rest + np.float32(size) * (clean - rest)
