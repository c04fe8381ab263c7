"""Audio and idling, laid end to end, as a `Listener`'s row for each frame."""

import numpy as np
from numpy.typing import ArrayLike

from gesticulate.arrays import Floats, spans
from gesticulate.audio.feed import Feed
from gesticulate.audio.listener import WIDTH, Listener
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import BLOCK_SAMPLES
from gesticulate.body.smplx import FPS
from gesticulate.face.voice import AROUND, Voice
from gesticulate.runtime.live.tape import Tape

_IDLE, _LAST = WIDTH, WIDTH + 1
"""Beside the features: whether a frame is idling, and whether it ends an utterance."""


class Hearing:
    def __init__(self, sample_rate: int, past: int, speech_only: bool = False) -> None:
        """It begins after `past` frames of silence."""
        self._speech_only = speech_only
        self._tape = Tape(np.zeros((past, _LAST + 1)))
        self._start(0, sample_rate)

    @property
    def frames(self) -> int:
        return self._tape.stop

    @property
    def time(self) -> float:
        return self._origin / FPS + self._feed.seconds

    def hear(self, samples: ArrayLike | bytes) -> None:
        self._append(self._listener.push(self._feed.push(samples)), idle=False)

    def close(self) -> None:
        """End an utterance: its last frames must not wait for the audio after them."""
        if (missing := round(self.time * FPS) - self.frames) > 0:
            ahead = self._listener.copy().push(np.zeros(RATE // 10, np.float32))
            self._tape.extend(_flagged(ahead[self.frames - self._measured :][:missing], False))
        self._tape[self.frames - 1 : self.frames][:, _LAST] = 1

    def idle(self, seconds: float) -> None:
        self.close()
        self._hear_silence(seconds)
        missing = max(0, round(self.time * FPS) - self.frames)
        self._tape.extend(_flagged(np.zeros((missing, WIDTH)), True))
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
        """The rows and the `heard` condition of `size` frames, `past` of them before `frame`.

        It hears `ahead` frames on, but never beyond the utterance. An idling body expects silence.
        """
        rows = self._tape[frame - past : frame + ahead]
        idling = rows[past, _IDLE]
        rows = rows[: past + 1 + np.append(rows[past:, _LAST] > 0, True).argmax()]
        speech, heard = np.zeros((size, _IDLE), np.float32), np.zeros((size, 1), np.float32)
        speech[: len(rows)], heard[: size if idling else len(rows)] = rows[:, :_IDLE], 1
        return speech, heard

    def row(self, frame: int) -> Floats:
        return self._tape[frame : frame + 1][0]

    def voice(self, frames: slice, hop: int, ahead: int, mood: ArrayLike) -> Voice:
        """For a face, which hears as far ahead as the plan that settled each frame did."""
        first = frames.start // hop * hop + AROUND[0]
        rows, last = self._tape[first : frames.stop + ahead], []
        ends = [*(np.flatnonzero(rows[:, _LAST]) + first).tolist(), self.frames - 1]
        for frame in range(frames.start, frames.stop):
            start = frame // hop * hop
            last.append(max(frame, min(start + ahead - 1, next(e for e in ends if e >= start))))
        own = np.arange(frames.start - first, frames.stop - first)
        return Voice.at(rows, own, np.array(last) - first, mood)

    def _start(self, frame: int, sample_rate: int) -> None:
        self._origin = self._measured = frame
        self._feed, self._listener = Feed(sample_rate, RATE), Listener(self._speech_only)
        self._unrounded = 0.0

    def _hear_silence(self, seconds: float) -> None:
        samples = round(wanted := seconds * self._feed.rate + self._unrounded)
        self._unrounded = wanted - samples
        for span in spans(samples, BLOCK_SAMPLES):
            silence = self._feed.push(np.zeros(span.stop - span.start, np.float32))
            self._append(self._listener.push(silence, skip=True), idle=True)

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
