"""The one way to say what the body must do, and the function that makes it so.

At each step of the sampler,  x0 <- (1 - Phi) x0 + Phi G,  where G holds a constraint's values and
Phi its weights. With a clip for G and a trapezoid for Phi, that is Joint Motion Integration.
"""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats, smoothstep

FOREVER = 1 << 40
"""A frame later than any motion's last."""
ALWAYS = range(-FOREVER, FOREVER)


class Layer(IntEnum):
    """Where two constraints want a channel, the higher layer has it."""

    POSTURE = 0
    LOOK = 1
    GESTURE = 2
    AIM = 3
    KEPT = 4
    JOIN = 5


@dataclass(eq=False)
class Constraint:
    """Pull `channels` towards `values` over `frames`, by `weights` from 0 to 1.

    Values are normalised, and frames are at the model's rate. `values` and `weights` have a row for
    each frame, or fewer, of which the last then holds. `values` may instead be a function of some
    frames of the motion, with all their channels, and of their numbers.
    """

    frames: range
    channels: NDArray[np.intp]
    values: Floats | Callable[[Floats, range], Floats]
    weights: Floats = field(default_factory=lambda: np.ones((1, 1), np.float32))
    _: KW_ONLY
    layer: Layer
    early_share: float = 0
    """Of its weights, at the sampler's steps before the last."""
    known: range = range(0)
    """Frames at which the network is given the values, free of noise."""
    shown: Floats | None = None
    """What it is given there instead, if the values are unlike any that it has seen."""
    ease: int = 0
    """Frames on either side, over which the pull at each end fades out."""
    riding: int = 0
    """So many of the first channels are changes to the motion's own posture, not poses."""
    rides_on: tuple[int, int] = (0, 0)
    """The frames whose posture those changes are added to, at the start and at the end."""

    def __post_init__(self) -> None:
        self._posture = np.zeros((2, self.riding), np.float32)  # the model's mean, until seen

    def _note_posture(self, clean: Floats, start: int) -> None:
        for end, frame in enumerate(self.rides_on if self.riding else ()):
            if 0 <= frame - start < len(clean):
                self._posture[end] = clean[frame - start, self.channels[: self.riding]]

    def _pull(self, clean: Floats, start: int, share: float) -> None:
        frames = _overlap(self.frames, start, len(clean))
        first, stop = frames.start - start, frames.stop - start
        now, values = clean[first:stop], self.values
        wanted = values(now, frames) if callable(values) else self._at(values, frames)
        pull = wanted - now.take(self.channels, axis=1)
        if self.riding:
            along = (np.array(frames, np.float32) - self.frames.start) / (len(self.frames) - 1)
            change = self._posture[1] - self._posture[0]
            pull[:, : self.riding] += self._posture[0] + along[:, None] * change
        pull *= share * self._at(self.weights, frames)
        if self.ease:
            fade = 1 - smoothstep(np.arange(1, self.ease + 1, dtype=np.float32), 0, self.ease)
            before, after = fade[:first][::-1, None], fade[: len(clean) - stop, None]
            pull = np.concatenate([before * pull[0], pull, after * pull[-1]])
            first, stop = first - len(before), stop + len(after)
        for columns, channels in self._runs:
            clean[first:stop, channels] += pull[:, columns]

    def _at(self, rows: Floats, frames: range) -> Floats:
        if len(rows) == 1:
            return rows
        first, stop = frames.start - self.frames.start, frames.stop - self.frames.start
        return (
            rows[first:stop] if stop <= len(rows) else rows.take(range(first, stop), 0, mode="clip")
        )

    @cached_property
    def _runs(self) -> list[tuple[slice, slice]]:
        """Columns of `values` and their channels, as slices, which are quicker to write through."""
        breaks = (np.flatnonzero(np.diff(self.channels) != 1) + 1).tolist()
        spans = pairwise([0, *breaks, len(self.channels)])
        return [(slice(a, b), slice(self.channels[a], self.channels[b - 1] + 1)) for a, b in spans]


def constrain(
    clean: Floats, start: int, constraints: Iterable[Constraint], last_step: bool = True
) -> None:
    """Edit `clean`, (frames, channels), in place. Its first frame is the motion's frame `start`."""
    active = [
        each
        for each in constraints
        if (last_step or each.early_share) and _overlap(each.frames, start, len(clean))
    ]
    active.sort(key=lambda each: each.layer)
    for _, group in groupby(active, lambda each: each.layer):
        # All of a layer's postures are read first, so that no gesture rides on another.
        for each in (layer := list(group)):
            each._note_posture(clean, start)
        for each in layer:
            each._pull(clean, start, 1 if last_step else each.early_share)


def known_values(
    constraints: Iterable[Constraint], start: int, count: int
) -> list[tuple[slice, Floats]]:
    """Which of `count` frames from `start` the network is given, as rows, and with what values."""
    known = []
    for each in constraints:
        values = each.values if each.shown is None else each.shown
        if (frames := _overlap(each.known, start, count)) and not callable(values):
            known.append(
                (slice(frames.start - start, frames.stop - start), each._at(values, frames))
            )
    return known


def _overlap(frames: range, start: int, count: int) -> range:
    return range(max(frames.start, start), min(frames.stop, start + count))
