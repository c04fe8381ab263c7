"""Cues as constraints: Joint Motion Integration (SiGnature, section 3).

A cue's weights are its strength, on the clip's active joints, times a trapezoid in time.
"""

from bisect import bisect
from dataclasses import dataclass

import numpy as np

from gesticulate.arrays import smoothstep
from gesticulate.body.smplx import FPS
from gesticulate.constraints.constraint import Constraint, Layer
from gesticulate.constraints.target import target_of
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue
from gesticulate.cues.joints import parts_to_joints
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


class Gestures:
    """The cues of one motion. Frames are counted at the model's rate.

    Where two gestures want the same joint, the later takes it over between the two strokes.
    """

    def __init__(self, bank: Bank, settings: Integration, space: Space) -> None:
        self._bank, self._settings, self._space = bank, settings, space
        self._fps = space.layout.fps
        self._placed: list[Placement] = []

    @property
    def constraints(self) -> list[Constraint]:
        return [each.constraint for each in self._placed]

    def add(self, cue: Cue, not_before: int | None = None) -> Placement:
        """Place a gesture. To leave frames before `not_before` alone it hurries, or is late."""
        clip, own, fps = self._bank.clip(cue.name, cue.hand), self._settings, self._fps
        strength = next(s for s in (cue.strength, clip.strength, own.strength) if s is not None)
        joints = parts_to_joints(cue.joints) if cue.joints else clip.joints
        target = target_of(clip, None if own.all_joints else joints, self._space)
        stroke, lead, values = round(cue.at * fps), round(clip.stroke * fps), target.values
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
        placement = Placement(constraint, stroke)
        if strength:
            place = bisect(self._placed, stroke, key=lambda each: each.stroke)
            for earlier in self._placed[max(0, place - MOST_AT_ONCE) : place]:
                self._wait(placement, earlier, rise)
            self._placed.insert(place, placement)
        return placement

    def cut(self, frame: int) -> None:
        """Drop the gestures that have not begun by `frame`, and let go of those that have."""
        self._placed = [each for each in self._placed if each.constraint.frames.start < frame]
        for each in self.constraints:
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
