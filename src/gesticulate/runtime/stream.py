"""Gestures for audio as it comes, through a whole conversation."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

from numpy.typing import ArrayLike

from gesticulate.arrays import Floats
from gesticulate.audio.prosody import loudness_to_jaw
from gesticulate.audio.source import MAX_SECONDS
from gesticulate.body.animation import Animation
from gesticulate.body.smplx import FPS, JAW
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue
from gesticulate.cues.integration import Integration
from gesticulate.errors import GesticulateError
from gesticulate.motion import Motion
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.denoiser import Denoiser
from gesticulate.runtime.folder import Manifest
from gesticulate.runtime.live.hearing import Hearing
from gesticulate.runtime.live.planning import Planner, plan_together
from gesticulate.runtime.live.showing import Showing, show_together
from gesticulate.runtime.manner import Rest, manner

SHORTEST_LOOKAHEAD = 0.04
MEMORY_SECONDS = 120
"""How far back, from the last frame that it made, a stream can be interrupted or cued."""
MAX_CUES = 256
LONGEST_PIECE = 2 * FPS
"""Frames that one `advance` shows again, so that a stream cannot hold up its batch."""


class Stream:
    """Get one from `Model.stream`. One thread at a time may use it.

    Times are playback's: seconds of audio and idling, laid end to end. Each `Motion` that it
    returns has a `start`, and replaces whatever was returned for that time and after.
    """

    def __init__(
        self,
        model: Manifest,
        denoiser: Denoiser,
        spaces: tuple[Representation, Normalisation],
        rest: Rest,
        bank: Bank,
        *,
        sample_rate: int,
        seed: int,
        lookahead: float,
        style: str | None,
        energy: float,
        in_place: bool,
    ) -> None:
        _check_live(model)
        _check_seconds("lookahead", lookahead, SHORTEST_LOOKAHEAD)
        preset = model.preset
        self._model, self._finished, self._floor = model, False, 0
        self._style, self._energy = style, energy
        self._manners = {0: manner(model, style, energy)}
        """By the frame from which each holds."""
        self._hearing = Hearing(sample_rate, preset.windows.live_past)
        self._planner = Planner(
            preset, denoiser, spaces, rest.held(preset.windows.live_past), seed, lookahead
        )
        edit, stance = Integration(bank, preset, *spaces), rest if in_place else None
        self._showing = Showing(self._planner.settled, *spaces, edit, stance)

    @property
    def time(self) -> float:
        """Where the next sample goes."""
        return self._hearing.time

    def push(self, samples: ArrayLike | bytes) -> Motion:
        """Take an array or PCM16 bytes, cut anywhere. Return the frames that are ready, if any."""
        self.queue(samples)
        return self._ready()

    def flush(self) -> Motion:
        """End an utterance, and return the rest of it."""
        self.queue_flush()
        return self._ready()

    def idle(self, seconds: float) -> Motion:
        """End any utterance, and listen for so long."""
        self.queue_idle(seconds)
        return self._ready()

    def finish(self) -> Motion:
        """End the stream, and return the rest of it."""
        rest, self._finished = self.flush(), True
        return rest

    def cue(
        self, name: str | Cue, at: float | None = None, *, now: float | None = None, **options: Any
    ) -> Cue:
        """Make a gesture with its stroke `at` that time, or else as soon as it can; say when.

        now      the playback time, if audio was pushed ahead of it. Nothing before it changes.
        options  those of a `Cue`
        """
        self._check_open()
        cue = replace(name, **options) if isinstance(name, Cue) else Cue(name, 0, **options)
        if at is not None:
            cue = replace(cue, at=at)
        timed = at is not None or isinstance(name, Cue)
        if now is None and timed and cue.at * FPS < self._showing.frames:
            self._frame_at("at", cue.at)
            first = self._floor  # the caller is ahead of playback, and has not said how far
        else:
            first = self._first_to_change(now)
        _check_seconds("a cue's time", cue.at, longest=self.time + MAX_SECONDS)
        if len(self._showing.edit) >= MAX_CUES:
            raise GesticulateError(f"a stream holds at most {MAX_CUES} recent and coming cues")
        placed = self._showing.edit.add(cue, first)
        self._showing.go_back(placed.frames.start)
        return replace(cue, at=placed.stroke / FPS)

    def adjust(
        self, *, energy: float | None = None, style: str | None = None, now: float | None = None
    ) -> None:
        """Change the energy or the style from `now` on, or else from the next frame to return."""
        self._check_open()
        style = self._style if style is None else style
        energy = self._energy if energy is None else energy
        conditions, first = manner(self._model, style, energy), self._first_to_change(now)
        self._style, self._energy = style, energy
        self._change_manner(first, conditions)
        self._showing.go_back(first)
        self._planner.cut(first)

    def interrupt(self, at: float) -> None:
        """Playback was cut there: drop later audio and cues, and go on from that pose."""
        self._check_open()
        frame = self._frame_at("at", at)
        self._hearing.close()  # so that its last frames are there to keep
        if at > self.time:
            self._hearing.idle(at - self.time)
        self._hearing.cut(frame, at)
        self._hearing.close()
        self._change_manner(frame, manner(self._model, self._style, self._energy))
        self._showing.go_back(frame)
        self._showing.edit.cut(frame)
        self._planner.cut(frame)

    # A server calls these, which only note what is to be done, and then `advance`.

    def queue(self, samples: ArrayLike | bytes) -> None:
        self._check_open()
        self._hearing.hear(samples)

    def queue_flush(self) -> None:
        self._check_open()
        self._hearing.close()

    def queue_idle(self, seconds: float) -> None:
        self._check_open()
        _check_seconds("the time to idle", seconds)
        self._hearing.idle(seconds)

    @property
    def due(self) -> bool:
        """Whether `advance` has frames to make."""
        return self._can_plan or self._next_piece > 0

    @property
    def _can_plan(self) -> bool:
        planner = self._planner
        caught_up = self._showing.frames + LONGEST_PIECE > planner.settled.stop
        return caught_up and self._hearing.reaches(planner.settled.stop, planner.ahead)

    @property
    def _showable(self) -> int:
        return min(self._planner.settled.stop, self._hearing.frames)

    @property
    def _manner(self) -> dict[str, Floats]:
        return self._manners[max(f for f in self._manners if f <= self._planner.settled.stop)]

    def _ready(self) -> Motion:
        first, pieces = self._showing.frames, []
        while self.due:
            pieces += advance([self])
        return self._joined(pieces, first)

    @staticmethod
    def _joined(pieces: list[Motion], first: int) -> Motion:
        return replace(Motion.concatenate(pieces), start=first / FPS)

    @property
    def _next_piece(self) -> int:
        return max(0, min(self._showable - self._showing.frames, LONGEST_PIECE))

    def _deliver(self, shown: Animation) -> Motion:
        frames = slice(first := self._showing.frames - len(shown), self._showing.frames)
        motion = Motion.from_animation(shown)
        motion.poses[:, 3 * JAW] = loudness_to_jaw(self._hearing.loudness(frames))

        self._floor = max(self._floor, frames.stop - MEMORY_SECONDS * FPS)
        needed = self._showing.forget(self._floor) - self._model.preset.windows.live_past
        self._planner.settled.forget(needed)
        self._hearing.forget(needed)
        return replace(motion, start=first / FPS)

    def _change_manner(self, first: int, conditions: dict[str, Floats]) -> None:
        oldest = max(frame for frame in self._manners if frame <= self._floor)
        kept = {frame: each for frame, each in self._manners.items() if oldest <= frame < first}
        self._manners = kept | {first: conditions}

    def _first_to_change(self, now: float | None) -> int:
        return self._showing.frames if now is None else self._frame_at("now", now)

    def _frame_at(self, meaning: str, time: float) -> int:
        _check_seconds(meaning, time, longest=self.time + MAX_SECONDS)
        if (frame := math.floor(time * FPS + 1e-6)) < self._floor:
            raise GesticulateError(
                f"{time:g} s is too long ago: a stream remembers its last {MEMORY_SECONDS} s"
            )
        return frame

    def _check_open(self) -> None:
        if self._finished:
            raise GesticulateError("this stream is finished")


def advance(streams: Sequence[Stream]) -> list[Motion]:
    """The next few frames of each stream, or none. Those of one model are made in one batch."""
    planning: dict[tuple[int, int], list[Any]] = defaultdict(list)
    showing = defaultdict(list)
    for stream in streams:
        if stream._can_plan:
            alike = planning[id(stream._model), stream._planner.size]
            alike.append((stream._planner, stream._hearing, stream._manner))
    for parts in planning.values():
        plan_together(*zip(*parts, strict=True))

    for stream in streams:
        if count := stream._next_piece:
            showing[id(stream._model), count].append(stream)
    made: dict[Stream, Motion] = {}
    for (_, count), batch in showing.items():
        shown = show_together([stream._showing for stream in batch], count)
        made |= {stream: stream._deliver(each) for stream, each in zip(batch, shown, strict=True)}
    return [made.get(stream) or stream._joined([], stream._showing.frames) for stream in streams]


def _check_live(model: Manifest) -> None:
    preset = model.preset
    if (
        not model.hears_prosody_alone
        or preset.channels.fps != FPS
        or preset.windows.live_frames % preset.network.frame_multiple
        or not (preset.augmentation.with_horizon or preset.augmentation.live)
    ):
        raise GesticulateError(
            "this model cannot stream: that takes one that was trained as compact is, "
            "on the prosody of speech alone, at 30 fps"
        )


def _check_seconds(
    meaning: str, value: object, shortest: float = 0, longest: float = MAX_SECONDS
) -> None:
    if not isinstance(value, Real) or not shortest <= float(value) <= longest:
        raise GesticulateError(
            f"{meaning} must be from {shortest:g} to {longest:g} seconds, not {value!r}"
        )
