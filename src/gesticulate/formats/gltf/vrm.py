"""What VRM 0.x, VRM 1.0 and VRM Animation files say of their bones and their faces."""

from typing import NamedTuple

import numpy as np

from gesticulate.face.morphs import LookAt
from gesticulate.formats.gltf.document import Document

ANIMATION = "VRMC_vrm_animation"

_TRUNK = {"pelvis": "hips", "spine1": "spine", "spine2": "chest", "spine3": "upperChest"}
_LIMBS = {
    "collar": "Shoulder",
    "shoulder": "UpperArm",
    "elbow": "LowerArm",
    "wrist": "Hand",
    "hip": "UpperLeg",
    "knee": "LowerLeg",
    "ankle": "Foot",
    "foot": "Toes",
    "eye_smplhf": "Eye",
}
_FINGERS = {"index": "Index", "middle": "Middle", "ring": "Ring", "pinky": "Little"}
_PHALANGES = ("Proximal", "Intermediate", "Distal")


def _bones(thumb: tuple[str, ...]) -> dict[str, str]:
    parts = _LIMBS | {f"thumb{n}": f"Thumb{bone}" for n, bone in enumerate(thumb, start=1)}
    for ours, its in _FINGERS.items():
        parts |= {f"{ours}{n}": its + bone for n, bone in enumerate(_PHALANGES, start=1)}
    sided = {f"{side}_{ours}": side + parts[ours] for side in ("left", "right") for ours in parts}
    return _TRUNK | {name: name for name in ("neck", "head", "jaw")} | sided


BONES = _bones(thumb=("Metacarpal", "Proximal", "Distal"))
"""SMPL-X's names to VRM 1.0's."""
OLD_BONES = _bones(thumb=_PHALANGES)
"""SMPL-X's names to VRM 0.x's, which with a capital are Unity's."""


def humanoid(document: Document) -> dict[str, int]:
    """SMPL-X's names to the nodes that the file declares for them; none if it is not VRM."""
    if extension := document.extension("VRMC_vrm") or document.extension(ANIMATION):
        names, bones = BONES, extension.get("humanoid", {}).get("humanBones", {})
    else:
        listed = document.extension("VRM").get("humanoid", {}).get("humanBones", ())
        names, bones = OLD_BONES, {bone.get("bone"): bone for bone in listed}
    nodes = {ours: bones.get(its, {}).get("node", -1) for ours, its in names.items()}
    return {name: node for name, node in nodes.items() if node >= 0}


class Morph(NamedTuple):
    """One of a node's morph targets."""

    node: int
    target: int
    weight: float = 1
    binary: bool = False
    """It is all on or all off."""


def expressions(document: Document) -> dict[str, list[Morph]]:
    """The morph targets of each expression, by the file's own name for it."""
    if extension := document.extension("VRMC_vrm"):
        kinds = extension.get("expressions", {})
        return {
            name: [
                Morph(bind["node"], bind["index"], bind["weight"], its.get("isBinary", False))
                for bind in its.get("morphTargetBinds", ())
            ]
            for name, its in (kinds.get("custom", {}) | kinds.get("preset", {})).items()
        }
    found = {}
    for group in document.extension("VRM").get("blendShapeMaster", {}).get("blendShapeGroups", ()):
        preset = group.get("presetName") or "unknown"
        found[str(group.get("name") if preset.lower() == "unknown" else preset)] = [
            Morph(index, bind["index"], bind["weight"] / 100, group.get("isBinary", False))
            for bind in group.get("binds", ())
            for index, node in enumerate(document.all("nodes"))
            if node.get("mesh") == bind["mesh"]
        ]
    return found


def look_at(document: Document) -> LookAt | None:
    """How far the character's author lets its eyes follow a gaze; None if the file does not say."""
    if settings := document.extension("VRMC_vrm").get("lookAt"):
        kind, prefix, given, made = "type", "rangeMap", "inputMaxValue", "outputScale"
    elif settings := document.extension("VRM").get("firstPerson"):
        kind, prefix, given, made = "lookAtTypeName", "lookAt", "xRange", "yRange"
    else:
        return None
    by_bones = settings.get(kind, "bone").lower() == "bone"
    ways = ("HorizontalInner", "HorizontalOuter", "VerticalUp", "VerticalDown")
    ranges = [settings.get(prefix + way, {}) for way in ways]
    slopes = np.array(
        [r.get(made, 10 if by_bones else 1) / max(r.get(given, 90), 1) for r in ranges]
    )
    return LookAt(by_bones, *(slopes if by_bones else slopes / np.radians(1)).tolist())
