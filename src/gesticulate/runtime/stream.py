"""Gestures for audio as it comes, through a whole conversation."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gesticulate.arrays import Floats
from gesticulate.audio.source import MAX_SECONDS
from gesticulate.body.smplx import FPS
from gesticulate.conditions.declared.mood import arousal_in, chosen_mood
from gesticulate.constraints.joins import Past, fading_from, fading_into, stepping_into
from gesticulate.constraints.posture import stance_channels
from gesticulate.cues.cue import Cue
from gesticulate.cues.points import parse_point
from gesticulate.errors import GesticulateError
from gesticulate.motion import Motion
from gesticulate.representation.space import Space
from gesticulate.runtime.denoiser import Backend
from gesticulate.runtime.finish import Finisher
from gesticulate.runtime.folder import Manifest
from gesticulate.runtime.live.hearing import Hearing
from gesticulate.runtime.live.planning import Planner, plan_together
from gesticulate.runtime.live.playout import Playout, play_together
from gesticulate.runtime.options import Options, check_seconds
from gesticulate.runtime.staging import Staging
from gesticulate.settings import LIVE_PAST

DEFAULT_LOOKAHEAD = 0.1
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
        denoiser: Backend,
        space: Space,
        options: Options,
        sample_rate: int,
        seed: int,
    ) -> None:
        preset, before = model.preset, options.continue_from
        self._model, self._space, self._options = model, space, options
        self._finished, self._floor = False, 0
        self._manners = {0: options}
        """By the frame from which each holds."""
        past = (
            Past.at_rest(space, LIVE_PAST) if before is None else Past.of(before, space, LIVE_PAST)
        )
        lookahead = options.lookahead or DEFAULT_LOOKAHEAD
        self._hearing = Hearing(sample_rate, LIVE_PAST, preset.conditions.speech_only)
        self._staging = staging = Staging(options, space, preset, past)
        known = staging.familiar(past.channels)
        self._planner = Planner(preset, denoiser, space, known, seed, lookahead)
        finisher = Finisher(space, past, seed)
        self._playout = Playout(
            self._planner, self._hearing, space.normalisation, staging, finisher
        )
        self._playout.mood = chosen_mood(options.mood)
        every, joins = np.arange(space.layout.count), self._playout.joins
        if before is None and options.rest_ends:
            joins.append(fading_from(staging.rest_at(0), every))
        elif before is not None and (options.in_place or options.planted or staging.is_unfamiliar):
            staged = every if staging.is_unfamiliar else stance_channels(space.layout)
            joins.append(fading_from(past.channels[-1], staged))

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

    def come_to_rest(self, earliest: float = 0) -> Motion:
        """End the stream in the rest pose: now, or once its gestures are over, and not before the
        time `earliest`. Return its last second again, and whatever follows."""
        ends = ((each.frames.stop + 1) / FPS for each in self._staging.gestures.constraints)
        self.queue_idle(max(self.time, earliest, *ends) - self.time)
        rest = self._staging.rest_at(self._hearing.frames)
        ending = [fading_into(rest, self._hearing.frames)]
        if self._options.continue_from is not None and not self._options.planted:
            ending.append(stepping_into(rest, self._space, self._hearing.frames))
        self._playout.joins += ending
        self._playout.go_back(max(0, ending[0].frames.start))
        return self.finish()

    def cue(
        self, name: str | Cue, at: float | None = None, *, now: float | None = None, **options: Any
    ) -> Cue:
        """Make a gesture with its stroke `at` that time, or else as soon as it can; say when.

        now      the playback time, if audio was pushed ahead of it. Nothing before it changes.
        options  those of a `Cue`
        """
        self._check_open()
        options = getattr(name, "options", {}) | options  # as `LiveWords` gives them
        cue = replace(name, **options) if isinstance(name, Cue) else Cue(name, 0, **options)
        if at is not None:
            cue = replace(cue, at=at)
        timed = at is not None or isinstance(name, Cue)
        if now is None and timed and cue.at * FPS < self._playout.frames:
            self._frame_at("at", cue.at)
            first = self._floor  # the caller is ahead of playback, and has not said how far
        else:
            first = self._first_to_change(now)
        check_seconds("a cue's time", cue.at, longest=self.time + MAX_SECONDS)
        if len(self._staging.gestures) >= MAX_CUES:
            raise GesticulateError(f"a stream holds at most {MAX_CUES} recent and coming cues")
        placed = self._staging.gestures.add(cue, first)
        self._playout.go_back(placed.constraint.frames.start)
        return replace(cue, at=placed.stroke / FPS)

    def adjust(self, *, now: float | None = None, look_at: Any = None, **manner: Any) -> None:
        """Change the `energy`, `style`, `mood` or `look_at` from `now`, or the next frame, on."""
        self._check_open()
        if others := manner.keys() - self._options.manner.keys():
            raise TypeError(f"adjust() got an unexpected keyword argument {others.pop()!r}")
        options = replace(self._options, **{k: v for k, v in manner.items() if v is not None})
        self._model.encode_manner(options.manner)  # refuses a manner that the model lacks
        first = self._first_to_change(now)
        if look_at is not None:
            self._staging.looks.turn(first, self._staging.local(parse_point(look_at)))
        self._options = options
        self._change_manner(first)
        self._playout.go_back(first)
        self._playout.mood = chosen_mood(options.mood)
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
        self._change_manner(frame)
        self._playout.go_back(frame)
        self._staging.gestures.cut(frame)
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
        check_seconds("the time to idle", seconds)
        self._hearing.idle(seconds)

    @property
    def due(self) -> bool:
        """Whether `advance` has frames to make."""
        return self._can_plan or self._next_piece > 0

    @property
    def _can_plan(self) -> bool:
        planner = self._planner
        caught_up = self._playout.frames + LONGEST_PIECE > planner.settled.stop
        return caught_up and self._hearing.reaches(planner.settled.stop, planner.ahead)

    @property
    def _showable(self) -> int:
        return min(self._planner.settled.stop, self._hearing.frames)

    @property
    def _manner(self) -> dict[str, Floats]:
        frame = self._planner.settled.stop
        options = self._manners[max(first for first in self._manners if first <= frame)]
        arousal = arousal_in(self._hearing.row(frame), options.mood, self._model.preset)
        return self._model.roused(self._model.encode_manner(options.manner), arousal)

    def _ready(self) -> Motion:
        first, pieces = self._playout.frames, []
        while self.due:
            pieces += advance([self])
        return self._joined(pieces, first)

    @staticmethod
    def _joined(pieces: list[Motion], first: int) -> Motion:
        return replace(Motion.concatenate(pieces), start=first / FPS)

    @property
    def _next_piece(self) -> int:
        return max(0, min(self._showable - self._playout.frames, LONGEST_PIECE))

    def _forget(self) -> None:
        self._floor = max(self._floor, self._playout.frames - MEMORY_SECONDS * FPS)
        needed = self._playout.forget(self._floor) - LIVE_PAST
        self._planner.settled.forget(needed)
        self._hearing.forget(needed)

    def _change_manner(self, first: int) -> None:
        oldest = max(frame for frame in self._manners if frame <= self._floor)
        kept = {frame: each for frame, each in self._manners.items() if oldest <= frame < first}
        self._manners = kept | {first: self._options}

    def _first_to_change(self, now: float | None) -> int:
        return self._playout.frames if now is None else self._frame_at("now", now)

    def _frame_at(self, meaning: str, time: float) -> int:
        check_seconds(meaning, time, longest=self.time + MAX_SECONDS)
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
    playing = defaultdict(list)
    for stream in streams:
        if stream._can_plan:
            alike = planning[id(stream._model), stream._planner.size]
            alike.append((stream._planner, stream._hearing, stream._manner))
    for parts in planning.values():
        plan_together(*zip(*parts, strict=True))

    for stream in streams:
        if count := stream._next_piece:
            playing[id(stream._model), count].append(stream)
    made: dict[Stream, Motion] = {}
    for (_, count), batch in playing.items():
        pieces = play_together([stream._playout for stream in batch], count)
        made.update(zip(batch, pieces, strict=True))
    for stream in made:
        stream._forget()
    return [made.get(stream) or stream._joined([], stream._playout.frames) for stream in streams]


def check_live(model: Manifest) -> None:
    preset = model.preset
    if (
        not model.hears_prosody_alone
        or preset.channels.fps != FPS
        or not (preset.augmentation.with_horizon or preset.augmentation.live)
    ):
        raise GesticulateError(
            "this model cannot stream: that takes one that was trained as compact is, "
            "on the prosody of speech alone, at 30 fps"
        )
