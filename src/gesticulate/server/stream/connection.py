"""One WebSocket, from `start` to its close. Whatever goes wrong ends this stream alone."""

import asyncio
import time
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect, WebSocketException, status

from gesticulate.arrays import spans
from gesticulate.errors import GesticulateError
from gesticulate.server.guard import Guard
from gesticulate.server.limits import LIMITS, Allowance
from gesticulate.server.racing import first_of
from gesticulate.server.stream.messages import (
    Adjust,
    Clock,
    CueRequest,
    End,
    Interrupt,
    Message,
    Start,
    encode,
    parse_message,
)
from gesticulate.server.stream.pool import StreamPool
from gesticulate.server.stream.scheduler import Session

_TURN_BYTES = 1 << 15
"""Audio that is taken in before other clients have their turn: about a millisecond's work."""
_PACKET_BYTES = 1 << 11
"""What a packet counts as, however small it is."""
_CLOSE_REASON_BYTES = 123


class Connection:
    def __init__(self, socket: WebSocket, pool: StreamPool, guard: Guard) -> None:
        self._socket, self._pool, self._guard = socket, pool, guard
        self._messages = Allowance(LIMITS.messages_per_second, time.monotonic())
        self._changes = Allowance(LIMITS.changes_per_second, time.monotonic())
        self._work = 0

    async def run(self) -> None:
        with suppress(WebSocketDisconnect):
            await self._socket.accept()
            try:
                await self._converse(await self._start())
            except GesticulateError as error:
                await self._close(status.WS_1008_POLICY_VIOLATION, str(error))
            except WebSocketException as error:
                await self._close(error.code, error.reason)
            else:
                await self._close(status.WS_1000_NORMAL_CLOSURE, "")

    async def _start(self) -> Start:
        try:
            async with asyncio.timeout(LIMITS.patience_seconds):
                start = await self._receive()
        except TimeoutError:
            raise GesticulateError(f"no start came in {LIMITS.patience_seconds:g} s") from None
        if not isinstance(start, Start):
            raise GesticulateError("the first message must be start")
        if not self._guard.admits(self._socket.headers, start.token):
            raise GesticulateError("the token is missing, wrong or expired")
        return start

    async def _converse(self, start: Start) -> None:
        pool = self._pool
        if pool.full:
            reason = f"the server is full, with {pool.taken} streams; try again later"
            raise WebSocketException(status.WS_1013_TRY_AGAIN_LATER, reason)
        with pool.place():
            session = await pool.open(start)
            pool.scheduler.sessions.append(session)
            pool.scheduler.woken.set()
            try:
                await first_of(self._read(session), self._write(session))
            finally:
                pool.scheduler.remove(session)

    async def _read(self, session: Session) -> None:
        timeline = session.timeline
        while True:
            match message := await self._receive():
                case bytes():
                    for span in spans(len(message), _TURN_BYTES):
                        timeline.hear(piece := message[span])
                        await self._give_way(session, max(len(piece), _PACKET_BYTES))
                case Clock():
                    timeline.now = message.now
                case End(type="flush"):
                    timeline.flush()
                case End():
                    timeline.finish()
                case Start():
                    raise GesticulateError("the stream has already started")
                case _:
                    try:
                        self._change(session, message)
                    except GesticulateError as error:
                        session.tell("error", reason=str(error), fatal=False)
            if not isinstance(message, bytes) or not message:
                await self._give_way(session, _TURN_BYTES)

    async def _give_way(self, session: Session, work: int) -> None:
        """Let other clients run once `work`, counted in bytes of audio, has added up to a turn."""
        if session.timeline.stream.due or session.timeline.finished:
            self._pool.scheduler.woken.set()
        self._work += work
        if self._work >= _TURN_BYTES:
            self._work = 0
            await asyncio.sleep(0)

    def _change(self, session: Session, message: CueRequest | Adjust | Interrupt) -> None:
        if not self._changes.take(1, time.monotonic()):
            raise GesticulateError(f"over {LIMITS.changes_per_second} changes a second")
        match message:
            case CueRequest():
                session.timeline.cue(message)
            case Adjust():
                session.timeline.adjust(message)
            case Interrupt():
                session.timeline.interrupt(message.at)

    async def _receive(self) -> Message | bytes:
        event = await self._socket.receive()
        if event["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        content = event["bytes"] if event.get("text") is None else event["text"]
        if not self._messages.take(1 + len(content) / LIMITS.bytes_per_message, time.monotonic()):
            raise GesticulateError(f"over {LIMITS.messages_per_second} messages a second")
        if isinstance(content, bytes):
            return content
        if len(content) > LIMITS.text_bytes:
            reason = f"a text message is over the limit of {LIMITS.text_bytes:,} bytes"
            raise WebSocketException(status.WS_1009_MESSAGE_TOO_BIG, reason)
        return parse_message(content)

    async def _write(self, session: Session) -> None:
        while (message := await session.outbox.get()) is not None:
            if isinstance(message, Exception):
                raise WebSocketException(status.WS_1011_INTERNAL_ERROR, "a fault in the server")
            try:
                async with asyncio.timeout(LIMITS.patience_seconds):
                    kind = "text" if isinstance(message, str) else "bytes"
                    await self._socket.send({"type": "websocket.send", kind: message})
            except TimeoutError:
                raise GesticulateError("the client is not reading its messages") from None
            except RuntimeError:  # uvicorn's answer once it has itself closed the socket
                raise WebSocketDisconnect from None

    async def _close(self, code: int, reason: str) -> None:
        with suppress(TimeoutError, RuntimeError):
            async with asyncio.timeout(LIMITS.patience_seconds):
                if reason:
                    await self._socket.send_text(encode("error", reason=reason, fatal=True))
                brief = reason.encode()[:_CLOSE_REASON_BYTES].decode(errors="ignore")
                await self._socket.close(code, brief)
