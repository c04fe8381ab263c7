"""A stream tied to the wall clock: where playback is, when to listen, and when speech stalled."""

import math
from collections.abc import Callable
from typing import Any, Protocol

from gesticulate.body.smplx import FPS
from gesticulate.errors import GesticulateError
from gesticulate.runtime.stream import Stream
from gesticulate.server.limits import LIMITS
from gesticulate.server.stream.messages import Adjust, CueRequest, Start

STALL_SECONDS = 0.5
"""A shorter gap in the audio is jitter."""
MARGIN_SECONDS = 0.1
"""The time allowed, beyond the lookahead, to make a pose and deliver it."""
CHANGE_SECONDS = 0.05
"""From a cue's arrival to the first frame that it may change."""
_IDLE_SECONDS = 2 / FPS


class Tell(Protocol):
    def __call__(self, kind: str, **fields: Any) -> None:
        """Send the client a message."""


class Timeline:
    """Queues a client's audio and requests on its stream. Report the frames made to `made`."""

    def __init__(self, stream: Stream, start: Start, tell: Tell, wall: Callable[[], float]) -> None:
        self.stream, self._tell, self._wall = stream, tell, wall
        self._rate, self._idles = start.sample_rate, start.idle
        self._lead = start.lookahead + MARGIN_SECONDS
        self._origin = self._last_heard = wall()
        self._made = 0.0
        self._samples, self._odd_byte = 0, b""
        self._speaking = self._revising = self.finished = False

    @property
    def now(self) -> float:
        """The playback time. It cannot be past the audio, though the clock may run on."""
        return min(self._clock, self.stream.time)

    @now.setter
    def now(self, time: float) -> None:
        self._origin = self._wall() - min(time, self.stream.time)

    @property
    def _clock(self) -> float:
        return self._wall() - self._origin

    @property
    def slack(self) -> float:
        """Seconds until playback needs the next frames."""
        return 0 if self._revising else self._made - self._clock

    def made(self, start: float, frames: int) -> None:
        self._made, self._revising = start + frames / FPS, False

    def hear(self, pcm: bytes) -> None:
        count, odd = divmod(len(pcm := self._odd_byte + pcm), 2)
        pcm, self._odd_byte = pcm[: 2 * count], pcm[len(pcm) - odd :]
        if not count:
            return
        if self.finished:
            raise GesticulateError("audio came after finish")
        if self.stream.time + count / self._rate - min(self.now, self._made) > LIMITS.seconds_ahead:
            raise GesticulateError(f"over {LIMITS.seconds_ahead} s of audio is ahead of playback")
        if not self._idles:
            self.now = self._clock  # with nothing to fill a pause, playback waits through it
        if not self._speaking:
            self._listen()
            self._speaking = True
            self._tell("utterance", start=self.stream.time, sample=self._samples)
        self.stream.queue(pcm)
        self._samples, self._last_heard = self._samples + count, self._wall()

    def flush(self) -> None:
        if self._speaking:
            self.stream.queue_flush()
            self._speaking = False
            self._tell("listening", start=self.stream.time)

    def finish(self) -> None:
        self.flush()
        self.finished = True

    def interrupt(self, at: float | None) -> None:
        at = min(self.now + CHANGE_SECONDS if at is None else at, self.stream.time)
        self.stream.interrupt(at=at)
        self._speaking, self._odd_byte = False, b""
        self._made, self.now = min(self._made, at), min(self._clock, at)
        self._tell("listening", start=self.stream.time)
        self._listen()

    def cue(self, cue: CueRequest) -> None:
        now = self._soonest(cue.now)
        made = self.stream.cue(**cue.model_dump(exclude={"type", "now"}), now=now)
        self._revising = True
        self._tell("cued", name=made.name, at=made.at)

    def adjust(self, change: Adjust) -> None:
        manner = change.model_dump(exclude={"type", "now"})
        self.stream.adjust(**manner, now=self._soonest(change.now))
        self._revising = True

    def tick(self) -> None:
        """Keep motion coming when audio does not. Call it at least every `MARGIN_SECONDS / 2`."""
        self._revising &= self.stream.due
        if not self._idles or self.finished:
            return
        silent = self._wall() - self._last_heard > STALL_SECONDS
        if self._speaking and silent and self._clock > self.stream.time - self._lead:
            self.flush()
            self.now = min(self._clock, self._made)
        if not self._speaking:
            self._listen()

    def _soonest(self, now: float | None) -> float:
        if now is not None:
            self.now = now
        return min(self.now + CHANGE_SECONDS, self.stream.time)

    def _listen(self) -> None:
        if not self._idles:
            return
        if self._clock > self._made + STALL_SECONDS:  # the client has had to wait: so do we
            self.now = self._made
        if (lack := self._clock + self._lead - self.stream.time) > 0:
            self.stream.queue_idle(math.ceil(lack / _IDLE_SECONDS) * _IDLE_SECONDS)
