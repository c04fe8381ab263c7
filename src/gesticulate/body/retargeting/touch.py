"""Hands that know a character's skin: they stay out of its head and trunk, and land on its face.

Each part is its convex hull. A hand is moved whole, and each frame depends on itself alone.
"""

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats, smoothstep
from gesticulate.body.retargeting.anatomy import ARM
from gesticulate.body.retargeting.contacts import Posed
from gesticulate.body.retargeting.figure import INDEX
from gesticulate.body.retargeting.flesh import WAYS, Flesh, Hull
from gesticulate.body.retargeting.names import SIDES
from gesticulate.body.retargeting.stance import length, unit

_SKULL_CENTRE, _SKULL_RADII = np.float32([0, 0.07, 0.02]), np.float32([0.08, 0.115, 0.1])
"""The mannequin's, from its head's joint."""
_TOUCHING = 0.03, 0.09
"""Metres from that skull to a finger's joint, between which a touch becomes none."""
_FINGERTIPS = "index3", "middle3", "thumb3", "middle1"
_ROUNDS = 5
_LEVEL = np.float32([1, 0, 1])


def fit_hands(source: Posed, target: Posed, flesh: Flesh, share: float) -> None:
    """Move the target's wrists by a `share` of what its hands need. `source` is on SMPL-X, and
    says when a hand touches the head."""
    palms, touching = target.palms(), _touching(source)
    moves = np.zeros_like(palms)
    for name, hull in flesh.hulls.items():
        turn, place = target.turns[:, INDEX[name]], target.points[:, target.figure.joints[name]]
        own = (palms + moves - place[:, None]) @ turn
        pulls = touching * (name == "head")
        is_near = (hull.gaps(own) < flesh.reach) | (pulls > 0)
        for hand, side in enumerate(SIDES):
            if side not in flesh.hands or not len(frames := np.flatnonzero(is_near[:, hand])):
                continue
            points = (
                _skin(target, flesh, side, frames) + (moves[frames, hand] - place[frames])[:, None]
            )
            outward = unit((own[frames, hand] - hull.centre) * (1 if name == "head" else _LEVEL))
            move = _clearing(hull, points @ turn[frames], outward, pulls[frames, hand])
            moves[frames, hand] += np.matvec(turn[frames], move)
    if moves.any():
        target.reach(ARM, target.both("wrist") + share * moves)


def _touching(source: Posed) -> Floats:
    """How much each hand touches the head, from 0 to 1, (frames, 2)."""
    joints = source.figure.joints
    tips = source.points[:, [joints[f"{side}_{tip}"] for side in SIDES for tip in _FINGERTIPS]]
    own = (tips - source.points[:, [joints["head"]]]) @ source.turns[:, INDEX["head"]]
    own -= _SKULL_CENTRE
    gaps = length(own) * (1 - 1 / np.maximum(length(own / _SKULL_RADII), 1e-6))
    return 1 - smoothstep(gaps.reshape(len(own), 2, -1).min(axis=2), *_TOUCHING)


def _skin(body: Posed, flesh: Flesh, side: str, frames: NDArray[np.intp]) -> Floats:
    """Points of one hand's skin, (frames, points, 3)."""
    names, own = flesh.hands[side]
    turns = body.turns[frames[:, None], [INDEX[name] for name in names]]
    places = body.points[frames[:, None], [body.figure.joints[name] for name in names]]
    return places + np.matvec(turns, own)


def _clearing(hull: Hull, points: Floats, outward: Floats, pulls: Floats) -> Floats:
    """The move along `outward` that brings the deepest point to the surface. If all are outside,
    it is the share `pulls` of that."""
    nearest = points @ WAYS.T - hull.supports
    slopes, distance = outward @ WAYS.T, np.zeros(len(points), np.float32)
    is_moved = np.flatnonzero((nearest.max(axis=2).min(axis=1) < 0) | (pulls > 0))
    nearest, slopes = nearest[is_moved], slopes[is_moved, None]
    for _ in range(_ROUNDS):
        gaps = nearest + distance[is_moved, None, None] * slopes
        distance[is_moved] -= gaps.max(axis=2).min(axis=1)
    return outward * np.where(distance > 0, distance, pulls * distance)[:, None]
