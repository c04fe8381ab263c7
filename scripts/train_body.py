"""The recipe of the shipped body models: learn from lessons, learn to hurry, and match the lessons.

    python scripts/train_body.py compact|open DATA -o build

docs/model-card.md says what DATA holds. Run it again to resume.
"""

import argparse
import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

import gesticulate
from gesticulate import Motion
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.audio.wav import write_wav
from gesticulate.body.retargeting.figure import relaxed_hands
from gesticulate.body.rotations import matrix_to_rotvec, rotvec_to_matrix
from gesticulate.body.smplx import FEET, FINGERS, SMPLX
from gesticulate.cli.display import progress_bar
from gesticulate.representation.channels import centred

OPEN_SOURCES = (
    "SmartBody's gestures (USC ICT, LGPL 2.1), Microsoft Rocketbox (MIT), ReActIdle (MIT), "
    "LibriSpeech (CC BY 4.0) and Berlin EmoDB (CC0)."
)
TERMS = {
    "compact": f"Non-commercial use only (CC BY-NC 4.0): trained on BEAT2, with {OPEN_SOURCES}",
    "open": f"Commercial use is allowed, with credit: trained on {OPEN_SOURCES}",
}
STAGES = ("listening", "listening-distillation", "listening-matching")
SET_ASIDE = re.compile(r"2_scott_0_(5_5|14_14)|12_zhao_2_5_5|\d*7-\d+-0000|(03|16)[ab].*")
"""Voices to choose settings on."""
NO_GESTURE = re.compile(
    "Stretch|Scratch|Squeeze|Think|Contemplate|ToIdle|Touch|intense|Shift|Cross|(?i:idle[a-z]*[0-9]*$)"
)
"""SmartBody's fidgets, idles and outbursts."""
STANCES = "007_genuine", "009_acted", "013_acted"
"""Those of ReActIdle's people who shift their weight, and keep facing one way."""
SETTINGS = {"compact": {}, "open": {"pace": 1.22, "strokes": 0.12}}
"""SmartBody's actors are slower than people in talk."""
EXCERPTS = {
    "expansive": ["4_lawrence_0_7_7", "13_lu_0_73_73"],
    "reserved": ["12_zhao_0_1_1", "16_jorge_0_1_1", "3_solomon_0_81_81"],
}
_ANYHOW = {"parents": True, "exist_ok": True}
NECK, HEAD = SMPLX.indices("neck", "head")


def facing(file: Path, furthest: float = 90, smooth: float = 0) -> Motion:
    """With the head pointing ahead on average, and never more than `furthest` degrees off."""
    animation = centred(Motion.load(file, smooth=smooth).animation)
    world = animation.world()[0]
    x, y, z = world[:, HEAD, :, 2].T
    angles = np.column_stack([-np.arcsin(y), np.arctan2(x, z)])
    limit = np.radians(furthest)
    pitch, yaw = (limit * np.tanh((angles - angles.mean(axis=0)) / limit)).T

    def turn(axis: int, by: np.ndarray) -> np.ndarray:
        return rotvec_to_matrix(np.outer(by, np.eye(3)[axis]).astype(np.float32))

    change = turn(1, yaw) @ turn(0, pitch - angles[:, 0]) @ turn(1, -angles[:, 1])
    neck = rotvec_to_matrix(0.35 * matrix_to_rotvec(change)) @ world[:, NECK]
    rotations = animation.rotations.copy()
    rotations[:, NECK] = matrix_to_rotvec(world[:, SMPLX.parents[NECK]].mT @ neck)
    rotations[:, HEAD] = matrix_to_rotvec(neck.mT @ change @ world[:, HEAD])
    return Motion.from_animation(replace(animation, rotations=rotations))


def excerpt(file: Path) -> Motion:
    """Fitted to joint positions, these shake. Their fingers bend 20 degrees too far."""
    motion = facing(file, smooth=0.03)
    knuckles = [joint for joint in FINGERS if not SMPLX.names[joint].endswith("3")]
    motion.animation.rotations[:, knuckles] -= relaxed_hands()[knuckles]
    return motion


def is_idle(path: Path) -> bool:
    """Whether the feet stay put and the hands stay down."""
    positions = Motion.load(path).animation.world()[1]
    wander = np.linalg.norm(positions - positions.mean(axis=0), axis=-1).max(axis=0)
    wrists = SMPLX.indices("left_wrist", "right_wrist")
    return bool(wander[FEET].max() < 0.01 and wander[wrists].max() < 0.09)


def corpora(model: str, data: Path, build: Path) -> list[Path]:
    """Write a folder of corrected takes for each style, and one of voices."""
    rocketbox, smartbody = data / "motion/rocketbox", data / "motion/smartbody"

    def add(style: str, files: Iterable[Path], correct: Callable[[Path], Motion] = facing) -> None:
        for file in files:  # each a corpus of its own, so that none is held out
            (folder := build / f"style={style}/{file.parent.name}_{file.stem}").mkdir(**_ANYHOW)
            if not (take := folder / f"{folder.name}.npz").exists():
                correct(file).save(take)

    def gestures(*patterns: str) -> list[Path]:
        files = (file for pattern in patterns for file in sorted(smartbody.glob(f"{pattern}*")))
        return [file for file in files if not NO_GESTURE.search(file.stem)]

    listening = [*rocketbox.glob("idle/*_[bn]*"), *rocketbox.glob("*/*listen_[na]*")]
    add("idle", filter(is_idle, listening), partial(facing, furthest=10))
    add(
        "stance",
        (data / f"motion/reactidle/{name}.bvh" for name in STANCES),
        partial(facing, furthest=14),
    )
    if model == "compact":
        add("lively", (data / "beat2").rglob("2_scott_0_[12]_[12].npz"))
        add("lively", gestures("brad/Idle01_*Bt"))
        add("casual", gestures("brad/Idle01_*Lf"))
        for style, names in EXCERPTS.items():
            add(style, (data / f"speakers/beat2_excerpts/{n}.bvh" for n in names), excerpt)
    else:
        add("lively", gestures("brad/Idle01", "garza/", "neuron/"))
        add("reserved", gestures("brad/Idle02"))
        add("assured", gestures("brad/Idle03"))
        add("brisk", gestures("connor/"))

    (voices := build / "voices").mkdir(exist_ok=True)
    for voice in (data / "voices/train").iterdir():
        from_beat2 = "_" in voice.name
        if not SET_ASIDE.fullmatch(voice.stem) and (model == "compact" or not from_beat2):
            shutil.copy2(voice, voices)
    lines = sorted((data / "voices/emotional/train").glob("*/*"))
    lines = [line for line in lines if not SET_ASIDE.fullmatch(line.stem)]
    for name, group in groupby(lines, lambda line: f"{line.parent.name}_{line.name[:2]}"):
        samples = np.concatenate([Audio.open(line).samples(RATE) for line in group])
        write_wav(voices / f"{name}.wav", samples, RATE)
    return [*sorted(build.glob("style=*/*")), voices]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=TERMS)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    build, start = args.output / args.model, None
    with progress_bar() as progress:
        folders = corpora(args.model, args.data, build / "takes")
        gesticulate.prepare(folders, build / "data", preset=STAGES[0], progress=progress)
        for preset in STAGES:
            if not (build / preset).exists():
                gesticulate.train(
                    build / "data", build / preset, preset=preset, init=start, resume=True,
                    terms=TERMS[args.model], set=SETTINGS[args.model], progress=progress,
                )  # fmt: skip
            start = build / preset


if __name__ == "__main__":
    main()
