"""The ASGI application: each address, and what answers it."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Form, Request, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel
from starlette.types import ASGIApp

from gesticulate.errors import GesticulateError
from gesticulate.formats import blender
from gesticulate.server.config import ServerConfig
from gesticulate.server.guard import Guard
from gesticulate.server.http import pages
from gesticulate.server.http.generate import AVATARS, FORMATS, FileMaker, GenerateForm
from gesticulate.server.http.uploads import BoundedUploads
from gesticulate.server.limits import LIMITS
from gesticulate.server.stream.connection import Connection
from gesticulate.server.stream.pool import StreamPool


class Refusal(BaseModel):
    detail: str


# `Guard` checks the token, before any body is read. This only tells OpenAPI.
_GUARDED: dict[str, Any] = {
    "dependencies": [Depends(HTTPBearer(auto_error=False))],
    "responses": {"4XX": {"model": Refusal}},
}


def create_app(config: ServerConfig) -> ASGIApp:
    guard, maker, sender = Guard(config), FileMaker(config), None
    if config.vmc:
        from gesticulate.server.vmc import VmcSender

        sender = VmcSender(config.vmc, config.avatar)
    pool = StreamPool(config, sender.play if sender else None)
    pool.warm_up()
    offered, uploads = _info(pool), set[asyncio.Future[None]]()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        maker.sandbox.start()
        making = asyncio.create_task(pool.scheduler.run())
        yield
        making.cancel()
        if sender:
            sender.close()
        await asyncio.gather(*uploads)  # or SIGTERM would leave their processes and files behind
        maker.sandbox.stop()
        pool.sandbox.stop()

    app = FastAPI(
        title="gesticulate",
        version=version("gesticulate"),
        description="Gestures for speech. Live streams use the WebSocket at /v1/stream.",
        lifespan=lifespan,
        docs_url=None,  # both pages load their scripts from the internet
        redoc_url=None,
    )
    app.add_middleware(BoundedUploads, uploads)

    @app.websocket("/v1/stream")
    async def stream(socket: WebSocket) -> None:
        await Connection(socket, pool, guard).run()

    @app.post("/v1/generate", response_class=FileResponse, **_GUARDED)
    async def generate(
        form: Annotated[GenerateForm, Form(media_type="multipart/form-data")],
        folder: Annotated[Path, Depends(_scratch)],
        request: Request,
    ) -> FileResponse:
        """Make a motion file for a recording."""
        made = await maker.make(form, folder, request)
        return FileResponse(made, filename=made.name)

    @app.get("/v1/info", **_GUARDED)
    async def info() -> dict[str, Any]:
        """The gestures, styles, formats and limits."""
        return offered

    @app.get("/health")
    async def health() -> dict[str, int]:
        """How many streams the worker that answers has, and may have."""
        return {"streams": pool.taken, "max_streams": config.max_streams}

    @app.exception_handler(GesticulateError)
    async def refuse(_: Request, error: GesticulateError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400)

    @app.exception_handler(RequestValidationError)
    async def refuse_form(_: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"][1:2]))
        return JSONResponse({"detail": f"{field:.100}: {problem['msg']}"}, 422)

    app.include_router(pages.router())
    return guard.around(app)


def _scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="gesticulate-") as folder:
        yield Path(folder)


def _info(pool: StreamPool) -> dict[str, Any]:
    formats = [format for format in FORMATS if format != "fbx"]
    with suppress(GesticulateError):
        blender.find()
        formats = FORMATS
    texts = {"name", "description", "meaning"}
    return {
        "gestures": [entry.model_dump(include=texts) for entry in pool.bank.entries],
        "styles": pool.model.styles,
        "energy": pool.model.has_energy,
        "formats": formats,
        "avatar_formats": [f for f in formats if f in ("bvh", "glb", "fbx", "html")],
        "avatars": AVATARS,
        "limits": asdict(LIMITS) | {"streams": pool.config.max_streams},
    }
