"""Bounds on uploads, applied before and while their bodies are read."""

import asyncio
from contextlib import suppress

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gesticulate.server.limits import LIMITS

_BYTES_PER_SECOND = 50 << 20
"""Forms are parsed on the event loop, and loopback could keep it busy with nothing else."""


class BoundedUploads:
    def __init__(self, app: ASGIApp, under_way: set[asyncio.Future[None]]) -> None:
        """`under_way` has a future for each upload, until it has been cleared away."""
        self._app, self._under_way = app, under_way

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            await self._app(scope, receive, send)
        elif len(self._under_way) >= LIMITS.uploads:
            await _later(f"is busy with {LIMITS.uploads} files")(scope, receive, send)
        else:
            self._under_way.add(cleared := asyncio.Future[None]())
            try:
                await self._app(scope, _Body(scope, receive), _impatient(send))
            except asyncio.CancelledError:  # by uvicorn, which would log a traceback
                with suppress(RuntimeError):  # another answer has begun
                    await _later("is stopping")(scope, receive, _impatient(send))
            finally:
                self._under_way.remove(cleared)
                cleared.set_result(None)


def _later(state: str) -> JSONResponse:
    detail = {"detail": f"the server {state}; try again later"}
    return JSONResponse(detail, 503, {"Retry-After": "10"})


class _Body:
    def __init__(self, scope: Scope, receive: Receive) -> None:
        self._receive, self._size, self._more = receive, 0, True
        self._declared = int(Headers(scope=scope).get("content-length", 0))
        self._deadline = asyncio.get_running_loop().time() + LIMITS.upload_seconds

    async def __call__(self) -> Message:
        if not self._more:  # all that can still come is word that the client has gone
            return await self._receive()
        self._check(self._declared)
        try:
            async with asyncio.timeout_at(self._deadline), asyncio.timeout(LIMITS.patience_seconds):
                message = await self._receive()
        except TimeoutError:
            raise HTTPException(408, "the upload is too slow", {"Connection": "close"}) from None
        size, self._more = len(message.get("body", b"")), message.get("more_body", False)
        self._size += size
        self._check(self._size)
        await asyncio.sleep(size / _BYTES_PER_SECOND)
        return message

    def _check(self, size: int) -> None:
        if size > LIMITS.upload_bytes:
            raise HTTPException(
                413, f"the upload is over the limit of {LIMITS.upload_bytes:,} bytes"
            )


def _impatient(send: Send) -> Send:
    """A client that does not read its answer must not keep its place."""

    async def sent(message: Message) -> None:
        await asyncio.wait_for(send(message), LIMITS.patience_seconds)

    return sent
