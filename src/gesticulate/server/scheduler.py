"""Making every stream's frames, in batches, earliest deadline first.

It runs on the event loop. A batch takes milliseconds and new audio would wait for it anyway,
so a thread would add nothing but locks and contention for the GIL.
"""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from gesticulate.motion import Motion
from gesticulate.runtime.stream import Stream, advance
from gesticulate.server.messages import Start, encode
from gesticulate.server.poser import Poser
from gesticulate.server.timeline import MARGIN_SECONDS, Timeline

URGENT_SECONDS = 0.35
"""Frames that playback needs later than this are made only when no stream needs any sooner."""
LEISURE_BATCH = 2
"""Streams in a batch that is not urgent. One that is may have to wait for it."""
UNSENT = 32
"""Messages waiting for a slow reader, at which its stream gets no more frames."""
_TICK_SECONDS = MARGIN_SECONDS / 2
_BREATH_SECONDS = 0.001

Listener = Callable[[Motion, float], None]
"""Takes new frames, and the playback time."""


class Channel:
    """One client's stream, and the messages on their way to it."""

    def __init__(self, stream: Stream, start: Start, poser: Poser) -> None:
        self.poser = poser
        self.outbox: asyncio.Queue[str | Exception | None] = asyncio.Queue()
        """None follows the last message, and an exception stands for a fault."""
        self.timeline = Timeline(stream, start, self.tell, time.perf_counter)

    def tell(self, kind: str, **fields: Any) -> None:
        self.outbox.put_nowait(encode(kind, **fields))


class Scheduler:
    def __init__(self, listener: Listener | None = None) -> None:
        """`listener` follows the newest channel."""
        self.channels: list[Channel] = []
        self.woken = asyncio.Event()
        """Set it when a channel may have work."""
        self._listener = listener
        self._next_tick = 0.0

    async def run(self) -> None:
        while True:
            self.woken.clear()
            if self.step():
                await asyncio.sleep(_BREATH_SECONDS)  # for the sockets to be read and written
                continue
            pause = self._next_tick - time.perf_counter() if self.channels else None
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self.woken.wait()

    def step(self) -> bool:
        """Make one batch, if there is any to make."""
        if time.perf_counter() >= self._next_tick:  # together, so that listening is batched too
            self._next_tick = time.perf_counter() + _TICK_SECONDS
            for channel in list(self.channels):
                with self._guarding([channel]):
                    channel.timeline.tick()
        if batch := self._most_urgent():
            with self._guarding(batch):
                self._advance(batch)
        for channel in list(self.channels):
            if channel.timeline.finished and not channel.timeline.stream.due:
                self._end(channel, None)
        return bool(batch)

    def _most_urgent(self) -> list[Channel]:
        due = [c for c in self.channels if c.timeline.stream.due and c.outbox.qsize() < UNSENT]
        urgent = [channel for channel in due if channel.timeline.slack < URGENT_SECONDS]
        return urgent or sorted(due, key=lambda channel: channel.timeline.slack)[:LEISURE_BATCH]

    def _advance(self, batch: list[Channel]) -> None:
        by_rig: dict[Poser, dict[Channel, Motion]] = defaultdict(dict)
        for channel, motion in zip(batch, advance([c.timeline.stream for c in batch]), strict=True):
            if len(motion):
                channel.timeline.made(motion.start, len(motion))
                by_rig[channel.poser][channel] = motion
        for poser, made in by_rig.items():
            with self._guarding(made):
                self._send(poser, made)

    def _send(self, poser: Poser, made: dict[Channel, Motion]) -> None:
        frames, first = poser.frames(Motion.concatenate(made.values())), 0
        for channel, motion in made.items():
            own = {key: values[first : first + len(motion)] for key, values in frames.items()}
            channel.tell("poses", start=motion.start, now=channel.timeline.now, **own)
            first += len(motion)
            if self._listener and channel is self.channels[-1]:
                self._listener(motion, channel.timeline.now)

    @contextmanager
    def _guarding(self, channels: Iterable[Channel]) -> Iterator[None]:
        """A fault of ours ends the streams that it may have damaged, and not the server."""
        try:
            yield
        except Exception as error:
            logging.getLogger(__name__).exception("making poses failed")
            for channel in channels:
                self._end(channel, error)

    def _end(self, channel: Channel, fault: Exception | None) -> None:
        self.remove(channel)
        channel.outbox.put_nowait(fault)

    def remove(self, channel: Channel) -> None:
        with suppress(ValueError):
            self.channels.remove(channel)
