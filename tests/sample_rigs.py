"""The joints of the sample files' rigs, written out so that tests need not trust the finder."""

PARTS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")
FINGERS = ("thumb", "index", "middle", "ring", "pinky")

# the sides' words, the limbs' joints, a finger joint's name from its finger and its number
_RIGS = [
    (
        ("Left", "Right"),
        "{}Arm {}ForeArm {}Hand {}UpLeg {}Leg {}Foot {}ToeBase",
        lambda f, n: f"{{}}Hand{FINGERS[f].title()}{n}",
    ),
    (("Left", "Right"), "{}Shoulder {}Elbow {}Wrist {}Hip {}Knee {}Ankle {}Toe", lambda f, n: ""),
    (
        "LR",
        "UpArm_{} LoArm_{} Hand_{} UpLeg_{} LoLeg_{} Foot_{} Toe_{}",
        lambda f, n: f"{FINGERS[f].title()}{n}_{{}}",
    ),
    (
        "LR",
        "{}Shoulder {}Forearm {}Hand {}Thigh {}Shin {}Foot {}Toe",
        lambda f, n: f"{{}}Finger{f}{n - 1 or ''}",
    ),
    (
        "lr",
        "{}Shldr {}ForeArm {}Hand {}Thigh {}Shin {}Foot {}Foot_end",
        lambda f, n: "{}" + FINGERS[f].title().replace("dle", "") + ("1", "2", "2_end")[n - 1],
    ),
    (
        ("Bip01_L_", "Bip01_R_"),
        "{}UpperArm {}Forearm {}Hand {}Thigh {}Calf {}Foot {}Toe0",
        lambda f, n: f"{{}}Finger{f}{n - 1 or ''}",
    ),
    (
        ("left_", "right_"),
        "{}shoulder {}elbow {}wrist {}hip {}knee {}ankle {}foot",
        lambda f, n: f"{{}}{FINGERS[f]}_{n}",
    ),
]


def smplx_named(points):
    """A sample's joint positions, under SMPL-X's names."""
    for words, limbs, finger in _RIGS:
        names = dict(zip(PARTS, limbs.split(), strict=True))
        if all(name.format(words[0]) in points for name in list(names.values())[:-1]):  # toes aside
            names |= {f"{FINGERS[f]}{n}": finger(f, n) for f in range(5) for n in (1, 2, 3)}
            return {
                f"{side}_{part}": points[name.format(word)]
                for side, word in zip(("left", "right"), words, strict=True)
                for part, name in names.items()
                if name.format(word) in points
            }
    raise LookupError("no sample has this rig")
