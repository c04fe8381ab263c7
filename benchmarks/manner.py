"""What energy and style do to the motion, and whether it repeats itself.

python benchmarks/manner.py SPEECH... [--model MODEL]
"""

import argparse

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist

import gesticulate
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.evaluation.likeness import arms
from gesticulate.evaluation.movement import foot_sliding
from gesticulate.evaluation.trace import WRISTS, Trace, rate


def figures(trace: Trace) -> list[float]:
    wrists = trace.body[:, WRISTS]
    spread, height = np.linalg.norm(wrists.std(axis=0), axis=-1).mean(), wrists[..., 1].mean()
    return [*rate(wrists).mean(axis=0), 100 * spread, 100 * height, foot_sliding(trace).mean()]


def nearest_other_cm(trace: Trace) -> np.ndarray:
    """From each 2 s of the arms to the most alike 2 s elsewhere in the motion."""
    windows = sliding_window_view(arms(trace), 2 * FPS, axis=0)[..., ::3]
    windows, starts = windows.reshape(len(windows), -1), np.arange(len(windows))
    apart = cdist(windows[::FPS], windows) / np.sqrt(windows.shape[1] / 3)
    return 100 * np.where(abs(starts[::FPS, None] - starts) > 5 * FPS, apart, np.inf).min(axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", nargs="+")
    parser.add_argument("--model")
    args = parser.parse_args()
    model = gesticulate.load(args.model)

    print(
        "| | Left wrist (m/s) | Right | Spread (cm) | Above the pelvis (cm) | Foot slide (cm/s) |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    rows = [("energy", step / 2) for step in range(5)] + [("style", s) for s in model.styles[1:]]
    for option, value in rows:
        made = (
            model.generate(path, seed=n, **{option: value}) for n, path in enumerate(args.speech)
        )
        means = np.mean([figures(Trace(motion)) for motion in made], axis=0)
        cells = "{:.2f} | {:.2f} | {:.0f} | {:.0f} | {:.2f}".format(*means)
        print(f"| `--{option} {value}` | {cells} |")

    looped = np.resize(Audio.open(args.speech[0]).samples(RATE), 600 * RATE)
    nearest = nearest_other_cm(Trace(model.generate((looped, RATE))))
    print(f"\nTen minutes, looped: median {np.median(nearest):.1f} cm, least {nearest.min():.1f}")


if __name__ == "__main__":
    main()
