"""What matching bones' directions does not keep on other proportions: where feet and hands are."""

from dataclasses import dataclass

import numpy as np

from gesticulate.arrays import Floats, cross, smoothstep, unstacked
from gesticulate.body.kinematics import two_bone_ik
from gesticulate.body.retargeting.alignment import HINGES
from gesticulate.body.retargeting.anatomy import ARM, LEG
from gesticulate.body.retargeting.figure import INDEX, Figure
from gesticulate.body.retargeting.names import SIDES
from gesticulate.body.retargeting.stance import Z, length, pair, unit
from gesticulate.body.rotations import directions_to_matrix, rotvec_to_matrix

_AIRBORNE = 0.05, 0.25
"""Heights between which a foot stops being held to its place."""
_GIVE = 0.01
"""How far a sole may be off its height."""
_DEEPEST_DIP = 0.08
"""A foot this far through the floor is lifted by its leg. Past that, the whole body is."""
_USUAL_WIDER = 0.03
"""By so much a person's hip joints are further from the middle than SMPL-X's."""
_BOW = np.radians(12)
"""About the angle between SMPL-X's thigh and shin, seen from the front."""
_SHARES_OF_A_BOW = {"hip": 0.5, "knee": -0.5}
_TOE_OUT = np.radians(15)
"""By about so much a foot turns out, so straight across the body is this far ahead of its side."""
_HANDS_APART = 0.1
_MOST_PARTING = 0.06
"""More would turn the arms so far that it changed the gesture."""
_TO_PALMS = np.array([(0.08, 0, 0), (-0.08, 0, 0)], np.float32)


@dataclass(frozen=True)
class Posed:
    """A figure in some frames: SMPL-X's world rotations, and the figure's own joints' positions."""

    figure: Figure
    turns: Floats
    points: Floats

    def both(self, part: str) -> Floats:
        return pair(self.points, self.figure.joints, part)

    def both_turns(self, part: str) -> Floats:
        return self.turns[:, [INDEX[f"{side}_{part}"] for side in SIDES]]

    def half_width(self, part: str) -> float:
        return _half_width(self.figure, part)

    def palms(self) -> Floats:
        return self.both("wrist") + _apply(self.both_turns("wrist"), _TO_PALMS)

    def soles(self) -> Floats:
        return self.figure.sole_heights(self.turns, self.points)

    def reach(self, limb: tuple[str, ...], goals: Floats) -> None:
        """Turn both arms or both legs so that their ends come to `goals`, (frames, 2, 3)."""
        points = np.stack([self.both(part) for part in limb], axis=-2)
        upper, lower = unstacked(unit(np.diff(points, axis=-2)), -2)
        axes = np.array([HINGES[f"{side}_{limb[0]}"] for side in SIDES], np.float32)
        # A bent limb keeps its plane. A straight one has none, and bends as anatomy says.
        hinge = unit(cross(upper, lower) + 0.3 * _apply(self.both_turns(limb[0]), axes))
        moved = length(goals - points[:, :, 2])[..., None, None] > 1e-5
        for part, turn in zip(limb, two_bone_ik(points, hinge, goals), strict=False):
            now = self.both_turns(part)
            self.turns[:, [INDEX[f"{side}_{part}"] for side in SIDES]] = np.where(
                moved, turn @ now, now
            )


def fit_legs(smplx: Posed, target: Figure, turns: Floats) -> None:
    """Edit SMPL-X's world rotations, in place, for a character whose hip joints are wider apart.

    SMPL-X's are closer together than a person's, so its knees lie outside the line from hip to
    ankle. Copied as they are, they would bow any other legs.
    """
    ours, its = smplx.half_width("hip"), _half_width(target, "hip")
    hips, knees, ankles = (smplx.both(part) for part in LEG)
    thighs, shins, across = (
        unit(knees - hips),
        unit(ankles - knees),
        smplx.both_turns("hip")[..., 0],
    )
    # Motion that came from straight legs has no such bow, and is left as it is.
    bows = np.vecdot(across, thighs * np.vecdot(thighs, shins)[..., None] - shins)
    bows = bows.clip((0, -_BOW), (_BOW, 0)) * np.clip(1.5 * (its - ours) / _USUAL_WIDER, 0, 1)
    for part, share in _SHARES_OF_A_BOW.items():
        joints = [INDEX[f"{side}_{part}"] for side in SIDES]
        turns[:, joints] = turns[:, joints] @ rotvec_to_matrix(-share * bows[..., None] * Z)
    if its > ours + _USUAL_WIDER:  # a tilt would lift one hip so far that the other knee gave way
        left = turns[:, 0, :, 0]
        tilted = left * np.float32([1, (ours + _USUAL_WIDER) / its, 1])
        turns[:, 0] = directions_to_matrix(left, tilted) @ turns[:, 0]


def plant_feet(source: Posed, target: Posed) -> None:
    """Move the target's body and legs so that a sole near the floor goes as the source's does."""
    wider = target.half_width("hip") - source.half_width("hip")
    wider -= np.clip(wider, -_USUAL_WIDER, _USUAL_WIDER) / 2
    higher = target.figure.ankle_height - source.figure.ankle_height
    target.points[:] += (source.both("hip") - target.both("hip")).mean(axis=1, keepdims=True)
    soles = source.soles()
    sunk = np.maximum(-_DEEPEST_DIP - soles.min(axis=1, keepdims=True), 0)
    soles = np.maximum(soles + sunk, -_GIVE)
    target.points[..., 1] += higher + sunk
    hips, knees, ankles = (target.both(part) for part in LEG)

    # The goal is fixed to the source's foot, so it stands still when that does.
    across, ahead = wider * np.cos(_TOE_OUT), wider * np.sin(_TOE_OUT)
    beside = np.array([(across, higher, ahead), (-across, higher, ahead)], np.float32)
    misses = source.both("ankle") + _apply(source.both_turns("ankle"), beside) - ankles
    misses[..., 1] = soles - target.soles()
    held = 1 - smoothstep(soles, *_AIRBORNE)
    goals = ankles + held[..., None] * misses

    # The hips rise or sink so that neither leg has to be straighter than the source's.
    legs = hips - goals
    slack = length(hips - ankles) - length(legs)
    slack *= unit(legs)[..., 1]
    rise = (slack + (1 - held) * _AIRBORNE[0]).min(axis=1) * held.max(axis=1)
    goals[..., 1] += (1 - held) * rise[:, None]

    # A straight knee must bend 18 degrees to give up a centimetre, so the soles give way first.
    straight = smoothstep(np.vecdot(unit(knees - hips), unit(ankles - knees)), 0.8, 0.97)
    spare = np.maximum(slack - rise[:, None], 0) * held * straight
    give = _GIVE * np.tanh(spare / _GIVE)
    shared = give.mean(axis=1, keepdims=True)
    goals[..., 1] += shared - give
    target.points[..., 1] += rise[:, None] + shared
    target.reach(LEG, goals)


def clear_hands(source: Posed, target: Posed) -> None:
    """Keep the target's hands no deeper in its trunk, or in each other, than the source's are."""
    given, palms = source.palms(), target.palms()
    apart = given[:, 0] - given[:, 1]
    gap = length(apart)
    lack = np.minimum(gap, _HANDS_APART) - np.vecdot(palms[:, 0] - palms[:, 1], unit(apart))
    # Hands in one place have no direction to be parted in.
    lack = np.clip(lack, 0, _MOST_PARTING) * smoothstep(gap, 0, 0.03)
    parting = unit(apart) * lack[:, None] / 2
    moves = np.stack([parting, -parting], axis=1)

    theirs, _, _ = _around_trunk(source, given)
    ours, height, across = _around_trunk(target, palms + moves)
    outward, clearance = unit(theirs), np.minimum(length(theirs), 1)
    along = np.vecdot(ours, outward)
    depth = np.maximum(clearance**2 - np.vecdot(ours, ours), 0)
    push = np.sqrt(along**2 + depth) - np.abs(along)
    push *= smoothstep(height, -0.6, -0.3) * (1 - smoothstep(height, 0.9, 1.2))
    moves += (outward * push[..., None]) @ across
    if moves.any():
        target.reach(ARM, target.both("wrist") + moves)


def _around_trunk(body: Posed, palms: Floats) -> tuple[Floats, Floats, Floats]:
    """Where the palms are on an elliptic cylinder round the trunk, sized from the skeleton.

    Gives their places in its cross-section, where 1 is the surface; their heights, from 0 at the
    hips to 1 at the shoulders; and the cross-section's two half-axes in the world.
    """
    seat, top = body.both("hip").mean(axis=1), body.both("shoulder").mean(axis=1)
    up, tall = unit(top - seat), length(top - seat)[:, None]
    left = body.turns[:, INDEX["pelvis"], :, 0] + body.turns[:, INDEX["spine3"], :, 0]
    front = unit(cross(left, up))
    width = max(body.half_width("shoulder"), 1.5 * body.half_width("hip"), 0.14) + 0.03
    radii = np.array([[width], [0.8 * width]], np.float32)
    axes = np.stack([cross(up, front), front], axis=1)
    palms = palms - seat[:, None]
    height = np.vecdot(palms, up[:, None]) / np.maximum(tall, 1e-6)
    return palms @ (axes / radii).mT, height, axes * radii


def _half_width(figure: Figure, part: str) -> float:
    left, right = pair(figure.skeleton.rest, figure.joints, part)
    return float(left[0] - right[0]) / 2


def _apply(turns: Floats, vectors: Floats) -> Floats:
    return (turns @ vectors[..., None])[..., 0]
