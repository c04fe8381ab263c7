"""The model card's table: the model from files and live, beside a real take.

python benchmarks/card.py SPEECH... --trained MOTION... --real MOTION SOUND [--model MODEL]
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import gesticulate
from gesticulate import Motion
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.evaluation import likeness, movement, timing
from gesticulate.evaluation.trace import WRISTS, Trace, length
from gesticulate.runtime.model import Model

LOOKAHEADS = None, 0.5, 0.25, 0.1


def figures(trace: Trace, sound: Path, trained: Sequence[Trace]) -> dict[str, float]:
    spread = length(trace.body[:, WRISTS].std(axis=0)).mean()
    nearest = likeness.training_distance(likeness.arms(trace), map(likeness.arms, trained))
    return {
        "Jerk, the mean over joints (m/s³)": movement.jerk(trace).mean(),
        "Wrist speed in the pelvis's frame (m/s)": movement.wrist_speed(trace).mean(),
        "Spread of the wrists' positions (cm)": 100 * spread,
        "Finger speed (°/s)": movement.finger_speed(trace).mean(),
        "Slide of the stiller foot (cm/s)": movement.foot_sliding(trace).mean(),
        "Furthest from the start (cm)": movement.drift(trace)[0],
        "Largest move of a joint in a frame (cm)": 100 * length(np.diff(trace.world, axis=0)).max(),
        "Sync": timing.sync(trace, timing.Sound.of(sound, len(trace))).mean(),
        "To the nearest 2 s of arm motion that was trained on (cm)": np.median(nearest),
    }


def column(
    traces: Sequence[Trace], sounds: Sequence[Path], trained: Sequence[Trace]
) -> dict[str, float]:
    each = [figures(trace, sound, trained) for trace, sound in zip(traces, sounds, strict=True)]
    means = {name: float(np.mean([one[name] for one in each])) for name in each[0]}
    distance = likeness.kinematic_distance(traces, trained)
    return means | {"Kinematic distance to the training takes": distance}


def in_a_pause(model: Model, speech: Path, lookahead: float | None) -> float:
    """Wrist speed late in a pause of 5 s, over that in the 20 s of speech before it."""
    samples = np.pad(Audio.open(speech).samples(RATE)[: 20 * RATE], (0, 5 * RATE))
    speed = movement.wrist_speed(
        Trace(model.generate((samples, RATE), seed=0, lookahead=lookahead))
    )
    return float(speed[-3 * FPS :].mean() / speed[: -5 * FPS].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, nargs="+")
    parser.add_argument("--trained", type=Path, nargs="+", required=True)
    parser.add_argument("--real", type=Path, nargs=2, required=True)
    parser.add_argument("--model")
    args = parser.parse_args()
    model, trained = gesticulate.load(args.model), [Trace(Motion.load(p)) for p in args.trained]

    columns = {}
    for lookahead in LOOKAHEADS:
        made = [
            Trace(model.generate(path, seed=seed, lookahead=lookahead))
            for seed, path in enumerate(args.speech)
        ]
        pause = np.mean([in_a_pause(model, path, lookahead) for path in args.speech])
        columns[f"Live, {lookahead} s" if lookahead else "File"] = column(
            made, args.speech, trained
        ) | {"Wrist speed in a pause, over that in speech": float(pause)}
    columns["Real"] = column([Trace(Motion.load(args.real[0]))], args.real[1:], trained)

    print("| |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for name in columns["File"]:
        values = (each.get(name) for each in columns.values())
        cells = ("" if v is None else f"{v:.{1 if v > 1.5 else 2}f}" for v in values)
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
