"""What the streams of one process share: the model, the rigs, and a fixed number of places."""

import asyncio
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from gesticulate.audio.feed import HIGHEST_RATE
from gesticulate.body.smplx import FPS
from gesticulate.cues.bank import Bank
from gesticulate.runtime.model import load
from gesticulate.server.config import ServerConfig
from gesticulate.server.limits import LIMITS
from gesticulate.server.rigs import Poser, RigChoice, poser_for
from gesticulate.server.sandbox import Sandbox
from gesticulate.server.stream.messages import Start
from gesticulate.server.stream.scheduler import Listener, Scheduler, Session

_KEPT_SKELETONS = 16


class StreamPool:
    def __init__(self, config: ServerConfig, listener: Listener | None = None) -> None:
        self.config = config
        self.model, self.bank = load(config.model), Bank.open(config.bank)
        self.scheduler = Scheduler(listener)
        self.taken = 0
        self._posers: dict[str, Poser] = {}
        self.sandbox = Sandbox(partial(poser_for, "vrm"))
        self._setting_up = asyncio.Lock()

    def warm_up(self) -> None:
        """Do now what is slow only the first time, so that no live stream waits for it."""
        stream = self.model.stream(HIGHEST_RATE, bank=self.bank)
        stream.cue(self.bank.entries[0].name)
        motion = stream.idle(0.2)
        for poser in (poser_for("smplx"), poser_for("vrm")):
            poser.pose(motion)
        gc.freeze()  # or each full collection would go through every module, for some 30 ms

    @property
    def full(self) -> bool:
        return self.taken >= self.config.max_streams

    @contextmanager
    def place(self) -> Iterator[None]:
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1

    async def open(self, start: Start) -> Session:
        """Open a stream, with `ready` in its outbox."""
        choices = start.model_dump(exclude={"type", "rig", "idle", "encoding", "token"})
        stream = self.model.stream(**choices, bank=self.bank)
        session = Session(stream, start, await self._poser(start.rig))
        names = {"gestures": [e.name for e in self.bank.entries], "styles": self.model.styles}
        session.tell("ready", fps=FPS, **session.poser.describe(), **names)
        return session

    async def _poser(self, rig: RigChoice) -> Poser:
        if isinstance(rig, str):
            return poser_for(rig)
        key = rig.model_dump_json()
        if key not in self._posers:
            async with self._setting_up:
                if key not in self._posers:
                    work = partial(poser_for, rig)
                    self._posers[key] = await self.sandbox.run(work, LIMITS.skeleton_seconds)
                if len(self._posers) > _KEPT_SKELETONS:
                    del self._posers[next(iter(self._posers))]
        return self._posers[key]
