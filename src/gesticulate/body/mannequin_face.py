"""The mannequin's lips, teeth, eyes and brows: thin lenses that lie on its skull.

They are a function of ARKit's weights, so each morph target is the face at one weight less the face
at none. The jaw joint opens the mouth. Lengths are metres in the rest pose of `SMPLX`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.lofts import Surface, tube

MOUTH_Y = 1.552
_SIDED = (
    "eyeBlink", "eyeLookDown", "eyeLookIn", "eyeLookOut", "eyeLookUp", "eyeWide", "browDown",
    "browOuterUp", "mouthSmile", "mouthFrown", "mouthStretch", "mouthPress", "mouthLowerDown",
    "mouthUpperUp",
)  # fmt: skip
MORPHS = (
    *(name + side for name in _SIDED for side in ("Left", "Right")),
    *("browInnerUp", "mouthFunnel", "mouthPucker", "mouthRollLower", "mouthRollUpper"),
)

_SIDES = 6
_ALONG = -np.cos(np.linspace(0, np.pi, 11))
"""Where each ring of a lens is, from -1 to 1 along X."""
_ROUND = np.sqrt(1 - _ALONG**2)
_ALMOND = 1 - _ALONG**2


class Lens(NamedTuple):
    """Each array has a value for each of `_ALONG`."""

    color: str
    x: Floats
    bottom: Floats
    top: Floats
    lift: Floats | float
    """How far its middle is in front of the skull."""
    depth: float = 0.0003
    jaw: tuple[float, float] = (0, 0)
    """How much of the jaw's movement its bottom and its top take, in the middle."""

    @property
    def jaw_shares(self) -> Floats:
        """For each of the surface's vertices."""
        return _between(*np.outer(self.jaw, _ROUND)).ravel()[_SIDES - 1 : 1 - _SIDES]


type Skull = Callable[[Floats, Floats], Floats]
"""The Z of its front, from X and Y."""


def surface_of(lens: Lens, skull: Skull) -> Surface:
    return tube(_rings([lens], skull)[0])


def morph_targets(skull: Skull) -> Floats:
    """How far each of `MORPHS` moves the vertices of all the lenses' surfaces."""
    faces = [lens for weights in ({}, *({name: 1} for name in MORPHS)) for lens in lenses(weights)]
    rings = _rings(faces, skull)
    rings[:, [0, -1]] = rings[:, [0, -1]].mean(axis=2, keepdims=True)  # as in a `tube`
    vertices = rings.reshape(len(faces), -1, 3)[:, _SIDES - 1 : 1 - _SIDES]
    vertices = vertices.reshape(1 + len(MORPHS), -1, 3)
    return vertices[1:] - vertices[0]


def _rings(every: Sequence[Lens], skull: Skull) -> Floats:
    """(lenses, rings, sides, 3)."""
    x, bottom, top = np.array([(lens.x, lens.bottom, lens.top) for lens in every]).swapaxes(0, 1)
    lift = np.array([lens.lift + 0 * _ALONG for lens in every])[..., None]
    x, y = np.repeat(x[..., None], _SIDES, axis=2), _between(bottom, top)
    bulge = np.outer(_ROUND, np.sin(np.arange(_SIDES) * 2 * np.pi / _SIDES))
    bulges = np.multiply.outer([lens.depth for lens in every], bulge)
    return np.stack([x, y, skull(x, y) + lift + bulges], axis=-1)


def _between(bottom: Floats, top: Floats) -> Floats:
    height = (1 + np.cos(np.arange(_SIDES) * 2 * np.pi / _SIDES)) / 2
    return bottom[..., None] + (top - bottom)[..., None] * height


def lenses(weights: Mapping[str, float]) -> list[Lens]:
    """The face at these weights of `MORPHS`. Those that are left out are 0."""
    every = defaultdict(float, weights)
    return [*_mouth(every), *_eye(every, "Left"), *_eye(every, "Right")]


def _mouth(weights: Mapping[str, float]) -> Iterator[Lens]:
    def across(name: str) -> Floats:
        return (
            weights[f"{name}Left"] * (1 + _ALONG) / 2 + weights[f"{name}Right"] * (1 - _ALONG) / 2
        )

    pucker, funnel, smile = weights["mouthPucker"], weights["mouthFunnel"], across("mouthSmile")
    width = 0.024 - 0.011 * pucker - 0.007 * funnel + 0.005 * smile + 0.006 * across("mouthStretch")
    x = width * _ALONG
    line = MOUTH_Y + _ALONG**2 * (
        0.003 * (1 - pucker) + 0.008 * smile - 0.008 * across("mouthFrown")
    )
    parted = 0.0002 + 0.003 * funnel + 0.0005 * pucker
    upper = line + _ROUND * (parted + 0.005 * across("mouthUpperUp"))
    lower = line - _ROUND * (parted + 0.006 * across("mouthLowerDown"))
    lower += _ROUND * 0.0015 * weights["mouthRollLower"]
    full = _ROUND * (1 + 0.4 * pucker + 0.2 * funnel - 0.4 * across("mouthPress"))
    upper_lip = 0.0045 * (full - 0.55 * _ROUND * weights["mouthRollUpper"])
    lower_lip = 0.0055 * (full - 0.55 * _ROUND * weights["mouthRollLower"])
    lift = 0.0016 + 0.003 * (pucker + funnel) * _ALMOND

    yield Lens("ink", x, lower - 0.001 * _ROUND, upper + 0.001 * _ROUND, 0.001, jaw=(0.8, 0))
    edge = MOUTH_Y - 0.002 * _ROUND**0.5
    yield Lens("ivory", 0.62 * x, edge, np.interp(0.62 * _ALONG, _ALONG, upper) + 0.001, 0.0014)
    yield Lens("rose", x, upper, upper + upper_lip, lift + 0.0006, 0.0016)
    yield Lens("rose", x, lower - lower_lip, lower, lift + 0.0006, 0.002, jaw=(0.8, 0.8))


def _eye(weights: Mapping[str, float], side: str) -> Iterator[Lens]:
    def own(name: str) -> float:
        return weights[name + side]

    out = 1 if side == "Left" else -1
    x, y = 0.031 * out + 0.0135 * _ALONG, 1.614
    right, up = out * (own("eyeLookOut") - own("eyeLookIn")), own("eyeLookUp") - own("eyeLookDown")
    bottom, top = y - 0.0065 * _ROUND, y + 0.0085 * _ROUND
    yield Lens("ivory", x, bottom, top, 0.0006)
    middle = y + 0.0003 + 0.003 * up
    iris = 0.031 * out + 0.011 * right + 0.0054 * _ALONG
    yield Lens("ink", iris, middle - 0.0054 * _ROUND, middle + 0.0054 * _ROUND, 0.0012)

    lid = 0.0072 + 0.002 * (own("eyeWide") + up)
    edge = y + _ROUND * (lid - 0.0132 * own("eyeBlink"))
    yield Lens("maple", x, edge, top + 0.003 * _ROUND, 0.0019)
    yield Lens("ink", x, edge - 0.001 * _ROUND, edge + 0.0006 * _ROUND, 0.0024)

    outer = (1 + out * _ALONG) / 2
    raised = 0.009 * (weights["browInnerUp"] * (1 - outer) + own("browOuterUp") * outer)
    brow = 1.634 + 0.005 * _ALMOND + raised - own("browDown") * (0.008 - 0.006 * outer)
    x = 0.033 * out + 0.016 * _ALONG
    yield Lens("walnut", x, brow - 0.0022 * _ROUND, brow + 0.0022 * _ROUND, 0.001, 0.001)
