"""Cues as constraints: Joint Motion Integration (SiGnature, section 3).

A cue's weights are its strength, on the clip's active joints, times a trapezoid in time.
"""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gesticulate.arrays import Floats, blurred, cubic, smoothstep
from gesticulate.body.smplx import FPS
from gesticulate.constraints.aiming import pointing
from gesticulate.constraints.constraint import Constraint, Layer
from gesticulate.constraints.target import target_of
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue
from gesticulate.cues.joints import SIDES, parts_to_joints
from gesticulate.cues.points import Point
from gesticulate.representation.space import Space
from gesticulate.settings import Integration

SHORTEST_RAMP = 0.2
"""Seconds, however soon the stroke comes."""
LONGEST_RAMP = 0.4
"""As a share of the clip."""
HURRIED = 0.5
"""Seconds that a gesture needs to reach its stroke, when it cannot start in good time."""
LETTING_GO = 0.7
"""Seconds over which an interrupted gesture fades."""
MOST_AT_ONCE = 16


@dataclass(frozen=True)
class Placement:
    constraint: Constraint
    stroke: int
    """The frame that its stroke lands on."""
    aim: Constraint | None = None


class Gestures:
    """The cues of one motion. Frames are counted at the model's rate.

    Where two gestures want the same joint, the later takes it over between the two strokes.
    """

    def __init__(
        self,
        bank: Bank | None,
        settings: Integration,
        space: Space,
        local: Callable[[Point], Floats] = np.array,
    ) -> None:
        """`local` takes a cue's target into the frame in which the motion starts."""
        self._local = local
        self._bank, self._settings, self._space = bank, settings, space
        self._fps = space.layout.fps
        self._placed: list[Placement] = []
        self.free_hand: str | None = None
        """The one that leads unless a cue names its own, if the other is busy."""

    def __len__(self) -> int:
        return len(self._placed)

    @property
    def constraints(self) -> list[Constraint]:
        return [c for each in self._placed for c in (each.constraint, each.aim) if c]

    def add(self, cue: Cue, not_before: int | None = None) -> Placement:
        """Place a gesture. To leave frames before `not_before` alone it hurries, or is late."""
        self._bank = bank = Bank.open(self._bank)
        point = cue.target and self._local(cue.target)
        nearer = None if point is None else SIDES[bool(point[0] < 0.1 * abs(point[2]))]
        clip, own, fps = bank.clip(cue.name, cue.hand or nearer), self._settings, self._fps
        if not cue.hand and self.free_hand not in (None, clip.hand):
            clip = bank.clip(cue.name, self.free_hand)
        strength = next(s for s in (cue.strength, clip.strength, own.strength) if s is not None)
        joints = parts_to_joints(cue.joints) if cue.joints else clip.joints
        target = target_of(clip, None if own.all_joints else joints, self._space)
        stroke, lead, values = round(cue.at * fps), round(clip.stroke * fps), target.values
        if cue.hold:
            values = _held(values, lead, round(cue.hold * fps))
        if not_before is not None:
            stroke = max(stroke, round(not_before + min(clip.stroke, HURRIED) * fps))
            missed = max(0, not_before - stroke + lead)
            values, lead = values[missed:], lead - missed
        frames = range(stroke - lead, stroke - lead + len(values))

        # A ramp is shortened to leave the stroke at full strength. Its corners are rounded,
        # because each would be a step in the hands' speed.
        ramp = min((cue.ramp or own.ramp) / FPS * fps, LONGEST_RAMP * len(frames))
        rise, fall = (min(ramp, max(n, SHORTEST_RAMP * fps)) for n in (lead, len(frames) - lead))
        since = np.arange(len(frames), dtype=np.float32)[:, None] + 0.5
        trapezoid = smoothstep(since, 0, rise) * smoothstep(since[::-1], 0, fall)

        first = max(frames[0], 0)
        constraint = Constraint(
            frames,
            target.channels,
            values,
            np.repeat(strength * trapezoid, len(target.channels), axis=1),
            layer=Layer.GESTURE,
            early_share=0 if own.last_step_only else own.early_share,
            riding=target.riding,
            rides_on=(first, frames[-1] if not_before is None else first),
        )
        side = cue.hand or nearer or clip.hand
        aim = None if point is None else pointing(self._space, constraint, side, point)
        placement = Placement(constraint, stroke, aim)
        if strength:
            place = bisect(self._placed, stroke, key=lambda each: each.stroke)
            for earlier in self._placed[max(0, place - MOST_AT_ONCE) : place]:
                self._wait(placement, earlier, rise)
            self._placed.insert(place, placement)
        return placement

    def cut(self, frame: int) -> None:
        """Drop the gestures that have not begun by `frame`, and let go of those that have."""
        self._placed = [each for each in self._placed if each.constraint.frames.start < frame]
        for each in (placement.constraint for placement in self._placed):
            frames = np.array(each.frames, np.float32)[:, None]
            each.weights *= 1 - smoothstep(frames, frame, frame + LETTING_GO * self._fps)

    def forget(self, frame: int) -> None:
        """Drop the gestures that ended before `frame`."""
        self._placed = [each for each in self._placed if each.constraint.frames.stop > frame]

    def _wait(self, later: Placement, earlier: Placement, rise: float) -> None:
        """Leave the channels that both use to `earlier` until its stroke is over."""
        own, other = later.constraint, earlier.constraint
        begin = min(earlier.stroke, later.stroke - SHORTEST_RAMP * self._fps)
        if min(begin, other.frames.stop) > own.frames.start:
            done = min(begin + rise, later.stroke)
            allowed = smoothstep(np.array(own.frames, np.float32), begin, done)[:, None]
            shared = np.isin(own.channels, other.channels, kind="table")
            np.minimum(own.weights, allowed * own.weights.max(), out=own.weights, where=shared)


def _held(values: Floats, row: int, frames: int) -> Floats:
    """The rows of a clip that stops at `row` for so many more frames, and does so smoothly."""
    times = np.arange(len(values) + frames, dtype=np.float32)
    return cubic(values, times - blurred((times - row).clip(0, frames), 1.5))
