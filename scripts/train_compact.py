"""The recipe of the shipped model: pretrain, learn to speak, to hurry, and to match real motion.

    python scripts/train_compact.py DATA -o build

docs/model-card.md says what DATA holds. Run it again to resume.
"""

import argparse
import shutil
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import gesticulate
from gesticulate import Motion
from gesticulate.body.rotations import matrix_to_rotvec, rotvec_to_matrix
from gesticulate.body.smplx import FEET, FPS, SMPLX
from gesticulate.cli.display import progress_bar

TERMS = (
    "Non-commercial use only (CC BY-NC 4.0): trained on BEAT2, with LibriSpeech (CC BY 4.0), "
    "Microsoft Rocketbox (MIT) and the CMU Graphics Lab's motion capture."
)
EXCERPTS = {
    "expansive": ["4_lawrence_0_7_7", "13_lu_0_73_73"],
    "reserved": ["12_zhao_0_1_1", "16_jorge_0_1_1", "3_solomon_0_81_81"],
}


def stands_cleanly(path: Path) -> bool:
    """Whether the actor stays in one place, on the floor, and no joint flips."""
    animation = Motion.load(path).animation
    local, positions = rotvec_to_matrix(animation.rotations), animation.world()[1]
    turns = np.linalg.norm(matrix_to_rotvec(local[:-1].mT @ local[1:]), axis=-1)
    travel = np.linalg.norm(animation.root[:, ::2] - animation.root[0, ::2], axis=-1)
    steps = np.linalg.norm(np.diff(positions[:, FEET, ::2], axis=0), axis=-1)
    sliding = FPS * steps.min(axis=1).mean()
    return bool(travel.max() < 0.7 and sliding < 0.04 and np.degrees(turns.max()) < 35)


def is_idle(path: Path) -> bool:
    """Whether the feet stay put and the hands stay down."""
    positions = Motion.load(path).animation.world()[1]
    wander = np.linalg.norm(positions - positions.mean(axis=0), axis=-1).max(axis=0)
    wrists = SMPLX.indices("left_wrist", "right_wrist")
    return bool(wander[FEET].max() < 0.01 and wander[wrists].max() < 0.09)


def gather(files: Iterable[Path], folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy2(file, folder)
    return folder


def pretraining_corpora(data: Path, build: Path) -> list[Path]:
    kinds = ("rocketbox", "cmu/gesture", "cmu/talking")
    clips = [path for kind in kinds for path in sorted((data / "motion" / kind).rglob("*.bvh"))]
    screened = gather(filter(stands_cleanly, clips), build / "screened")
    return [data / "beat2", data / "voices/train", screened]


def speaking_corpora(data: Path, build: Path) -> list[Path]:
    rocketbox, excerpts = data / "motion/rocketbox", data / "speakers/beat2_excerpts"
    shutil.copytree(data / "beat2", build / "style=lively", dirs_exist_ok=True)
    gather([rocketbox / "talk/f_trolley_talk.bvh"], build / "style=casual")
    listening = [*rocketbox.glob("idle/*"), *rocketbox.glob("*/*listen_[na]*")]
    gather(filter(is_idle, listening), build / "style=idle")
    for style, names in EXCERPTS.items():
        folder = gather((excerpts / f"{name}.flac" for name in names), build / f"style={style}")
        for name in names:  # fitted to joint positions, so they shake and slide a little
            cleaned = Motion.load(excerpts / f"{name}.bvh", smooth=0.03, clean_up=True)
            cleaned.save(folder / f"{name}.npz")
    return [*sorted(build.glob("style=*")), data / "voices/train"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    stages = [
        ("compact-pretraining", pretraining_corpora, {}),
        ("compact", speaking_corpora, {"renormalise": True}),
        ("compact-distillation", speaking_corpora, {}),
        ("compact-matching", speaking_corpora, {}),
    ]
    start = None
    for preset, corpora, changes in stages:
        model, prepared = args.output / preset, args.output / corpora.__name__
        if not model.exists():
            with progress_bar() as progress:
                shared = {"preset": preset, "set": changes, "progress": progress}
                gesticulate.prepare(corpora(args.data, args.output), prepared, **shared)
                gesticulate.train(prepared, model, init=start, resume=True, terms=TERMS, **shared)
        start = model


if __name__ == "__main__":
    main()
