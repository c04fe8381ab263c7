"""Which joint is which.

Names are trusted for what they say without doubt: hands, feet, head and fingers. What lies between
is told by proportion, since "LeftShoulder" is the collar in one rig and the upper arm in another.
Where the names say nothing, limbs are found as pairs of long chains that match.
"""

from collections.abc import Mapping
from itertools import combinations, pairwise
from math import log

from gesticulate.body.retargeting.fingers import find_fingers
from gesticulate.body.retargeting.names import SIDES, is_filler, same_name, says, side_of
from gesticulate.body.retargeting.tree import Tree
from gesticulate.body.skeleton import Skeleton
from gesticulate.body.smplx import SMPLX
from gesticulate.errors import GesticulateError

ARM: tuple[str, ...] = ("shoulder", "elbow", "wrist")
LEG: tuple[str, ...] = ("hip", "knee", "ankle")
SPINE = ("spine1", "spine2", "spine3")
REQUIRED = ("pelvis", *(f"{side}_{part}" for part in LEG + ARM for side in SIDES))

_USUAL_SHARE = {ARM: 0.62, LEG: 0.75}
"""A limb's two long bones, as a share of the way from the spine to its farthest tip."""
_LONGEST_CHAIN = 14

Limb = tuple[tuple[str, ...], str]
"""`ARM` or `LEG`, and a side."""


def find_joints(skeleton: Skeleton, overrides: Mapping[str, str]) -> dict[str, int]:
    """SMPL-X's names to indices. Left and right may be swapped where no name tells them."""
    chosen = {ours: _index(skeleton, its) for ours, its in overrides.items() if its}
    tree = Tree(skeleton)
    found = _limbs(tree, chosen) | chosen
    if missing := [name for name in REQUIRED[1:] if name not in found]:
        raise GesticulateError(
            f"the skeleton is not a humanoid: found no {', '.join(missing)} "
            "(a joint map can name them)"
        )
    found = _trunk(tree, found) | found
    for side in SIDES:
        found = _toe(tree, side, found) | find_fingers(tree, side, found[f"{side}_wrist"]) | found
    joints = _consistent(tree, found, chosen, unwanted=overrides.keys() - chosen.keys())
    # The top of a short spine carries the arms and neck, as SMPL-X's third joint does.
    if spine := [name for name in SPINE if name in joints]:
        joints["spine3"] = joints.pop(spine[-1])
    return joints


def _index(skeleton: Skeleton, name: str) -> int:
    if name in skeleton.names:
        return skeleton.names.index(name)
    alike = [j for j, its in enumerate(skeleton.names) if same_name(its, name)]
    if len(alike) != 1:
        raise GesticulateError(f"the joint map names {name!r}, which is not in the skeleton")
    return alike[0]


def _limbs(tree: Tree, chosen: dict[str, int]) -> dict[str, int]:
    named: dict[Limb, int | None] = {
        (limb, side): chosen.get(f"{side}_{limb[2]}", _named_end(tree, side, limb[2]))
        for limb in (LEG, ARM)
        for side in SIDES
    }
    ends = {key: end for key, end in named.items() if end is not None}
    ends = ends if len(ends) == len(named) else _paired_ends(tree, ends)
    forks = {
        limb: tree.fork(*(ends[limb, side] for side in SIDES))
        for limb in (LEG, ARM)
        if all((limb, side) in ends for side in SIDES)
    }
    hips = tree.fork(*ends.values()) if ends else 0
    found: dict[str, int] = {}
    for (limb, side), end in ends.items():
        fork = forks.get(limb, hips)
        chain = tree.path(fork, end)[:_LONGEST_CHAIN]
        fixed = [chosen.get(f"{side}_{part}") for part in limb[:2]] + [named[limb, side]]
        usual = _USUAL_SHARE[limb] * tree.length(fork, tree.farthest[end])
        bends = _bends(tree, chain, limb, fixed, usual)
        found |= {f"{side}_{part}": joint for part, joint in zip(limb, bends, strict=False)}
    return found


def _named_end(tree: Tree, side: str, kind: str) -> int | None:
    """The wrist or the ankle, by name."""
    candidates = [
        joint
        for joint in tree.named(tree.below(0), kind, but=("finger", "foot", "tip", "twist"))
        if side_of(tree.names[joint]) == side and len(tree.skeleton.lineage(joint)) > 3
    ]
    if not candidates:
        return None
    end = max(candidates, key=tree.size.__getitem__)
    # Acclaim's "wrist" is a twist joint in the forearm, above the "hand" that has the fingers.
    only, *others = tree.children[end] or [end]
    has_fingers = kind == "wrist" and len(tree.children[only]) > 1
    return only if not others and only in candidates and has_fingers else end


def _paired_ends(tree: Tree, named: dict[Limb, int]) -> dict[Limb, int]:
    """Add the far ends of the two longest pairs of matching chains: the legs and the arms."""
    pairs = []
    for fork, children in enumerate(tree.children):
        reach = {child: tree.length(fork, tree.farthest[child]) for child in children}
        chains = sorted((c for c in children if tree.size[c] >= 3), key=lambda c: -reach[c])
        for long, short in pairwise(chains[:8]):
            sizes = sorted([tree.size[long], tree.size[short]])
            if reach[short] > 0.9 * reach[long] and sizes[0] > 0.6 * sizes[1]:
                pairs.append((reach[short], fork, sorted([long, short])))
    longest = sorted(pairs, reverse=True)[:2]
    if len(longest) < 2 or longest[1][0] < 0.3 * longest[0][0]:
        return named
    longest.sort(key=lambda pair: tree.distance[pair[1]])
    ends = {}
    for limb, (_, _, tops) in zip((LEG, ARM), longest, strict=True):
        known = [named.get((limb, side), 0) for side in SIDES]
        backwards = side_of(tree.names[tops[0]]) == "right" or any(
            top in tree.skeleton.lineage(end) for top, end in zip(tops[::-1], known, strict=True)
        )
        for side, top in zip(SIDES[::-1] if backwards else SIDES, tops, strict=True):
            ends[limb, side] = tree.farthest[top]
    return ends | named


def _bends(
    tree: Tree, chain: list[int], limb: tuple[str, ...], fixed: list[int | None], usual: float
) -> tuple[int, ...]:
    """The three joints of the chain that are most like a limb's base, middle and end."""
    real = [joint for joint in chain if not is_filler(tree.names[joint])]
    # Of joints in one place, the last turns the bone that follows.
    real = [j for j, after in pairwise(real) if tree.length(j, after) > 0.01 * usual] + real[-1:]
    hints = [tree.named(real, part)[:1] for part in limb[:2]]
    hints.append([joint for joint in real if limb == ARM and len(tree.children[joint]) > 2][-1:])

    def cost(joints: tuple[int, ...]) -> float:
        upper, lower = tree.length(*joints[:2]), tree.length(*joints[1:])
        total = log(upper / lower / 1.05) ** 2
        total += log((upper + lower) / usual) ** 2 * 2
        total += 0.12 * sum(joints[0] < joint < joints[2] and joint != joints[1] for joint in real)
        return total - sum(joint in hint for joint, hint in zip(joints, hints, strict=True))

    options = [
        joints
        for joints in combinations(sorted({*real, *(j for j in fixed if j in chain)}), 3)
        if all(wanted in (None, joint) for joint, wanted in zip(joints, fixed, strict=True))
        and 0 < tree.length(*joints[:2]) / 4 < tree.length(*joints[1:])
        and tree.length(*joints[1:]) < 4 * tree.length(*joints[:2])
    ]
    return min(options, key=cost, default=())


def _trunk(tree: Tree, limbs: dict[str, int]) -> dict[str, int]:
    shoulders = [limbs[f"{side}_shoulder"] for side in SIDES]
    chest = fork = tree.fork(*shoulders)
    seat = tree.fork(chest, limbs["left_hip"], limbs["right_hip"])
    # A Biped's legs hang from its first spine joint, and its collars from its neck.
    above = tree.named(tree.skeleton.lineage(seat)[-2:], "pelvis")
    found = {"pelvis": above[-1] if above else seat}
    if says(tree.names[fork], "neck") and fork != seat:
        chest = tree.parents[fork]
    spine = tree.path(seat, chest)
    if spine:
        places = {"spine3": len(spine) - 1, "spine1": 0, "spine2": len(spine) // 2}
        found |= {name: spine[place] for name, place in list(places.items())[: len(spine)]}
    for side, shoulder in zip(SIDES, shoulders, strict=True):
        collars = [j for j in tree.path(fork, shoulder)[:-1] if not is_filler(tree.names[j])]
        found |= _first(f"{side}_collar", collars)

    limb_lines = {j for name in REQUIRED[1:] for j in tree.skeleton.lineage(limbs[name])}
    head = limbs.get("head", _head(tree, fork, chest, limb_lines))
    if head is not None:
        found |= {"head": head} | _first("neck", tree.path(chest, head)[:-1])
        jaws = tree.named(tree.below(head), "jaw", but=("tip",))
        found |= _first("jaw", [joint for joint in jaws if not is_filler(tree.names[joint])])
        eyes = tree.named(tree.below(head), "eye", but=("tip",))
        for side in SIDES:
            found |= _first(
                f"{side}_eye_smplhf", [j for j in eyes if side_of(tree.names[j]) == side]
            )
    return found


def _head(tree: Tree, fork: int, chest: int, limb_lines: set[int]) -> int | None:
    if named := tree.named(tree.below(tree.parents[chest] if chest else 0), "head", but=("tip",)):
        return named[0]
    necks = [child for child in tree.children[fork] if child not in limb_lines]
    if not necks:
        return None
    head = max(necks, key=tree.size.__getitem__)
    while len(tree.children[head]) == 1 and not says(tree.names[tree.children[head][0]], "tip"):
        head = tree.children[head][0]
    return head


def _toe(tree: Tree, side: str, found: dict[str, int]) -> dict[str, int]:
    ankle = found[f"{side}_ankle"]
    chain = tree.path(ankle, tree.farthest[ankle])
    halfway = tree.length(ankle, tree.farthest[ankle]) * 0.4
    toes = tree.named(chain, "foot") or [j for j in chain if tree.length(ankle, j) > halfway]
    return _first(f"{side}_foot", toes)


def _first(name: str, candidates: list[int]) -> dict[str, int]:
    return {name: candidates[0]} if candidates else {}


def _consistent(
    tree: Tree, found: dict[str, int], chosen: dict[str, int], unwanted: set[str]
) -> dict[str, int]:
    """Drop guesses that clash with the user's choices or with the order of a body's joints."""
    joints: dict[str, int] = {}
    for index, name in enumerate(SMPLX.names):
        if name not in found or (name in unwanted and name not in REQUIRED):
            continue
        joint = found[name]
        ancestors = [SMPLX.names[j] for j in SMPLX.lineage(index)[:-1] if SMPLX.names[j] in joints]
        in_order = not ancestors or bool(tree.path(joints[ancestors[-1]], joint))
        free = joint not in joints.values() and (name in chosen or joint not in chosen.values())
        if in_order and free:
            joints[name] = joint
        elif name in REQUIRED or (name in chosen and "eye" not in name):  # eyes may hang anywhere
            problem = "is another joint already" if in_order else f"is not below {ancestors[-1]}"
            raise GesticulateError(f"{tree.skeleton.names[joint]!r} cannot be {name}: it {problem}")
    return joints
