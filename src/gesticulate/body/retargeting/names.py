"""What a joint's name says about it, in the spellings of the common rigs."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

SIDES = ("left", "right")

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+|[^\W\d_]")
_PART = "hand|wrist|foot|ankle|arm|leg|thumb"
_SIDE = {
    "left": re.compile(rf"\b(left|(l|lf|lt|lft|左)\b|l({_PART}))|left\b"),
    "right": re.compile(rf"\b(right|(r|rt|rgt|右)\b|r({_PART}))|right\b"),
}
_KINDS = {
    "pelvis": r"pelvis|\bhips?\b",
    "neck": r"neck",
    "head": r"(?<!fore)head",
    "jaw": r"(?<!upper )(?<!upper)jaw",
    "eye": r"\b[lr]?eye(ball)?\b(?!.*(lid|brow|lash|blink|corner|shadow|light|look|aim))",
    "shoulder": r"up(per)? ?arm|arm ?up|humerus|shldr",
    "elbow": r"elbow|(fore|lo|low|lower) ?arm|radius",
    "wrist": r"hand(?!le)|wrist",
    "hip": r"thigh|up(per)? ?leg|femur",
    "knee": r"knee|calf|shin|(lo|low|lower) ?leg|tibia",
    "ankle": r"(?<!fore )(?<!fore)foot|ankle",
    "foot": r"toe|ball",
    "thumb": r"thumb",
    "index": r"index|pointer",
    "middle": r"middle|\b[lr]?mid\b",
    "ring": r"(\b[lr]?|hand)ring",
    "pinky": r"pink|little|small",
    "finger": r"finger|thumb|index|middle|\bmid\b|ring|pink|little",
    "metacarpal": r"carpal|in ?hand|palm",
    "twist": r"twist|(\b|arm|leg)roll|捩",
    "tip": r"(\b|site)(end|nub|tip|leaf|top|site)\b",
    "control": r"\b(ik|fk|pole|target|ctrl|mch|org|prop|weapon|socket|attach|item|holder|adj)\b",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}


def bare(name: str) -> str:
    """Without its namespace: "mixamorig:LeftHand" is "LeftHand"."""
    return re.split(r"[:|/]", name)[-1]


def without_title(names: Sequence[str]) -> list[str]:
    """Without a first word that most of them share: "Handyman_Hips" is no hand."""
    parts = [re.split(r"[_ .-]", bare(name), maxsplit=1) for name in names]
    title, count = Counter(part[0] for part in parts).most_common(1)[0]
    shared = count > 0.7 * len(names)
    return [p[-1] if shared and p[0] == title else n for p, n in zip(parts, names, strict=True)]


def same_name(first: str, second: str) -> bool:
    return bare(first).strip().casefold() == bare(second).strip().casefold()


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    return " ".join(_WORD.findall(bare(name))).lower()


def side_of(name: str) -> str | None:
    return next((side for side in SIDES if _SIDE[side].search(_words(name))), None)


def says(name: str, *kinds: str) -> bool:
    """Whether the name suggests one of these kinds of joint."""
    return any(_PATTERNS[kind].search(_words(name)) for kind in kinds)


def is_filler(name: str) -> bool:
    """Whether it is a joint within a bone: a twist joint, or one of MakeHuman's connectors."""
    return name.startswith("__") or says(name, "twist")
