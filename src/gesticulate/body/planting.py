"""From generated poses and contacts to a body that stands on the floor, without sliding.

The root follows the planted feet, and two-bone IK takes up what slip remains. No frame depends on
a later one, so files and live streams share this, and the result does not depend on the cuts.
"""

from collections.abc import Sequence

import numpy as np

from gesticulate.arrays import Floats, leaky_sum, smoothstep
from gesticulate.body.kinematics import bend_and_aim, bend_needed, forward_kinematics
from gesticulate.body.rotations import directions_to_matrix
from gesticulate.body.smplx import SMPLX

_PARTS = ("hip", "knee", "ankle", "foot")
LEG_JOINTS = SMPLX.indices("pelvis", *(f"{side}_{p}" for p in _PARTS for side in ("left", "right")))
_LEGS = SMPLX.subset(LEG_JOINTS)
_HIPS, _KNEES, _ANKLES, _BALLS = (slice(start, start + 2) for start in (1, 3, 5, 7))
_FEET = slice(_ANKLES.start, _BALLS.stop)
_LIMBS = np.arange(_HIPS.start, _ANKLES.stop).reshape(3, 2).T
_UP, _FLAT = np.array([[0, 1, 0], [1, 0, 1]], np.float32)

RELEASE = 0.2
"""Share of its correction that a lifted foot gives back in a frame."""
CREEP = 1 / 900
"""The same for a planted foot, so that a long stand cannot stretch the legs apart."""
HOMING = 2.0
"""Steps lean towards the start: by this share of the way back, for each metre that feet swing."""
EASE = 0.35
"""Corrections come in by this share a frame, twice over. A nearly straight knee turns by twenty
degrees for a centimetre of leg, so it would snap if they came at once."""
SWIVEL = 0.7
"""The sine of the most that a foot turns. A heel that passed its held toe would spin it round."""

_MEMORY = np.dtype(
    [
        ("started", bool),
        ("feet", np.float32, (4, 2)),
        ("place", float, 2),
        ("correction", float, (4, 2)),
        # Each eased correction, after its first and its second smoothing.
        ("slip", float, (2, 2)),
        ("lifted", float, (2, 4)),
        ("rise", float, 2),
        ("bend", float, (2, 2)),
    ],
    align=True,
)
"""All that one body carries from a frame to the next."""


class FootPlanter:
    """Push consecutive blocks of motion. Each body starts at the origin, and ignores the others."""

    def __init__(self, memories: Sequence[bytes | None] = (None,)) -> None:
        """A body for each of `memories`: from an earlier planter's, or None for a new one."""
        joined = b"".join(memory or bytes(_MEMORY.itemsize) for memory in memories)
        self._last = np.frombuffer(bytearray(joined), _MEMORY)

    @property
    def memories(self) -> list[bytes]:
        return [body.tobytes() for body in self._last]

    def push(self, legs: Floats, root: Floats, contacts: Floats) -> tuple[Floats, Floats]:
        """Return the corrected `legs` and the pelvis's positions.

        legs      (frames, bodies, `LEG_JOINTS`, 3, 3), local rotations
        root      (frames, bodies, 3), the predicted step along X, height, and step along Z
        contacts  (frames, bodies, 4), from 0 to 1, in the order of `smplx.FEET`
        """
        planted = smoothstep(contacts, 0.15, 0.85)
        lifted = self._eased("lifted", 1 - planted)
        world, joints = forward_kinematics(_LEGS, legs, root * _UP)
        feet = joints[:, :, _FEET]
        place, correction = self._travel(feet[..., ::2], root[..., ::2], planted, lifted)

        # Targets are in the frame of `joints`: the pelvis over the origin, at its predicted height.
        targets = feet.copy()
        targets[..., ::2] += correction
        rise, lift = self._ground(joints, targets, lifted)
        targets[..., 1] += lift[..., [0, 1, 0, 1]] - rise[..., None]
        legs = self._reach(world, joints, targets, legs)

        pelvis = root.copy()
        pelvis[..., ::2] = place
        pelvis[..., 1] += rise
        self._last["started"] = True
        return legs, pelvis

    def _travel(
        self, feet: Floats, steps: Floats, planted: Floats, lifted: Floats
    ) -> tuple[Floats, Floats]:
        """On the floor's plane: the root's path, and how far to move each point of the feet."""
        last = self._last
        moves = _changes(feet, self._before("feet", feet[0]))
        slip = planted[..., None] * (moves + steps[:, :, None])
        support = np.maximum(_total(planted), 1)[..., None]
        steps = steps - self._eased("slip", _total(slip.mT) / support)
        swing = _total(lifted * _length(moves))[..., None] / 4
        place = leaky_sum(np.exp(-HOMING * swing - CREEP / 2), steps, last["place"])

        slip = planted[..., None] * (moves + _changes(place, last["place"])[:, :, None])
        kept = 1 - CREEP - RELEASE * (lifted * (1 - planted))[..., None].astype(float)
        correction = leaky_sum(kept, -slip, last["correction"])
        last["feet"], last["place"], last["correction"] = feet[-1], place[-1], correction[-1]
        return place, correction

    def _ground(self, joints: Floats, targets: Floats, lifted: Floats) -> tuple[Floats, Floats]:
        """How far to raise the pelvis, and each foot, so that planted soles rest on the floor."""
        heights = joints[:, :, _FEET, 1] - _LEGS.rest[_FEET, 1]
        clearance = np.minimum(heights[..., :2], heights[..., 2:])
        standing = 1 - np.minimum(lifted[..., :2], lifted[..., 2:])
        lift = np.maximum(-standing * clearance, -clearance)

        # The rise at which each leg would be just as long as it was posed. The straighter leg
        # has the say, as it cannot stretch and the other can always bend.
        posed = joints[:, :, _HIPS] - joints[:, :, _ANKLES]
        across = joints[:, :, _HIPS, ::2] - targets[:, :, :2, ::2]
        length = _length(posed)
        upright = np.sqrt(np.maximum(length * length - _total(across * across), 0))
        slack = np.maximum(length, length[..., ::-1]) - length
        fitting = lift + upright - posed[..., 1] + slack
        level = _total(lift) / 2
        rise = self._eased("rise", np.minimum(fitting[..., 0], fitting[..., 1]) - level)
        return level + rise, lift

    def _reach(self, world: Floats, joints: Floats, targets: Floats, legs: Floats) -> Floats:
        """Local rotations that bring the ankles to their targets and aim the feet at the balls'."""
        limbs, hinges = joints[:, :, _LIMBS], world[:, :, _HIPS, :, 0]
        ankles, balls = targets[:, :, :2], targets[:, :, 2:]
        bend = self._eased("bend", bend_needed(limbs, hinges, ankles))
        thigh_turn, shin_turn = bend_and_aim(limbs, hinges, bend, ankles)
        # A foot only swivels, so that its sole keeps its slope.
        posed = _FLAT * (joints[:, :, _BALLS] - joints[:, :, _ANKLES])
        pull = _FLAT * (balls - ankles) - posed
        pull *= np.minimum(1, SWIVEL * _length(posed) / (_length(pull) + 1e-9))[..., None]
        foot_turn = directions_to_matrix(posed, posed + pull)
        thighs, shins = thigh_turn @ world[:, :, _HIPS], shin_turn @ world[:, :, _KNEES]
        legs = legs.copy()
        legs[:, :, _HIPS] = world[:, :, :1].mT @ thighs
        legs[:, :, _KNEES] = thighs.mT @ shins
        legs[:, :, _ANKLES] = shins.mT @ foot_turn @ world[:, :, _ANKLES]
        return legs

    def _eased(self, name: str, values: Floats) -> Floats:
        """A correction smoothed through time, starting from its first value."""
        before = self._before(name, values[0, :, None])
        keep = np.full((len(values),) + (1,) * (values.ndim - 1), 1 - EASE)
        once = leaky_sum(keep, EASE * values, before[:, 0])
        twice = leaky_sum(keep, EASE * once, before[:, 1])
        before[:, 0], before[:, 1] = once[-1], twice[-1]
        return twice.astype(values.dtype)

    def _before(self, name: str, first: Floats) -> Floats:
        """A view of each body's memory, in which a new body has its `first` value."""
        memory, started = self._last[name], self._last["started"]
        if not started.all():
            memory[~started] = first[~started]
        return memory


def _changes(values: Floats, before: Floats) -> Floats:
    return values - np.concatenate([before[None], values[:-1]])


def _total(values: Floats) -> Floats:
    """The sum over a short last axis: quicker than `sum`, and in one order whatever the layout."""
    return sum((values[..., k] for k in range(1, values.shape[-1])), values[..., 0])


def _length(vectors: Floats) -> Floats:
    return np.sqrt(_total(vectors * vectors))
