"""What VRM 0.x, VRM 1.0 and VRM Animation files say of their bones and their mouths."""

from typing import NamedTuple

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


class Shape(NamedTuple):
    node: int
    target: int
    weight: float = 1
    binary: bool = False
    """It is all on or all off."""


def open_mouth(document: Document) -> list[Shape]:
    """The morph targets of the expression `aa` (in 0.x, `a`)."""
    if extension := document.extension("VRMC_vrm"):
        expression = extension.get("expressions", {}).get("preset", {}).get("aa", {})
        binds, binary = expression.get("morphTargetBinds", ()), expression.get("isBinary", False)
        return [Shape(bind["node"], bind["index"], bind["weight"], binary) for bind in binds]
    groups = document.extension("VRM").get("blendShapeMaster", {}).get("blendShapeGroups", ())
    return [
        Shape(index, bind["index"], bind["weight"] / 100, group.get("isBinary", False))
        for group in groups
        if group.get("presetName", "").lower() == "a"
        for bind in group.get("binds", ())
        for index, node in enumerate(document.all("nodes"))
        if node.get("mesh") == bind["mesh"]
    ]
