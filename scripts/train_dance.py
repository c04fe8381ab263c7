"""The recipe of the shipped dance model: screened dances, re-timed to music and to drum patterns.

    python scripts/train_dance.py DATA -o build

docs/dance.md says what DATA holds. Run it again to resume.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from train_compact import gather

import gesticulate
from gesticulate import Motion
from gesticulate.arrays import Floats, smoothstep
from gesticulate.audio.prosody import RATE
from gesticulate.audio.wav import write_wav
from gesticulate.body.rotations import matrix_to_rotvec
from gesticulate.body.smplx import BODY, FEET, FPS, SMPLX
from gesticulate.cli.display import progress_bar
from gesticulate.evaluation.movement import foot_sliding, wrist_speed
from gesticulate.evaluation.trace import Trace, length, rate
from gesticulate.representation.channels import Representation, centred
from gesticulate.representation.decoding import Decoder
from gesticulate.settings import Channels

TERMS = (
    "Credit AIST++ (CC BY 4.0), the CMU Graphics Lab's motion capture (free to use, not to "
    "resell) and Kevin MacLeod's Vibe Ace (CC BY 3.0)."
)
MUSIC = ("vibe_ace.ogg", "hungarian_dance_5.ogg")  # sugar_plum_fairy.ogg is for testing
PIECE_SECONDS = 9
TEMPOS = range(64, 150, 8)


def pieces(path: Path) -> Iterator[Motion]:
    """Short enough that a dancer who slowly turns faces one way in each."""
    motion = Motion.load(path, smooth=0.025)
    count = max(1, round(len(motion) / FPS / PIECE_SECONDS))
    for frames in np.array_split(np.arange(len(motion)), count):
        piece = Motion(motion.poses[frames], motion.trans[frames])
        yield Motion.from_animation(centred(piece.animation))


def dances_cleanly(motion: Motion) -> bool:
    """Whether the dancer moves, on their feet, on the floor, facing front, and no joint flips."""
    trace = Trace(motion)
    turns = trace.turns[:, BODY]
    flip = length(matrix_to_rotvec(turns[:-1].mT @ turns[1:])).max()
    return bool(
        wrist_speed(trace).mean() > 0.28
        and trace.world[:, 0, 1].min() > 0.55
        and np.median(trace.world[:, FEET, 1].min(axis=1)) < 0.045
        and turns[:, 0, 2, 2].min() > 0
        and np.degrees(flip) < 45
    )


def grounded(motion: Motion) -> Motion:
    """With the lower and stiller foot planted in every frame: the captures skate."""
    layout, feet = Representation(Channels()), Trace(motion).world[:, FEET]
    unrest = (rate(feet) + 10 * (feet[..., 1] - SMPLX.rest[FEET, 1])).reshape(-1, 2, 2).mean(axis=1)
    bearing = 1 - smoothstep(unrest - unrest.min(axis=1, keepdims=True), 0.1, 0.4)
    channels = layout.encode(motion.animation)
    channels[:, layout.contacts] = np.maximum(channels[:, layout.contacts], np.tile(bearing, 2))
    return Motion.from_animation(Decoder(layout).push(channels))


def drums(tempo: float, rng: np.random.Generator, seconds: int = 12) -> Floats:
    """Kick and snare by turns, with softer hits between: the two pieces have few tempos."""
    time = np.arange(seconds * RATE) / RATE
    half, since = np.divmod(time, 30 / tempo)
    half, noise = half.astype(int), rng.normal(size=len(time))
    kick = np.sin(2 * np.pi * 40 * np.sqrt(since)) + 0.15 * noise
    hits = np.choose(half % 4, [kick, 0.05 * noise, 0.4 * noise, 0.05 * noise])
    drone = rng.uniform(0, 0.1) * np.sin(2 * np.pi * rng.uniform(110, 440) * time)
    return 0.3 * (hits * rng.uniform(0.5, 1, half[-1] + 1)[half] * np.exp(-25 * since) + drone)


def corpora(data: Path, build: Path) -> Iterator[Path]:
    sounds, rng = gather((data / "music" / name for name in MUSIC), build), np.random.default_rng(0)
    for tempo in TEMPOS:
        write_wav(sounds / f"drums_{tempo}.wav", drums(tempo, rng), RATE)
    yield sounds
    for path in sorted([*data.glob("motion/aistpp/*.bvh"), *data.glob("motion/cmu/dance/*.bvh")]):
        for number, piece in enumerate(map(grounded, filter(dances_cleanly, pieces(path)))):
            if foot_sliding(Trace(piece)).mean() < 13:
                # A corpus each, so that `prepare` sets none of so few aside.
                folder = gather([], build.with_name("dances") / path.stem)
                piece.save(folder / f"{path.stem}_{number}.npz")
                yield folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    prepared, model = args.output / "dance-data", args.output / "dance"
    with progress_bar() as progress:
        shared = {"preset": "dance", "progress": progress}
        gesticulate.prepare(corpora(args.data, args.output / "music"), prepared, **shared)
        gesticulate.train(prepared, model, resume=True, terms=TERMS, **shared)


if __name__ == "__main__":
    main()
