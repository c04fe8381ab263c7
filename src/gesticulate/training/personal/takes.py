"""A user's folder: read it, name what is wrong with it, and hold some of it back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.corpora.conversion import trimmed
from gesticulate.corpora.layouts import find_recordings
from gesticulate.corpora.recording import Recording
from gesticulate.errors import GesticulateError
from gesticulate.evaluation.likeness import WINDOW
from gesticulate.evaluation.movement import wrist_speed
from gesticulate.evaluation.trace import Trace
from gesticulate.motion import Motion
from gesticulate.progress import Progress
from gesticulate.training.pool import IDLE_STYLE

DEFAULT_STYLE = "personal"
MIN_SECONDS, MAX_MINUTES = 30, 120
HELD_SHARE, HELD_SECONDS = 0.1, (9, 60)
"""Of the takes, and at least and at most."""
STILL_WRISTS = 0.02
"""Metres a second. Someone who talks with their hands has ten times that."""
SILENT = 1e-4
PROBLEMS_SHOWN = 3


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A take, or part of one."""

    name: str
    style: str
    motion: Motion
    samples: Floats | None = None
    """At `RATE`. Idling has none."""

    def __len__(self) -> int:
        return len(self.motion)

    def __getitem__(self, frames: slice) -> Excerpt:
        start, stop, _ = frames.indices(len(self))
        motion = Motion(self.motion.poses[frames], self.motion.trans[frames])
        sound = slice(start * RATE // FPS, -(-stop * RATE // FPS))
        samples = None if self.samples is None else self.samples[sound]
        return replace(self, motion=motion, samples=samples)

    @property
    def audio(self) -> Audio:
        assert self.samples is not None
        return Audio.open((self.samples, RATE))


@dataclass(frozen=True)
class Takes:
    training: list[Excerpt]
    held: list[Excerpt]
    """Never trained on, to measure with."""
    idling: list[Excerpt]
    voices: list[Path]
    """Sound without motion, which the motion is re-timed to."""
    too_short: list[str]

    @staticmethod
    def read(folder: Path, shortest: int, progress: Progress) -> Takes:
        """`shortest` is the fewest frames that can be trained on."""
        recordings = find_recordings(folder)
        clips, too_short, problems = [], [], []
        for done, recording in enumerate(recordings, 1):
            try:
                motion, samples, frames = trimmed(recording)
                if frames < shortest:
                    too_short.append(recording.name)
                elif motion is not None:
                    clips.append(_checked(recording, motion, samples))
            except GesticulateError as error:
                problems.append(f"{recording.name}: {error}")
            if seconds(clips) > 60 * MAX_MINUTES:
                raise GesticulateError(
                    f"{folder} has over {MAX_MINUTES} minutes of takes: "
                    "choose some, or use `data prepare` and `train --init`"
                )
            progress("Reading", done / len(recordings))
        if problems:
            more = len(problems) - PROBLEMS_SHOWN
            shown = problems[:PROBLEMS_SHOWN] + [f"and {more} more"] * (more > 0)
            raise GesticulateError("; ".join(shown))

        speaking = [clip for clip in clips if clip.style != IDLE_STYLE]
        if seconds(speaking) < MIN_SECONDS:
            raise GesticulateError(
                f"too little data: {folder} has {seconds(speaking):.1f} s of motion with audio"
                + f" in takes of {shortest / FPS:.1f} s or more" * bool(too_short)
                + f", and it needs {MIN_SECONDS} s; a minute is better"
            )
        idling = [clip for clip in clips if clip.style == IDLE_STYLE]
        voices = [recording.source for recording in recordings if not recording.motion]
        return Takes(*hold_back(speaking, shortest), idling, voices, too_short)


def hold_back(clips: Sequence[Excerpt], shortest: int) -> tuple[list[Excerpt], list[Excerpt]]:
    """Clips to train on, and to measure with: the end of the longest, and more if that is short."""
    wanted = round(FPS * np.clip(HELD_SHARE * seconds(clips), *HELD_SECONDS))
    training, held = [], []
    for clip in sorted(clips, key=len, reverse=True):
        cut = len(clip) - max(wanted, WINDOW) if wanted > 0 else len(clip)
        cut = cut if cut >= shortest else 0
        training.append(clip[:cut])
        held.append(clip[cut:])
        wanted -= len(clip) - cut
    return list(filter(len, training)), list(filter(len, held))


def seconds(clips: Sequence[Excerpt]) -> float:
    return sum(map(len, clips)) / FPS


def _checked(recording: Recording, motion: Motion, samples: Floats | None) -> Excerpt:
    style = recording.style or DEFAULT_STYLE
    if style == IDLE_STYLE:
        return Excerpt(recording.name, style, motion)
    if samples is None:
        raise GesticulateError(
            f"it has no audio of the same name (idling goes in a folder called style={IDLE_STYLE})"
        )
    if np.ptp(samples) < SILENT:
        raise GesticulateError("its audio is silent")
    if (speed := wrist_speed(Trace(motion)).mean()) < STILL_WRISTS:
        raise GesticulateError(f"it does not move: its wrists go at {100 * speed:.1f} cm/s")
    return Excerpt(recording.name, style, motion, samples)
