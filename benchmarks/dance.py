"""Whether a dance model keeps the beat of a piece of music, and its feet on the floor.

    python benchmarks/dance.py MUSIC... [--model dance]

The score is beat alignment, after Li et al. 2021: how near each minimum of the joints' mean
speed is to an onset, from 0 to 1. Chance is its mean with the music moved round in time.
"""

import argparse
from pathlib import Path

import numpy as np

import gesticulate
from gesticulate.audio.beats import onsets
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import BODY, FPS
from gesticulate.evaluation.movement import drift, foot_sliding, jerk, wrist_speed
from gesticulate.evaluation.timing import LEAST_SHIFT_SECONDS
from gesticulate.evaluation.trace import Trace, rate

SIGMA_SECONDS = 0.05
SHIFTS = 100


def alignment(trace: Trace, music_beats: np.ndarray) -> tuple[float, float]:
    """With the music as it is, and shifted."""
    speed, seconds = rate(trace.world[:, BODY]).mean(axis=1), len(trace) / FPS
    minima = 1 + np.flatnonzero((speed[1:-1] < speed[:-2]) & (speed[1:-1] < speed[2:]))
    times = (minima[:, None] + 0.5) / FPS  # a frame's sound is that until the next frame
    shifts = np.linspace(LEAST_SHIFT_SECONDS, seconds - LEAST_SHIFT_SECONDS, SHIFTS)
    gaps = [np.abs(times - (music_beats + shift) % seconds).min(axis=1) for shift in (0, *shifts)]
    scores = np.exp(-0.5 * (np.array(gaps) / SIGMA_SECONDS) ** 2).mean(axis=1)
    return scores[0], scores[1:].mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("music", nargs="+", type=Path)
    parser.add_argument("--model", default="dance")
    parser.add_argument("--seeds", type=int, default=8)
    args = parser.parse_args()
    model = gesticulate.load(args.model)
    measures = {"planted foot, cm/s": foot_sliding, "wrists, m/s": wrist_speed}
    measures |= {"jerk, m/s^3": jerk, "drift, cm": drift}
    for path in args.music:
        samples = Audio.open(path).samples(RATE)
        beats, rows = onsets(samples), []
        for seed in range(args.seeds):
            trace = Trace(model.generate((samples, RATE), seed=seed))
            rows.append([*alignment(trace, beats), *(f(trace).mean() for f in measures.values())])
        print(f"{path.name}: mean, deviation and range over {args.seeds} seeds")
        for name, row in zip(["alignment", "shifted", *measures], np.transpose(rows), strict=True):
            print(
                f"  {name:20}{row.mean():8.3f}{row.std():8.3f}{row.min():9.3f} to {row.max():.3f}"
            )


if __name__ == "__main__":
    main()
