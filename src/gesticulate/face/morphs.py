"""The table that says which of a character's morph targets make which part of a `Face`.

`bind` looks a character's names up in it. The result is linear, so it travels as plain data to the
JavaScript client and the Blender add-on, which match no names themselves.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.body.smplx import FACE
from gesticulate.errors import unknown
from gesticulate.face.track import (
    BLENDSHAPES,
    CHANNELS,
    GAZE_RADIANS,
    JAW_RADIANS,
    JOINT_GAINS,
    VISEMES,
    Face,
    gains,
)

MOUTH = frozenset(c for c in CHANNELS if c.startswith(("viseme", "jaw", "mouth", "tongue")))
EYES = frozenset(c for c in CHANNELS if c.startswith("eye"))
PARTS = {"face": frozenset(CHANNELS), "lips": MOUTH, "jaw": MOUTH, "eyes": EYES}
PARTS["brows"] = PARTS["face"] - MOUTH - EYES
"""The channels that each name in `exclude` leaves to the user's own system."""
_ROWS = {"jaw": ("lips",), "eyes": ("blinks", "gaze")}
"""What the summary calls the parts that can be excluded."""

JOINTS = ("jaw", "left_eye_smplhf", "right_eye_smplhf")
EXPRESSIONS = -1
"""In place of a mesh's index: the target is one of a VRM's expressions."""

type Shapes = Mapping[str, Floats]
"""A shape's spellings, with spaces between them, and what each channel adds to its weight.

Case and separators do not count, and L and R stand for Left and Right. A spelling of several words
also matches the end of a name, as "jawOpen" does "AK_25_JawOpen".
"""


@dataclass(frozen=True, eq=False)
class ShapeSet:
    """One way in which characters make a part of the face."""

    label: str
    needed: Shapes
    optional: Shapes = field(default_factory=dict)
    bones: bool = False
    """The part's bones turn too, since these shapes leave the teeth or the eyeballs behind."""


def _visemes(**weights: float) -> Floats:
    return gains(**{f"viseme_{name}": weight for name, weight in weights.items()})


def _arkit(*prefixes: str) -> dict[str, Floats]:
    names = [name for name in BLENDSHAPES if name.startswith(prefixes)]
    return {f"{name} {_ALSO.get(name, '')}": gains(**{name: 1}) for name in names}


def _oculus(*names: str) -> dict[str, Floats]:
    """As Ready Player Me and Avaturn, Rocketbox and VRChat spell them."""
    vrchat = {"I": "ih", "O": "oh", "U": "ou"}
    spelt = {name: vrchat.get(name, name) for name in names}
    return {f"viseme_{n} VI_{n} v_{n} v_{v}": _visemes(**{n: 1}) for n, v in spelt.items()}


def _sided(spellings: str, channel: str) -> dict[str, Floats]:
    """A shape for each side, with {} for its L or R."""
    return {spellings.replace("{}", s[0]): gains(**{channel + s: 1}) for s in ("Left", "Right")}


_ALSO = {
    "browDownLeft": "Brow_Drop_L LbrowDown_h",
    "browDownRight": "Brow_Drop_R RbrowDown_h",
    "browOuterUpLeft": "Brow_Raise_Outer_L LLbrowUp_h",
    "browOuterUpRight": "Brow_Raise_Outer_R RRbrowUp_h",
    "cheekSquintLeft": "Cheek_Raise_L",
    "cheekSquintRight": "Cheek_Raise_R",
}
_GAP = gains(jawOpen=1, mouthClose=-1)
_LIPS = _arkit(*MOUTH - {"jawOpen", "mouthClose"})
_OPEN = "aa viseme_aa Fcl_MTH_A あ A ah"

VOWELS = {
    _OPEN: _visemes(aa=1, kk=0.25, DD=0.1, nn=0.1, TH=0.15),
    "ou viseme_U Fcl_MTH_U う U uu": _visemes(U=1, RR=0.5, CH=0.35),
    "ih viseme_I Fcl_MTH_I い I": _visemes(I=1, SS=0.6, CH=0.4, DD=0.4, nn=0.3, kk=0.3, FF=0.2),
    "ee viseme_E Fcl_MTH_E え E": _visemes(E=1, TH=0.25),
    "oh viseme_O Fcl_MTH_O お O": _visemes(O=1, RR=0.15),
}
"""VRM's five, each under its VRM 1.0 name first. A consonant is a little of the nearest."""

_MOUTHS = (
    ShapeSet("visemes", _oculus("PP", "FF", "aa", "O"), _oculus(*VISEMES[1:])),
    ShapeSet(
        "Character Creator's visemes",
        {"B_M_P": _visemes(PP=1), "F_V": _visemes(FF=1), "Ah": _visemes(aa=1)},
        {
            "TH": _visemes(TH=1),
            "T_L_D_N": _visemes(DD=1, nn=1),
            "K_G_H_NG": _visemes(kk=1),
            "Ch_J": _visemes(CH=1),
            "S_Z": _visemes(SS=1),
            "R": _visemes(RR=1),
            "AE": _visemes(E=1),
            "IH": _visemes(I=1),
            "Oh": _visemes(O=1),
            "W_OO": _visemes(U=1),
        },
        bones=True,
    ),
    ShapeSet(
        "Character Creator's visemes",
        {"V_Explosive": _visemes(PP=1), "V_Dental_Lip": _visemes(FF=1)},
        {
            "V_Open": _visemes(aa=0.8, E=0.4, O=0.4, kk=0.3),
            "V_Tight_O": _visemes(U=1, O=0.7),
            "V_Tight": _visemes(RR=0.6),
            "V_Wide": _visemes(I=0.7, E=0.5, SS=0.4),
            "V_Affricate": _visemes(CH=1, SS=0.3),
            "V_Lip_Open": _visemes(TH=0.6, DD=0.5, nn=0.4, kk=0.4, SS=0.5, I=0.4),
        },
        bones=True,
    ),
    ShapeSet(
        "Character Generator's visemes",
        {"AE_AA_h": _visemes(aa=1), "FV_h": _visemes(FF=1)},
        {
            "MPB_Up_h MPB_h": _visemes(PP=1),
            "MPB_Down_h": _visemes(PP=1),
            "TD_I_h": _visemes(I=1, DD=0.8, nn=0.7, TH=0.8),
            "KG_h": _visemes(kk=1),
            "SH_CH_h": _visemes(CH=1),
            "S_h": _visemes(SS=1),
            "Ax_E_h": _visemes(E=1),
            "UH_OO_h": _visemes(O=1, RR=0.5),
            "UW_U_h": _visemes(U=1),
        },
    ),
    ShapeSet("ARKit's shapes", _arkit("jawOpen", "mouthClose", "mouthPucker"), _LIPS),
    ShapeSet("vowels", dict(list(VOWELS.items())[:2]), VOWELS),
    ShapeSet("an open mouth", {_OPEN: 1.5 * _GAP}),
    ShapeSet("an open mouth", {"jawOpen": _GAP}, _LIPS),
    ShapeSet("an open mouth", {"mouthOpen mouthOpen_h": 1.5 * _GAP}, _LIPS),
    ShapeSet("ARKit's shapes", {}, _LIPS, bones=True),
)
BLINK = gains(eyeBlinkLeft=0.5, eyeBlinkRight=0.5)
_BLINKS = (
    ShapeSet("", {"blink": BLINK}),
    ShapeSet("", _sided("eyeBlink_{} blink_{} EYE_Close_{} {}eyeClose_h", "eyeBlink")),
    ShapeSet("", {"eyesClosed eye_blink eyes_blink EYE_Close まばたき": BLINK}),
    ShapeSet("", {}, _sided("eyeBlink_{}", "eyeBlink")),
)
LOOKS = {
    "lookLeft": gains(eyeLookOutLeft=0.5, eyeLookInRight=0.5),
    "lookRight": gains(eyeLookInLeft=0.5, eyeLookOutRight=0.5),
    "lookUp": gains(eyeLookUpLeft=0.5, eyeLookUpRight=0.5),
    "lookDown": gains(eyeLookDownLeft=0.5, eyeLookDownRight=0.5),
}
"""VRM's expressions for gaze."""
_GAZES = (
    ShapeSet("", _arkit("eyeLookIn", "eyeLookOut"), _arkit("eyeLook")),
    ShapeSet(
        "",
        {"Eye_L_Look_L": gains(eyeLookOutLeft=1), "Eye_L_Look_R": gains(eyeLookInLeft=1)},
        {"Eye_R_Look_L": gains(eyeLookInRight=1), "Eye_R_Look_R": gains(eyeLookOutRight=1)}
        | _sided("Eye_{}_Look_Up", "eyeLookUp")
        | _sided("Eye_{}_Look_Down", "eyeLookDown"),
        bones=True,
    ),
    ShapeSet("", LOOKS),
    ShapeSet("", {}, _arkit("eyeLook"), bones=True),
)
_INNER_BROW = gains(browInnerUp=1)
_BROWS = (
    ShapeSet(
        "",
        {},
        _arkit("brow", "cheek", "nose", "eyeSquint", "eyeWide")
        | {f"browInnerUp_{s} Brow_Raise_Inner_{s} {s}browUp_h": _INNER_BROW for s in "LR"},
    ),
    ShapeSet(
        "",
        {
            "BRW_Surprised browsUp": gains(
                browInnerUp=0.5, browOuterUpLeft=0.25, browOuterUpRight=0.25
            )
        },
        {"BRW_Angry browsDown": gains(browDownLeft=0.5, browDownRight=0.5)},
    ),
)
TABLE = {"lips": _MOUTHS, "blinks": _BLINKS, "gaze": _GAZES, "brows": _BROWS}
"""For each part of the face, the ways to make it, best first. A character uses one of each."""
_BONES = {"lips": ("a jaw bone", [0]), "gaze": ("eye bones", [1, 2])}


class LookAt(NamedTuple):
    """A VRM's own limits on its gaze: radians of its eye bones, or weight, to a radian of gaze."""

    by_bones: bool
    inward: float
    outward: float
    up: float
    down: float

    @property
    def scales(self) -> Floats:
        """A factor for each channel, (67,)."""
        ways = {"In": self.inward, "Out": self.outward, "Up": self.up, "Down": self.down}
        if not self.by_bones:  # one expression turns both eyes, by the outward limit
            ways = {way: GAZE_RADIANS * k for way, k in (ways | {"In": self.outward}).items()}
        named = {f"eyeLook{way}{s}": k - 1 for way, k in ways.items() for s in ("Left", "Right")}
        return 1 + gains(**named)


@dataclass(frozen=True, eq=False)
class FaceMap:
    """How one character shows a `Face`."""

    targets: list[tuple[int, str]]
    """Each shape that moves: its mesh's index, or `EXPRESSIONS`, and its name."""
    gains: Floats
    """What each channel adds to each target's weight, (67, targets)."""
    joints: list[str]
    """Those of `JOINTS` to key. A shape that opens the mouth has the jaw's swing in it already."""
    joint_gains: Floats
    """As `JOINT_GAINS`, for this character."""
    found: dict[str, str]
    """The parts of `TABLE` that it has, each with a few words on how, or none."""

    def weights(self, face: Face) -> Floats:
        """The targets' weights from 0 to 1, (frames, targets)."""
        return (face.channels @ self.gains).clip(0, 1)

    def channels(self, weights: Floats) -> Floats:
        """The inverse of `weights`, (frames, 67): each target stands for its strongest channels."""
        channels = np.zeros((len(weights), len(CHANNELS)), np.float32)
        for weight, column in zip(weights.T, self.gains.T, strict=True):
            own = column == column.max()
            channels[:, own] = np.maximum(channels[:, own], weight[:, None] / column[own].sum())
        return channels

    def joint_rotations(self, face: Face) -> Floats:
        """Rotation vectors for `JOINTS` on SMPL-X, (frames, 3, 3), to retarget with the body."""
        rotations = np.tensordot(face.channels, self.joint_gains, 1)
        rotations[:, 0] = rotations[:, 0].clip(0)
        return rotations

    def posed(self, animation: Animation, face: Face) -> Animation:
        """An animation on SMPL-X, with its jaw and eyes turned by `joint_rotations`."""
        rotations = animation.rotations.copy()
        rotations[:, FACE] = self.joint_rotations(face)
        return replace(animation, rotations=rotations)

    def as_data(self) -> list[dict[str, Any]]:
        """The targets for JSON: `mesh`, `name`, and `gains` by the names in `CHANNELS`."""
        columns = self.gains.T.astype(float).round(4).tolist()
        sums = [{c: gain for c, gain in zip(CHANNELS, col, strict=True) if gain} for col in columns]
        pairs = zip(self.targets, sums, strict=True)
        return [{"mesh": mesh, "name": name, "gains": its} for (mesh, name), its in pairs]

    def summary(self, exclude: Collection[str] = ()) -> str:
        """Which parts were found, as in "lips (visemes), blinks; no gaze or brows"."""
        had = ", ".join(f"{part} ({how})" if how else part for part, how in self.found.items())
        left_alone = {row for part in exclude for row in _ROWS.get(part, (part,))}
        lacking = " or ".join(p for p in TABLE if p not in self.found and p not in left_alone)
        return f"{had}; no {lacking}" if had and lacking else had or "none"


def bind(
    meshes: Sequence[Sequence[str]],
    *,
    expressions: Sequence[str] = (),
    joints: Collection[str] = (),
    look_at: LookAt | None = None,
    chosen: Mapping[str, str] = {},
    exclude: Collection[str] = (),
) -> FaceMap:
    """Find the face of a character.

    meshes       the names of each mesh's morph targets
    expressions  the names of a VRM's expressions that move anything, as in VRM 1.0
    joints       SMPL-X's names for the joints that it has
    look_at      a VRM's limits on its gaze
    chosen       the user's map; entries whose keys are in `CHANNELS` name a morph, or "" for none
    exclude      parts to leave alone; names that are not in `PARTS` are ignored
    """
    names = _Names({EXPRESSIONS: expressions, **dict(enumerate(meshes))}, chosen)
    left_out = {channel for part in exclude for channel in PARTS.get(part, ())}
    kept = 1 - gains(**dict.fromkeys(left_out, 1))
    joint_gains = JOINT_GAINS * kept[:, None, None]
    joint_gains[:, 0, 0] = JAW_RADIANS * _GAP * kept  # so that a jaw bone alone can shut the lips
    if look_at and look_at.by_bones:
        joint_gains *= look_at.scales[:, None, None]

    columns: dict[tuple[int, str], Floats] = {}
    keyed: list[str] = []
    found = {}
    for part, ways in TABLE.items():
        by_bones = part == "gaze" and look_at is not None and look_at.by_bones
        way, shapes = names.best(() if by_bones else ways)
        if way and way.needed is LOOKS and look_at:
            shapes = {target: column * look_at.scales for target, column in shapes.items()}
        shapes = {target: kept * c for target, c in shapes.items() if (kept * c).any()}
        columns = shapes | columns
        hows = [way.label] if way and shapes else []
        if part in _BONES and (way is None or way.bones):
            label, own = _BONES[part]
            bones = [JOINTS[j] for j in own if JOINTS[j] in joints and joint_gains[:, j].any()]
            keyed += bones
            hows += [label] * bool(bones)
        if hows:
            found[part] = " and ".join(filter(None, hows))
    table = np.array(list(columns.values()), np.float32).reshape(-1, len(CHANNELS)).T
    return FaceMap(list(columns), table, keyed, joint_gains, found)


class _Names:
    """A character's names, to look spellings up in."""

    def __init__(self, meshes: Mapping[int, Sequence[str]], chosen: Mapping[str, str]) -> None:
        every = {name.strip().casefold(): name for names in meshes.values() for name in names}
        self._chosen = {}
        for channel, name in chosen.items():
            if channel in CHANNELS:
                if name and name.strip().casefold() not in every:
                    raise unknown("morph target in the map,", name[:60], every.values())
                self._chosen[_key(channel)] = name.strip().casefold()

        self._meshes: dict[int, dict[str, str]] = {}
        for mesh, names in meshes.items():
            index = self._meshes[mesh] = {}
            # Longer names are a shape's variants and corrections, so the shortest is written last.
            for name in sorted(names, key=len)[::-1]:
                if name.strip().casefold() not in self._chosen.values():
                    index |= dict.fromkeys(_endings(name), name)
            own = {name.strip().casefold(): name for name in names}
            for key, name in self._chosen.items():
                index.pop(key, None)
                index |= {key: own[name]} if name in own else {}

    def best(
        self, ways: Sequence[ShapeSet]
    ) -> tuple[ShapeSet | None, dict[tuple[int, str], Floats]]:
        """The first way that fits, of those that use the most of the user's choices."""
        real = [mesh for mesh in self._meshes if mesh != EXPRESSIONS]
        fitting = [(way, self._fit(way, among)) for way in ways for among in ([EXPRESSIONS], real)]

        def choices_used(pair: tuple[ShapeSet, dict[tuple[int, str], Floats]]) -> int:
            return sum(name.strip().casefold() in self._chosen.values() for _, name in pair[1])

        return max((pair for pair in fitting if pair[1]), key=choices_used, default=(None, {}))

    def _fit(self, way: ShapeSet, meshes: list[int]) -> dict[tuple[int, str], Floats]:
        """The targets for this way; none if a needed shape is in none of these meshes."""
        if not all(self._find(spellings, meshes) for spellings in way.needed):
            return {}
        shapes = {**way.optional, **way.needed}
        fit = {target: shapes[each] for each in shapes for target in self._find(each, meshes)}
        if fit and any(column[: len(VISEMES)].any() for column in shapes.values()):
            # The user may name a viseme that this way lacks.
            for channel in CHANNELS[: len(VISEMES)]:
                if self._chosen.get(_key(channel)):
                    fit = dict.fromkeys(self._find(channel, meshes), gains(**{channel: 1})) | fit
        if way in _MOUTHS and not way.bones:
            # Teeth and beards often have only a jaw.
            others = [mesh for mesh in meshes if all(mesh != used for used, _ in fit)]
            fit |= dict.fromkeys(self._find("jawOpen mouthOpen", others), gains(jawOpen=1))
        return fit

    def _find(self, spellings: str, meshes: list[int]) -> list[tuple[int, str]]:
        """Each mesh's name for a shape, if it has one."""
        keys = [_key(spelling) for spelling in spellings.split()]
        keys = [key for key in keys if key in self._chosen] or keys
        indices = {mesh: self._meshes[mesh] for mesh in meshes}
        hits = {mesh: [index[k] for k in keys if k in index] for mesh, index in indices.items()}
        return [(mesh, names[0]) for mesh, names in hits.items() if names]


_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]")
_SIDES = {"l": "left", "r": "right"}


def _words(name: str) -> list[str]:
    return [_SIDES.get(word.lower(), word.lower()) for word in _WORD.findall(name)]


@lru_cache(maxsize=1024)
def _key(spelling: str) -> str:
    return "".join(_words(spelling))


def _endings(name: str) -> list[str]:
    """The keys that match a name: itself, its last two or more words, and what follows a prefix."""
    words = _words(name[-200:])
    unprefixed = re.split(r"[.:|](?=\w\w)(?!\d)", name)[-1]
    return [_key(name), _key(unprefixed), *("".join(words[n:]) for n in range(len(words) - 1))]
