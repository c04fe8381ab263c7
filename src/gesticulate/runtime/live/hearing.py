"""Audio and idling, laid end to end, as the prosody of each frame."""

from copy import copy

import numpy as np
from numpy.typing import ArrayLike

from gesticulate.arrays import Floats, spans
from gesticulate.audio.feed import Feed
from gesticulate.audio.prosody import FEATURES, RATE, Prosody
from gesticulate.audio.source import BLOCK_SAMPLES
from gesticulate.body.smplx import FPS
from gesticulate.runtime.live.tape import Tape

_IDLE, _LAST = len(FEATURES), len(FEATURES) + 1
"""Beside the features: whether a frame is idling, and whether it ends an utterance."""


class Hearing:
    def __init__(self, sample_rate: int, past: int) -> None:
        """It begins after `past` frames of silence."""
        self._tape = Tape(np.zeros((past, _LAST + 1)))
        self._start(0, sample_rate)

    @property
    def frames(self) -> int:
        return self._tape.stop

    @property
    def time(self) -> float:
        return self._origin / FPS + self._feed.seconds

    def hear(self, samples: ArrayLike | bytes) -> None:
        self._append(self._prosody.push(self._feed.push(samples)), idle=False)

    def close(self) -> None:
        """End an utterance: its last frames must not wait for the audio after them."""
        if (missing := round(self.time * FPS) - self.frames) > 0:
            ahead = copy(self._prosody).push(np.zeros(RATE // 5, np.float32))
            self._tape.extend(_flagged(ahead[self.frames - self._measured :][:missing], False))
        self._tape[self.frames - 1 : self.frames][:, _LAST] = 1

    def idle(self, seconds: float) -> None:
        self.close()
        self._hear_silence(seconds)
        missing = max(0, round(self.time * FPS) - self.frames)
        self._tape.extend(_flagged(np.zeros((missing, len(FEATURES))), True))
        self.close()

    def cut(self, frame: int, time: float) -> None:
        """Drop what came after `time`, which falls in `frame`."""
        self._tape.cut(frame)
        self._start(frame, self._feed.rate)
        self._hear_silence(max(0, time - frame / FPS))

    def forget(self, frame: int) -> None:
        self._tape.forget(frame)

    def reaches(self, frame: int, ahead: int) -> bool:
        """Whether `ahead` frames from `frame` on are heard, or all that their utterance has."""
        return frame + ahead <= self.frames or 1 in self._tape[frame : self.frames][:, _LAST]

    def window(self, frame: int, past: int, ahead: int, size: int) -> tuple[Floats, Floats]:
        """The `speech` and `heard` conditions of `size` frames, `past` of them before `frame`.

        It hears `ahead` frames on, but never beyond the utterance. An idling body expects silence.
        """
        rows = self._tape[frame - past : frame + ahead]
        idling = rows[past, _IDLE]
        rows = rows[: past + 1 + np.append(rows[past:, _LAST] > 0, True).argmax()]
        speech, heard = np.zeros((size, _IDLE), np.float32), np.zeros((size, 1), np.float32)
        speech[: len(rows)], heard[: size if idling else len(rows)] = rows[:, :_IDLE], 1
        return speech, heard

    def prosody(self, frames: slice) -> Floats:
        return self._tape[frames][:, :_IDLE]

    def _start(self, frame: int, sample_rate: int) -> None:
        self._origin = self._measured = frame
        self._feed, self._prosody = Feed(sample_rate, RATE), Prosody()
        self._unrounded = 0.0

    def _hear_silence(self, seconds: float) -> None:
        samples = round(wanted := seconds * self._feed.rate + self._unrounded)
        self._unrounded = wanted - samples
        for span in spans(samples, BLOCK_SAMPLES):
            silence = self._feed.push(np.zeros(span.stop - span.start, np.float32))
            self._append(0 * self._prosody.push(silence), idle=True)

    def _append(self, measured: Floats, idle: bool) -> None:
        """Less the frames that `close` has already stood in for."""
        fresh = measured[self.frames - self._measured :]
        self._measured += len(measured)
        if len(fresh):
            self._tape.extend(_flagged(fresh, idle))


def _flagged(features: Floats, idle: bool) -> Floats:
    rows = np.zeros((len(features), _LAST + 1), np.float32)
    rows[:, :_IDLE], rows[:, _IDLE] = features, idle
    return rows
