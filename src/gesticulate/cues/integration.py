"""Joint Motion Integration (SiGnature, section 3): clips blended into the predicted clean motion.

At each step of the sampler,  x0 <- (1 - Phi) x0 + Phi G,  where G is the clip and Phi is the
strength, times the mask of its active joints, times a trapezoid in time.
"""

from bisect import bisect
from dataclasses import replace

import numpy as np

from gesticulate import settings
from gesticulate.arrays import Floats, blur_matrix, smoothstep
from gesticulate.body.smplx import FPS
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue
from gesticulate.cues.joints import parts_to_joints
from gesticulate.cues.target import Target, target_of
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation

SHORTEST_RAMP = 0.2
"""Seconds, however soon the stroke comes."""
MARGIN = 0.7
"""Seconds either side of a clip in which an anchored motion's active joints lead in and out."""
BLUR = 0.3
"""Seconds. The network answers a gesture with a jerk of its own, so only its drift is taken."""
LONGEST_RAMP = 0.4
"""As a share of the clip."""
HURRIED = 0.5
"""Seconds that a gesture needs to reach its stroke, when it cannot start in good time."""
LETTING_GO = 0.7
"""Seconds over which an interrupted gesture fades."""
MOST_AT_ONCE = 16


class Integration:
    """The edit for one motion. Frames are counted at the representation's rate.

    Where two gestures want the same joint, the later takes it over between the two strokes.
    """

    def __init__(
        self,
        bank: Bank,
        preset: settings.Preset,
        representation: Representation,
        normalisation: Normalisation,
    ) -> None:
        self._bank, self._settings = bank, preset.integration
        self._spaces, self._fps = (representation, normalisation), representation.fps
        self._early_share = 0 if self._settings.last_step_only else self._settings.early_share
        self.anchored_steps = self._settings.anchored_steps if self._early_share else 0
        self._placed: list[Placement] = []

    def __len__(self) -> int:
        return len(self._placed)

    def add(self, cue: Cue, not_before: int | None = None) -> Placement:
        """Place a gesture. To leave frames before `not_before` alone it hurries, or is late."""
        clip, own = self._bank.clip(cue.name, cue.hand), self._settings
        strength = next(s for s in (cue.strength, clip.strength, own.strength) if s is not None)
        joints = parts_to_joints(cue.joints) if cue.joints else clip.joints
        target = target_of(clip, None if own.all_joints else joints, *self._spaces)
        at, ramp = cue.at, (cue.ramp or own.ramp) / FPS
        if not_before is not None:
            at = max(at, not_before / self._fps + min(clip.stroke, HURRIED))
        placement = Placement(target, self._fps, at, clip.stroke, ramp, strength, not_before)
        if strength:
            place = bisect(self._placed, placement.stroke, key=lambda each: each.stroke)
            for earlier in self._placed[max(0, place - MOST_AT_ONCE) : place]:
                if earlier.frames.stop > placement.frames.start:
                    placement.wait_for(earlier)
            self._placed.insert(place, placement)
        return placement

    def cut(self, frame: int) -> None:
        """Drop the gestures that have not begun by `frame`, and let go of those that have."""
        self._placed = [each for each in self._placed if each.frames.start < frame]
        for each in self._placed:
            each.let_go(frame, LETTING_GO * self._fps)

    def forget(self, frame: int) -> None:
        """Drop the gestures that ended before `frame`."""
        self._placed = [each for each in self._placed if each.frames.stop > frame]

    def __call__(self, clean: Floats, start: int, last_step: bool) -> None:
        """Edit normalised channels (frames, channels) in place; their first frame is `start`."""
        if not (share := 1 if last_step else self._early_share):
            return
        first, stop = max(start, 0), start + len(clean)
        placed = [p for p in self._placed if p.frames.start < stop and p.frames.stop > first]
        for placement in placed:
            placement.note_posture(clean, start)
        for placement in placed:
            placement.blend(clean, start, share)

    def adopt(self, base: Floats, cued: Floats, start: int) -> None:
        """Take the network's answer to each clip from `cued` into `base`, for active joints."""
        margin = round(MARGIN * self._fps)
        for each in self._placed:
            first, stop = each.frames.start - margin, each.frames.stop + margin
            frames = np.arange(max(first, start, 0), min(stop, start + len(base)))
            if not len(frames):
                continue
            rows = slice(frames[0] - start, frames[-1] + 1 - start)
            posed = each.target.channels[each.target.riding :]
            gap = (cued[rows] - base[rows]).take(posed, axis=1)
            answer = blur_matrix(len(frames), BLUR * self._fps) @ gap
            weight = smoothstep(np.minimum(frames - first, stop - 1.0 - frames), 0, margin)
            base[rows, posed] += weight.astype(np.float32)[:, None] * answer


class Placement:
    """One cue's clip at its place in the motion. The arguments' times are in seconds."""

    def __init__(
        self,
        target: Target,
        fps: int,
        at: float,
        stroke: float,
        ramp: float,
        strength: float,
        not_before: int | None,
    ) -> None:
        self.stroke, lead = round(at * fps), round(stroke * fps)
        if not_before is not None and (missed := not_before - self.stroke + lead) > 0:
            target, lead = replace(target, values=target.values[missed:]), lead - missed
        self.target, (length, width) = target, target.values.shape
        self._sees_ahead = not_before is None
        self.frames = range(self.stroke - lead, self.stroke - lead + length)

        # A ramp is shortened to leave the stroke at full strength. Its corners are rounded,
        # because each would be a step in the hands' speed.
        self._shortest = SHORTEST_RAMP * fps
        ramp = min(ramp * fps, LONGEST_RAMP * length)
        self._rise, fall = (min(ramp, max(room, self._shortest)) for room in (lead, length - lead))
        since = np.arange(length, dtype=np.float32)[:, None] + 0.5
        trapezoid = smoothstep(since, 0, self._rise) * smoothstep(since[::-1], 0, fall)
        self.weights = np.repeat(strength * trapezoid, width, axis=1)
        """Phi, (frames, the target's channels)."""
        self.posture = np.zeros((2, target.riding), np.float32)
        """The speaker's riding channels at the two ends; until those are seen, the model's mean."""

    def wait_for(self, earlier: Placement) -> None:
        """Leave the channels that both use to `earlier` until its stroke is over."""
        begin = min(earlier.stroke, self.stroke - self._shortest)
        if begin > self.frames.start:
            done = min(begin + self._rise, self.stroke)
            allowed = smoothstep(np.array(self.frames, np.float32), begin, done)[:, None]
            shared = np.isin(self.target.channels, earlier.target.channels, kind="table")
            np.minimum(self.weights, allowed * self.weights.max(), out=self.weights, where=shared)

    def let_go(self, frame: int, frames: float) -> None:
        fading = smoothstep(np.array(self.frames, np.float32), frame, frame + frames)
        self.weights *= 1 - fading[:, None]

    def note_posture(self, clean: Floats, start: int) -> None:
        first = max(self.frames[0], 0)
        for end, frame in enumerate((first, self.frames[-1] if self._sees_ahead else first)):
            if self.target.riding and 0 <= frame - start < len(clean):
                self.posture[end] = clean[frame - start, self.target.channels[: self.target.riding]]

    def blend(self, clean: Floats, start: int, share: float) -> None:
        first, stop = max(self.frames.start, start, 0), min(self.frames.stop, start + len(clean))
        own = slice(first - self.frames.start, stop - self.frames.start)
        frames, riding = clean[first - start : stop - start], self.target.riding
        pull = self.target.values[own] - frames.take(self.target.channels, axis=1)
        if riding:
            along = np.arange(own.start, own.stop, dtype=np.float32)[:, None]
            along /= len(self.frames) - 1
            pull[:, :riding] += self.posture[0] + along * (self.posture[1] - self.posture[0])
        pull *= self.weights[own] if share == 1 else share * self.weights[own]
        for columns, channels in self.target.runs:
            frames[:, channels] += pull[:, columns]
