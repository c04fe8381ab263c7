"""From generated poses and contacts to a body that stands on the floor, without sliding.

The root follows the planted feet, and the leg that bears the weight stays as long as it was posed.
The other takes up the difference, as a person's does: its knee bends, or its heel comes up. No
frame depends on a later one, so files and live streams share this, however they are cut.
"""

from collections.abc import Sequence

import numpy as np

from gesticulate.arrays import Floats, clamped, leaky_sum, smoothstep
from gesticulate.body.kinematics import bend_and_aim, bend_needed, forward_kinematics
from gesticulate.body.rotations import directions_to_matrix
from gesticulate.body.smplx import SMPLX

_PARTS = ("hip", "knee", "ankle", "foot")
LEG_JOINTS = SMPLX.indices("pelvis", *(f"{side}_{p}" for p in _PARTS for side in ("left", "right")))
_LEGS = SMPLX.subset(LEG_JOINTS)
_HIPS, _KNEES, _ANKLES, _BALLS = (slice(start, start + 2) for start in (1, 3, 5, 7))
_FEET = slice(_ANKLES.start, _BALLS.stop)
_LIMBS = np.arange(_HIPS.start, _ANKLES.stop).reshape(3, 2).T
_SIDES = np.array([[1], [-1], [1], [-1]], np.float32)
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
BALANCE = 0.04
"""Of two planted feet, the one that is so many metres nearer the pelvis bears e times as much."""
HEEL = 0.045
"""The most that a heel comes up, in metres. Beyond that the pelvis comes down, and a foot that is
three times as far above the other is in the air, whatever its contact says."""
TIPTOE = 0.055
"""Nor does it come up beyond this height, or the foot would stand on end."""
GIVE = 0.01
"""A knee is slow to answer a leg that is less than this too long, or it would never be straight."""

_MEMORY = np.dtype(
    [
        ("started", bool),
        ("posed", np.float32, (4, 2)),
        ("spread", float, 2),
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
        planted = smoothstep(contacts, 0.3, 0.9)
        lifted = self._eased("lifted", 1 - planted)
        world, joints = forward_kinematics(_LEGS, legs, root * _UP)
        feet = joints[:, :, _FEET]
        standing = 1 - np.minimum(lifted[..., :2], lifted[..., 2:])

        # Targets are in the frame of `joints`: the pelvis over the origin, at its predicted height.
        targets = feet.copy()
        targets[..., ::2] += self._stance(feet[..., ::2], planted, standing)
        place, correction = self._travel(targets[..., ::2], root[..., ::2], planted, lifted)
        targets[..., ::2] += correction
        rise, targets[:, :, :2, 1], heels = self._ground(joints, targets, standing)
        legs = self._reach(world, joints, targets, heels, legs)

        pelvis = root.copy()
        pelvis[..., ::2] = place
        pelvis[..., 1] += rise
        self._last["started"] = True
        return legs, pelvis

    def _stance(self, feet: Floats, planted: Floats, standing: Floats) -> Floats:
        """How far to move each point so that two planted feet stay as far apart as they landed.

        A step by either foot puts that right.
        """
        last, heels, balls = self._last, planted[..., :2, None], planted[..., 2:, None]
        moves = _changes(feet, self._before("posed", feet[0]))
        moves = (heels * moves[:, :, :2] + balls * moves[:, :, 2:]) / (heels + balls + 1e-6)
        both = np.maximum(heels, balls).min(axis=2)
        kept = 1 - CREEP - RELEASE * (1 - both) * (1 - standing.min(axis=2, keepdims=True))
        spread = leaky_sum(kept, both * (moves[:, :, 1] - moves[:, :, 0]), last["spread"])
        last["posed"], last["spread"] = feet[-1], spread[-1]
        return _SIDES * spread[:, :, None] / 2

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

    def _ground(
        self, joints: Floats, targets: Floats, standing: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """How far to raise the pelvis; each ankle's height then; and how far its heel comes up."""
        heights = joints[:, :, _FEET, 1] - _LEGS.rest[_FEET, 1]
        clearance = np.minimum(heights[..., :2], heights[..., 2:])
        standing = standing * (1 - smoothstep(clearance - clearance[..., ::-1], HEEL, 3 * HEEL))

        # The rise at which each leg would stand on the floor, just as long as it was posed.
        posed = joints[:, :, _HIPS] - joints[:, :, _ANKLES]
        across = joints[:, :, _HIPS, ::2] - targets[:, :, :2, ::2]
        upright = np.sqrt(np.maximum(_total(posed * posed) - _total(across * across), 0))
        fitting = standing * (upright - posed[..., 1]) - clearance

        spare = clamped(TIPTOE - heights[..., :2] + heights[..., 2:], 0, HEEL)
        borne = _total(_weight_borne(joints[:, :, _FEET], standing) * fitting)
        short = standing * np.maximum(borne[..., None] - fitting - spare, 0)
        level = -_total(standing * clearance) / 2
        rise = level + self._eased("rise", _larger(standing) * (borne - _larger(short)) - level)
        gaps = np.maximum(rise[..., None] - fitting, 0)
        ankles = joints[:, :, _ANKLES, 1] - clearance - rise[..., None] + gaps
        return rise, ankles, np.minimum(standing * gaps, spare)

    def _reach(
        self, world: Floats, joints: Floats, targets: Floats, heels: Floats, legs: Floats
    ) -> Floats:
        """Local rotations that bring the feet to their targets, with their `heels` raised."""
        limbs, hinges = joints[:, :, _LIMBS], world[:, :, _HIPS, :, 0]
        posed = joints[:, :, _BALLS] - joints[:, :, _ANKLES]
        swivel, roll, forwards = _pivots(posed, targets[:, :, 2:] - targets[:, :, :2], heels)
        hips, ankles = joints[:, :, _HIPS], targets[:, :, :2] + forwards

        excess = _length(joints[:, :, _ANKLES] - hips) - _length(ankles - hips)
        bend = self._eased("bend", bend_needed(limbs, hinges, ankles) * smoothstep(excess, 0, GIVE))
        thigh_turn, shin_turn = bend_and_aim(limbs, hinges, bend, ankles)
        thighs, shins = thigh_turn @ world[:, :, _HIPS], shin_turn @ world[:, :, _KNEES]
        feet = roll @ swivel @ world[:, :, _ANKLES]
        legs = legs.copy()
        legs[:, :, _HIPS] = world[:, :, :1].mT @ thighs
        legs[:, :, _KNEES] = thighs.mT @ shins
        legs[:, :, _ANKLES] = shins.mT @ feet
        legs[:, :, _BALLS] = feet.mT @ swivel @ world[:, :, _BALLS]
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


def _weight_borne(feet: Floats, standing: Floats) -> Floats:
    """Each foot's share of the body's weight."""
    distance = _length(feet[:, :, :2, ::2] + feet[:, :, 2:, ::2]) / 2
    claim = standing**2 * np.exp((distance[..., ::-1] - distance) / (2 * BALANCE)) + 1e-12
    return claim / _total(claim)[..., None]


def _pivots(posed: Floats, wanted: Floats, heels: Floats) -> tuple[Floats, Floats, Floats]:
    """For a foot, from its ankle to its ball: the swivel towards `wanted`, the roll over the ball
    that raises its heel, and how far that carries the ankle forwards."""
    flat = _FLAT * posed
    span, pull = _length(flat), _FLAT * wanted - flat
    aim = flat + pull * np.minimum(1, SWIVEL * span / (_length(pull) + 1e-9))[..., None]
    ahead = aim / (_length(aim)[..., None] + 1e-9)
    drop = posed[..., 1] - heels
    shorter = np.sqrt(np.maximum(_total(posed * posed) - drop * drop, 0))
    level = span[..., None] * ahead + _UP * posed
    rolled = shorter[..., None] * ahead + _UP * drop[..., None]
    forwards = (span - shorter)[..., None] * ahead
    return directions_to_matrix(flat, aim), directions_to_matrix(level, rolled), forwards


def _changes(values: Floats, before: Floats) -> Floats:
    return values - np.concatenate([before[None], values[:-1]])


def _total(values: Floats) -> Floats:
    """The sum over a short last axis: quicker than `sum`, and in one order whatever the layout."""
    return sum((values[..., k] for k in range(1, values.shape[-1])), values[..., 0])


def _larger(pairs: Floats) -> Floats:
    return np.maximum(pairs[..., 0], pairs[..., 1])


def _length(vectors: Floats) -> Floats:
    return np.sqrt(_total(vectors * vectors))
