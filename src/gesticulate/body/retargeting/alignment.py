"""How each bone of a standing skeleton is turned from the same bone of SMPL-X at rest.

This is what lets a T-pose, an A-pose and a pose with the arms down stand for one another.
"""

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.retargeting.fingers import FINGERS
from gesticulate.body.retargeting.names import SIDES, says
from gesticulate.body.retargeting.stance import X, Y, Z, frame, unit
from gesticulate.body.rotations import directions_to_matrix, rotvec_to_matrix
from gesticulate.body.skeleton import Skeleton
from gesticulate.body.smplx import SMPLX

HINGES = {"left_shoulder": -Y, "right_shoulder": Y, "left_hip": X, "right_hip": X}
"""In the frame of a limb's upper bone, the axis that its elbow or knee bends about."""

_OURS = dict(zip(SMPLX.names, SMPLX.rest.astype(float), strict=True))
_NEXT = {
    "collar": "shoulder",
    "shoulder": "elbow",
    "elbow": "wrist",
    "hip": "knee",
    "knee": "ankle",
}
_CLEARLY_BENT = np.cos(np.radians(35))
_COLLAR_DROP = np.radians(6)
"""About half of what SMPL-X's collars drop by in BEAT2 when the arms hang. More is a shrug."""


def align(
    skeleton: Skeleton, points: Floats, joints: dict[str, int], axes: Floats, soles: Floats | None
) -> Floats:
    """A rotation (joints, 3, 3) for each joint of the skeleton, which stands at `points`.

    Limbs and fingers are matched by direction. The trunk is taken as upright and the soles as flat,
    whatever their bones' slopes. If they may not be, `soles` gives their upward normals, roughly.
    """
    theirs = {name: points[joint] for name, joint in joints.items()}
    names = {joint: name for name, joint in joints.items()}
    turns, stubs = np.tile(axes, (len(skeleton), 1, 1)), _stubs(skeleton)
    for joint in range(1, len(skeleton)):
        turn = turns[skeleton.parents[joint]]
        side, _, part = names.get(joint, "").partition("_")
        beyond = _beyond(skeleton, points, joint, stubs)
        if part == "collar":
            turn = _collar(turn, theirs, side)
        elif part in _NEXT:
            turn = _limb_bone(turn, theirs, side, part)
        elif part == "wrist":
            turn = _hand(turn, theirs, side, beyond)
        elif part == "ankle":
            turn = _foot(turn, theirs, side, axes, soles)
        elif part[:-1] in FINGERS:
            turn = _phalanx(turn, theirs, f"{side}_{part[:-1]}", int(part[-1]), beyond)
        turns[joint] = turn
    return turns


def _stubs(skeleton: Skeleton) -> set[int]:
    """The ends of all chains, if each has the same offset: some exporters make one up."""
    ends = [joint for joint, children in enumerate(skeleton.children) if not children]
    offsets = skeleton.offsets[ends]
    return set(ends) if np.ptp(offsets, axis=0).max() <= 0.01 * np.abs(offsets).max() else set()


def _beyond(skeleton: Skeleton, points: Floats, joint: int, stubs: set[int]) -> Floats:
    """Where a joint's bone points by its children alone; zero if it has none."""
    children = [child for child in skeleton.children[joint] if child not in stubs]
    ahead = [j for j in children if not says(skeleton.names[j], "thumb", "control")] or children
    if len(ahead) != 1 and not any(says(skeleton.names[j], "tip") for j in ahead):
        return np.zeros(3)
    return points[ahead].mean(0) - points[joint]


def _swung(turn: Floats, ours: Floats, theirs: Floats) -> Floats:
    """`turn`, changed as little as it takes to bring one bone onto the other."""
    if np.linalg.norm(theirs) < 1e-9:
        return turn
    return directions_to_matrix(turn @ ours, theirs) @ turn


def _bones(theirs: dict[str, Floats], start: str, end: str) -> tuple[Floats, Floats]:
    return _OURS[end] - _OURS[start], theirs[end] - theirs[start]


def _collar(turn: Floats, theirs: dict[str, Floats], side: str) -> Floats:
    """SMPL-X rests with its shoulders raised, so a level collar is one that it has let drop."""
    ours, its = _bones(theirs, f"{side}_collar", f"{side}_shoulder")
    drop = np.arcsin(unit(ours)[1]) - np.arcsin(np.clip(unit(its) @ turn[:, 1], -1, 1))
    return turn @ rotvec_to_matrix(-Z * np.sign(ours[0]) * np.clip(drop, 0, _COLLAR_DROP))


def _limb_bone(turn: Floats, theirs: dict[str, Floats], side: str, part: str) -> Floats:
    name, middle = f"{side}_{part}", f"{side}_{_NEXT[part]}"
    ours, its = _bones(theirs, name, middle)
    if name in HINGES:
        lower = theirs[f"{side}_{_NEXT[_NEXT[part]]}"] - theirs[middle]
        if unit(its) @ unit(lower) < _CLEARLY_BENT:
            return frame(its, np.cross(its, lower)) @ frame(ours, HINGES[name]).T
    return _swung(turn, ours, its)


def _hand(turn: Floats, theirs: dict[str, Floats], side: str, beyond: Floats) -> Floats:
    wrist = f"{side}_wrist"
    knuckles = [name for finger in FINGERS[1:] if (name := f"{side}_{finger}1") in theirs]
    if knuckles:
        ours, its = np.mean([_bones(theirs, wrist, knuckle) for knuckle in knuckles], axis=0)
    else:
        ours, its = _OURS[f"{side}_middle1"] - _OURS[wrist], beyond
    turn = _swung(turn, ours, its)
    thumb = [name for number in "123" if (name := f"{side}_thumb{number}") in theirs]
    if len(knuckles) > 1:
        our_edge, its_edge = _bones(theirs, knuckles[-1], knuckles[0])
    elif thumb:
        our_edge, its_edge = Z, theirs[thumb[-1]] - theirs[wrist]
    else:
        return turn
    if np.linalg.norm(np.cross(unit(turn @ ours), unit(its_edge))) < 0.1:
        return turn
    rolled = frame(turn @ ours, its_edge) @ frame(ours, our_edge).T
    # A thumb lies out of the palm's plane by an unknown angle: heed it only when it is far off.
    return rolled if len(knuckles) > 1 or rolled[:, 1] @ turn[:, 1] < 0.5 else turn


def _phalanx(
    turn: Floats, theirs: dict[str, Floats], finger: str, number: int, beyond: Floats
) -> Floats:
    ours = _OURS[f"{finger}{min(number + 1, 3)}"] - _OURS[f"{finger}{min(number, 2)}"]
    following = theirs.get(f"{finger}{number + 1}")
    its = beyond if following is None else following - theirs[f"{finger}{number}"]
    return _swung(turn, ours, its)


def _foot(
    turn: Floats, theirs: dict[str, Floats], side: str, axes: Floats, soles: Floats | None
) -> Floats:
    # Where the legs rest as far apart as CMU's do, the soles have tilted with them.
    shin = unit(theirs[f"{side}_knee"] - theirs[f"{side}_ankle"]) @ axes
    up = axes @ (shin * (1, 1, 0) if abs(shin[0]) > 0.28 else Y)
    up = up if soles is None else soles[SIDES.index(side)]
    if f"{side}_foot" in theirs:
        ours, its = _bones(theirs, f"{side}_ankle", f"{side}_foot")
        if soles is not None:
            return frame(its, up) @ frame(ours, Y).T
        if unit(its) @ turn[:, 2] > 0.2:
            return frame(up, its) @ frame(Y, ours).T
    return frame(up, turn[:, 2]) @ frame(Y, Z).T
