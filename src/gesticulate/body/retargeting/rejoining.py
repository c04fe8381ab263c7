"""The body in an animator's rig, told by the skin and not by names.

Constraints hold such a rig together in its own program. In a file, its bones hang from controls or
from nothing, among others that move no skin.
"""

from dataclasses import dataclass

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.retargeting.names import says
from gesticulate.body.skeleton import Skeleton

ADDED = -1
"""In place of the index of a joint that the rig does not have."""
_PALM = 0.25
"""The share of the way from the knuckles to the elbow at which a wrist is."""


@dataclass(frozen=True, eq=False)
class Skin:
    points: Floats
    """Vertices at rest, (vertices, 3)."""
    weights: Floats
    """(vertices, joints)."""

    @property
    def moved_by(self) -> set[int]:
        return set(np.flatnonzero(self.weights.max(axis=0, initial=0) > 0.05).tolist())


def pieces(skeleton: Skeleton, skin: Skin) -> dict[int, list[int]]:
    """The joints that move skin, with any between them, by the topmost of each connected piece."""
    weighted, found = skin.moved_by, dict[int, set[int]]()
    for joint in sorted(weighted):
        line = skeleton.lineage(joint)
        top = next(place for place, above in enumerate(line) if above in weighted)
        found.setdefault(line[top], set()).update(line[top:])
    return {top: sorted(joints) for top, joints in found.items()}


def rejoined(skeleton: Skeleton, skin: Skin) -> tuple[Skeleton, list[int]]:
    """One tree of the `pieces`, and each of its joints' index in `skeleton`, or `ADDED`.

    From the trunk outwards, each piece hangs from the bone that moves the skin around its top.
    """
    loose, rest = pieces(skeleton, skin), skeleton.rest
    trunk = _trunk(loose, skin)
    order = loose.pop(trunk)
    parents = dict(enumerate(skeleton.parents)) | {trunk: -1}
    depths = np.linalg.norm(rest[:, None] - rest[order], axis=-1).min(axis=1)
    for top in sorted(loose, key=depths.__getitem__):
        squares = np.square(skin.points - rest[top]).sum(axis=1)
        nearness = 1 / (squares / np.quantile(squares, 0.002).clip(1e-12) + 1) ** 2
        inner = [joint for joint in order if depths[joint] <= 0.98 * depths[top]]  # not its twin
        # Where two bones' skins meet, as a neck's and a skull's do, the nearer joint decides.
        gaps = np.linalg.norm(rest[inner] - rest[top], axis=1)
        claims = (nearness @ skin.weights)[inner] / np.maximum(gaps, 0.1 * gaps.mean()) ** 3
        parents[top] = inner[claims.argmax()]
        order += loose[top]
    places = {joint: place for place, joint in enumerate(order)} | {-1: -1}
    # A bone that is left is part of the body, even if it is named as a control.
    names = tuple(
        f"[{j}]" if says(skeleton.names[j], "control") else skeleton.names[j] for j in order
    )
    return _with_wrists(
        Skeleton(names, tuple(places[parents[j]] for j in order), rest[order]), order
    )


def _trunk(loose: dict[int, list[int]], skin: Skin) -> int:
    """The top of the piece whose skin reaches nearest to the middle of the body, and is largest."""
    low, high = skin.points.min(axis=0), skin.points.max(axis=0)
    size = np.linalg.norm(high - low)
    nearness = np.exp(-np.square((skin.points - (low + high) / 2) / (0.15 * size)).sum(axis=1))
    share = nearness @ skin.weights
    return max(loose, key=lambda top: share[loose[top]].sum() * len(loose[top]))


def _with_wrists(body: Skeleton, origin: list[int]) -> tuple[Skeleton, list[int]]:
    """Where fingers hang from both forearms, add the joints that the hands would have had."""
    forearms = [
        joint
        for joint, fingers in enumerate(body.children)
        if joint
        and len(fingers) >= 3
        and all(len(body.children[j]) <= 1 for finger in fingers for j in body.subtree(finger))
        and np.linalg.norm(body.offsets[fingers], axis=1).min()
        > 0.7 * np.linalg.norm(body.offsets[joint])
    ]
    if len(forearms) != 2:
        return body, origin
    rows: list[tuple[str, int, Floats, int]] = []
    holders = {-1: -1}  # the new place of the joint from which each one's children hang
    for joint, parent in enumerate(body.parents):
        rows.append((body.names[joint], holders[parent], body.rest[joint], origin[joint]))
        if joint in forearms:
            reach = (1 - _PALM) * body.offsets[body.children[joint]].mean(axis=0)
            rows.append((f"({joint})", len(rows) - 1, body.rest[joint] + reach, ADDED))
        holders[joint] = len(rows) - 1
    names, parents, rest, origins = zip(*rows, strict=True)
    return Skeleton(names, parents, np.array(rest)), list(origins)
