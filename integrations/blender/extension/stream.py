"""One file through the server's WebSocket, a little ahead of playback."""

import json
from collections import deque
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection

from .clip import Clip
from .cues import Cue
from .server import Server, refused
from .speech import Speech

_LOOKAHEAD = 0.5
"""A file need not hurry, and the motion is better when it hears what is coming."""
_AHEAD = 4
"""Seconds that audio is sent before it is heard, and a cue before its audio."""


class Stream:
    """`run` it in one thread. Another reads `clip`, and sets `now` and `stopped`."""

    def __init__(self, speech: Speech) -> None:
        self.clip: Clip | None = None
        self.now = 0.0
        self.stopped = False
        self._speech = speech

    def run(self, server: Server, options: dict[str, Any], cues: list[Cue]) -> None:
        samples, rate, waiting = self._speech.samples(), self._speech.rate, deque(cues)
        with server.stream() as socket:
            # Without idling, the stream's time is the file's.
            _send(socket, "start", sample_rate=rate, lookahead=_LOOKAHEAD, idle=False, **options)
            self.clip = Clip(self._receive(socket, None), len(samples) / rate)
            try:
                for second, start in enumerate(range(0, len(samples), rate)):
                    while second > self.now + _AHEAD and not self.stopped:
                        self._receive(socket)
                    if self.stopped:
                        return
                    _send(socket, "clock", now=self.now)
                    while waiting and waiting[0].at < second + _AHEAD:
                        cue = waiting.popleft()
                        _send(socket, "cue", name=cue.name, at=cue.at, now=self.now, **cue.options)
                    socket.send(samples[start : start + rate].tobytes())
                _send(socket, "finish")
            except ConnectionClosed:
                pass  # the reason may be among the messages not yet read
            self._read_to_end(socket)

    def _read_to_end(self, socket: ClientConnection) -> None:
        try:
            while not self.stopped:
                self._receive(socket)
        except ConnectionClosed as closed:
            if not closed.rcvd or closed.rcvd.code != 1000:
                raise

    def _receive(self, socket: ClientConnection, timeout: float | None = 0.05) -> dict[str, Any]:
        try:
            message = json.loads(socket.recv(timeout))
        except TimeoutError:
            return {}
        if message["type"] == "error":
            raise refused(message["reason"])
        if message["type"] == "poses":
            self.clip.add(message["start"], message)
        return message


def _send(socket: ClientConnection, kind: str, **fields: Any) -> None:
    socket.send(json.dumps({"type": kind, **fields}))
