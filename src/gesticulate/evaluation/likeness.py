"""How like real motion a set of clips is, and whether it merely replays what was trained on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gesticulate.arrays import Floats, spans
from gesticulate.body.smplx import FPS, MIRRORED
from gesticulate.evaluation.movement import MIN_FRAMES
from gesticulate.evaluation.trace import ARMS, HEAD, NotEnoughData, Trace, rate

MIN_SECONDS = 8
"""The least motion that each side of a Fréchet distance needs."""
WINDOW, WINDOW_STEP, WINDOW_HOP = 2 * FPS, 3, FPS // 2


@dataclass(frozen=True, eq=False)
class Moments:
    """Sums over rows of features, from which their Gaussian follows. Leading axes are a batch."""

    products: Floats
    """The summed outer products of (1, *row), which hold the count and the sum too."""

    @staticmethod
    def of(rows: Floats) -> Moments:
        extended = np.column_stack([np.ones(len(rows)), rows])
        return Moments(extended.T @ extended)

    @property
    def gaussian(self) -> tuple[Floats, Floats]:
        """The mean and the covariance."""
        count, total = self.products[..., :1, :1], self.products[..., :1, 1:]
        scatter = self.products[..., 1:, 1:] - total.mT @ total / count
        return (total / count)[..., 0, :], scatter / np.maximum(count - 1, 1)


def frechet(ours: Moments, theirs: Moments) -> Floats:
    """The squared 2-Wasserstein distance between two Gaussians."""
    (mean_a, a), (mean_b, b) = ours.gaussian, theirs.gaussian
    values, vectors = np.linalg.eigh(a)
    root = vectors * np.sqrt(values.clip(0))[..., None, :]
    # This has the eigenvalues of `a @ b`, and is symmetric even where a covariance is singular.
    shared = np.sqrt(np.linalg.eigvalsh(root.mT @ b @ root).clip(0)).sum(axis=-1)
    return (((mean_a - mean_b) ** 2).sum(axis=-1) + np.linalg.trace(a + b) - 2 * shared).clip(0)


def require_seconds(*sides: int) -> None:
    """Raise `NotEnoughData` if any of these counts of frames is under `MIN_SECONDS`."""
    if min(sides) < MIN_SECONDS * FPS:
        raise NotEnoughData(f"it needs {MIN_SECONDS} s of the motion, and of the real motion")


def kinematic_features(trace: Trace) -> Floats:
    """The positions, speeds and accelerations of head, elbows and wrists: (frames, 25)."""
    trace.require(MIN_FRAMES)
    joints = trace.body[:, [HEAD[1], *ARMS]]
    return np.hstack([joints.reshape(len(trace), -1), rate(joints), rate(joints, 2)])


def spread(real: Sequence[Floats]) -> Floats:
    """The unit in which each of `kinematic_features` is compared."""
    deviations = np.concat(real).std(axis=0, dtype=np.float64)
    if deviations.min() < 1e-5:
        raise NotEnoughData("it needs real motion whose head and arms move")
    return deviations


def kinematic_distance(traces: Iterable[Trace], real: Iterable[Trace]) -> float:
    """The Fréchet distance over `kinematic_features`, in the real motion's standard deviations."""
    ours, theirs = ([kinematic_features(trace) for trace in side] for side in (traces, real))
    require_seconds(sum(map(len, ours)), sum(map(len, theirs)))
    unit = spread(theirs)
    return float(frechet(*(Moments.of(np.concat(side) / unit) for side in (ours, theirs))))


def arms(trace: Trace) -> Floats:
    """Positions of the elbows and wrists in the pelvis's frame, (frames, 4, 3)."""
    trace.require(WINDOW)
    return trace.body[:, ARMS]


def training_distance(clip: Floats, training: Iterable[Floats]) -> Floats:
    """In cm, from each 2 s of a clip's `arms` to the nearest 2 s in training, mirrored or not.

    The metric is their median. Replayed training motion scores 0.
    """
    windows = _windows(clip, WINDOW_HOP)
    other_side = [ARMS.index(MIRRORED[joint]) for joint in ARMS]
    mirrored = _windows(clip[:, other_side] * (-1, 1, 1), WINDOW_HOP)
    # About their mean, single precision is enough for the difference of squares.
    centre = windows.mean(axis=0)
    both = (np.vstack([windows, mirrored]) - centre).astype(np.float32)
    least = np.full(len(both), np.inf)
    for take in training:
        for starts in spans(len(take) - WINDOW + 1, 1024):
            known = _windows(take[starts.start : starts.stop + WINDOW - 1], 1) - centre
            least = np.minimum(least, (np.vecdot(known, known) - 2 * both @ known.T).min(axis=1))
    if np.isinf(least).any():
        raise NotEnoughData(f"it needs a training clip of {WINDOW // FPS} s")
    squares = (least + np.vecdot(both, both)).reshape(2, -1).min(axis=0).clip(0)
    return 100 * np.sqrt(squares / (both.shape[1] / 3))


def _windows(points: Floats, hop: int) -> Floats:
    windows = sliding_window_view(points, WINDOW, axis=0)[::hop, ..., ::WINDOW_STEP]
    return windows.reshape(len(windows), -1)
