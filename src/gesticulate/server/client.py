"""A client of the stream, for asyncio.

async with connect("ws://127.0.0.1:8765/v1/stream", rig="vrm") as live:
    await live.push(pcm)
    await live.send("finish")
    async for message in live:
        ...
"""

import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from websockets.asyncio import client
from websockets.exceptions import ConnectionClosed, ConnectionClosedError, WebSocketException

from gesticulate.errors import GesticulateError
from gesticulate.server.limits import LIMITS
from gesticulate.server.poses import unpack

STREAM_URL = "ws://127.0.0.1:8765/v1/stream"


class Live:
    """An open stream. Iterate over it for the messages, or the server will drop it.

    A fatal error is raised as a `GesticulateError`.
    """

    ready: dict[str, Any]

    def __init__(self, socket: client.ClientConnection) -> None:
        self._socket, self._origin = socket, time.perf_counter()

    @property
    def now(self) -> float:
        """The playback time, as the server last gave it plus the time since."""
        return time.perf_counter() - self._origin

    async def push(self, pcm: bytes) -> None:
        """Send speech: mono, 16-bit, little-endian samples."""
        for start in range(0, len(pcm), LIMITS.message_bytes):
            await self._send(pcm[start : start + LIMITS.message_bytes])

    async def send(self, kind: str, **fields: Any) -> None:
        await self._send(json.dumps({"type": kind, **fields}))

    async def _send(self, content: bytes | str) -> None:
        with suppress(ConnectionClosed):  # the reason is among the messages to be read
            await self._socket.send(content)

    def __aiter__(self) -> Live:
        return self

    async def __anext__(self) -> dict[str, Any]:
        try:
            content = await self._socket.recv()
        except ConnectionClosedError as error:
            raise GesticulateError(f"the stream was cut off: {error}") from error
        except ConnectionClosed:
            raise StopAsyncIteration from None
        if isinstance(content, str):
            message = json.loads(content)
        else:
            message = unpack(content, len(self.ready["joints"]))
        if message.get("fatal"):
            raise GesticulateError(message["reason"])
        if message["type"] in ("ready", "poses"):
            self._origin = time.perf_counter() - message.get("now", 0)
        return message


@asynccontextmanager
async def connect(url: str = STREAM_URL, **start: Any) -> AsyncIterator[Live]:
    """Open a stream. The keywords are the fields of `start`."""
    try:
        socket = await client.connect(url, compression=None, proxy=None)
    except (OSError, WebSocketException) as error:
        raise GesticulateError(f"cannot open a stream at {url}: {error}") from error
    async with socket:
        live = Live(socket)
        await live.send("start", **{"encoding": "binary"} | start)
        live.ready = await anext(live)
        yield live
