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
from gesticulate.server.poses import Poses
from gesticulate.server.rigs import Poser
from gesticulate.server.stream.messages import Start, encode
from gesticulate.server.stream.timeline import MARGIN_SECONDS, Timeline

URGENT_SECONDS = 0.35
"""Frames that playback needs later than this are made only when no stream needs any sooner."""
LEISURE_BATCH = 2
"""The most streams in a batch that is not urgent, since an urgent one may have to wait for it."""
UNSENT = 32
"""Messages waiting for a slow reader, at which its stream gets no more frames."""
_TICK_SECONDS = MARGIN_SECONDS / 2
_BREATH_SECONDS = 0.001

Listener = Callable[[Motion, float], None]
"""Takes new frames, and the playback time."""


class Session:
    """One client's stream, and the messages on their way to it."""

    def __init__(self, stream: Stream, start: Start, poser: Poser) -> None:
        self.poser, self._binary = poser, start.encoding == "binary"
        self.outbox: asyncio.Queue[str | bytes | Exception | None] = asyncio.Queue()
        """None follows the last message, and an exception stands for a fault."""
        self.timeline = Timeline(stream, start, self.tell, time.perf_counter)

    def tell(self, kind: str, **fields: Any) -> None:
        self.outbox.put_nowait(encode(kind, **fields))

    def show(self, start: float, poses: Poses) -> None:
        if self._binary:
            self.outbox.put_nowait(poses.pack(start, self.timeline.now))
        else:
            self.tell("poses", start=start, now=self.timeline.now, **poses.as_lists())


class Scheduler:
    def __init__(self, listener: Listener | None = None) -> None:
        """`listener` follows the newest session."""
        self.sessions: list[Session] = []
        self.woken = asyncio.Event()
        """Set it when a session may have work."""
        self._listener = listener
        self._next_tick = 0.0

    async def run(self) -> None:
        while True:
            self.woken.clear()
            if self.step():
                await asyncio.sleep(_BREATH_SECONDS)  # for the sockets to be read and written
                continue
            pause = self._next_tick - time.perf_counter() if self.sessions else None
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self.woken.wait()

    def step(self) -> bool:
        """Make one batch, if there is any to make."""
        if time.perf_counter() >= self._next_tick:  # together, so that listening is batched too
            self._next_tick = time.perf_counter() + _TICK_SECONDS
            for session in list(self.sessions):
                with self._guarding([session]):
                    session.timeline.tick()
        if batch := self._most_urgent():
            with self._guarding(batch):
                self._advance(batch)
        for session in list(self.sessions):
            if session.timeline.finished and not session.timeline.stream.due:
                self._end(session, None)
        return bool(batch)

    def _most_urgent(self) -> list[Session]:
        due = [c for c in self.sessions if c.timeline.stream.due and c.outbox.qsize() < UNSENT]
        urgent = [session for session in due if session.timeline.slack < URGENT_SECONDS]
        return urgent or sorted(due, key=lambda session: session.timeline.slack)[:LEISURE_BATCH]

    def _advance(self, batch: list[Session]) -> None:
        by_rig: dict[Poser, dict[Session, Motion]] = defaultdict(dict)
        for session, motion in zip(batch, advance([c.timeline.stream for c in batch]), strict=True):
            if len(motion):
                session.timeline.made(motion.start, len(motion))
                by_rig[session.poser][session] = motion
        for poser, made in by_rig.items():
            with self._guarding(made):
                self._send(poser, made)

    def _send(self, poser: Poser, made: dict[Session, Motion]) -> None:
        poses, first = poser.pose(Motion.concatenate(made.values())), 0
        for session, motion in made.items():
            session.show(motion.start, poses[first : first + len(motion)])
            first += len(motion)
            if self._listener and session is self.sessions[-1]:
                self._listener(motion, session.timeline.now)

    @contextmanager
    def _guarding(self, sessions: Iterable[Session]) -> Iterator[None]:
        """A fault of ours ends the streams that it may have damaged, and not the server."""
        try:
            yield
        except Exception as error:
            logging.getLogger(__name__).exception("making poses failed")
            for session in sessions:
                self._end(session, error)

    def _end(self, session: Session, fault: Exception | None) -> None:
        self.remove(session)
        session.outbox.put_nowait(fault)

    def remove(self, session: Session) -> None:
        with suppress(ValueError):
            self.sessions.remove(session)
