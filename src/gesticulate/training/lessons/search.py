"""The cheapest way through recorded motion, by Viterbi's algorithm.

At each step the path plays on, at one of several rates, or cuts to a like pose elsewhere.
"""

from dataclasses import dataclass

import numpy as np

from gesticulate.arrays import Floats

STEP = 3
"""Frames of the result between the path's steps."""
ADVANCES = np.arange(6)
"""The frames of a recording that one step may play."""
HUBS = 96
"""Cuts go by way of so many poses, which saves comparing every frame with every other."""


@dataclass(frozen=True)
class Shot:
    """A piece of the path with no cut in it."""

    first_step: int
    frames: list[int]
    """The recording's frame at each step from that one on."""


def cheapest_path(
    costs: Floats,
    paces: Floats,
    stiffness: Floats,
    poses: Floats,
    cut_cost: float,
    rng: np.random.Generator,
) -> list[Shot]:
    """The shots in order. Each starts at the step at which the one before it ends.

    costs      (steps, frames), of showing each recorded frame at each step
    paces      (steps,), the rate to play at
    stiffness  (frames,), the cost of missing that rate by 1
    poses      (frames, features): a cut costs `cut_cost` and the squared distance between these
    """
    hubs = poses[rng.choice(len(poses), min(HUBS, len(poses)), replace=False)]
    to_hubs = _squared_distances(poses, hubs)
    used, hub = np.unique(to_hubs.argmin(axis=1), return_inverse=True)
    detour = to_hubs.min(axis=1) / 2
    between = _squared_distances(hubs[used], hubs[used]) + np.float32(cut_cost)
    order = np.argsort(hub, kind="stable")
    starts = np.searchsorted(hub[order], range(len(used)))
    misses = np.square(ADVANCES / STEP - paces[:, None], dtype=np.float32)

    # The least cost of being at each frame at each step, before any cut there and after it.
    played, total = np.empty((2, *costs.shape), np.float32)
    played[0] = total[0] = costs[0]
    for step in range(1, len(costs)):
        before, best = total[step - 1], played[step]
        np.add(before, misses[step, 0] * stiffness, out=best)
        for advance in ADVANCES[1:]:
            onwards = before[:-advance] + misses[step, advance] * stiffness[advance:]
            np.minimum(best[advance:], onwards, out=best[advance:])
        best += costs[step]
        leaving = np.minimum.reduceat((best + detour)[order], starts)
        np.minimum(best, (between + leaving).min(axis=1)[hub] + detour, out=total[step])

    shots, frames = [], [int(total[-1].argmin())]
    for step in range(len(costs) - 1, 0, -1):
        frame = frames[-1]
        if total[step, frame] < played[step, frame]:
            shots.append(Shot(step, frames[::-1]))
            frame = int((played[step] + detour + between[hub[frame], hub]).argmin())
            frames = [frame]
        advances = ADVANCES[: frame + 1]
        ways = total[step - 1, frame - advances] + misses[step, advances] * stiffness[frame]
        frames.append(frame - int(ways.argmin()))
    return [Shot(0, frames[::-1]), *shots[::-1]]


def _squared_distances(these: Floats, those: Floats) -> Floats:
    lengths = np.square(these).sum(axis=1)[:, None] + np.square(those).sum(axis=1)
    return np.maximum(lengths - 2 * these @ those.T, 0)
