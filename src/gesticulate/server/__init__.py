"""Streams over a WebSocket, files over HTTP, and the studio. docs/server.md has the protocol."""

import os
from collections.abc import Iterable

from gesticulate.errors import needs_extra
from gesticulate.files import PathLike

TOKEN_VARIABLE = "GESTICULATE_TOKEN"


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 8765,
    model: PathLike | None = None,
    bank: PathLike | None = None,
    token: str | None = None,
    allow_origin: str | Iterable[str] = (),
    max_streams: int = 20,
    workers: int = 1,
    vmc: str | None = None,
    avatar: PathLike | None = None,
) -> None:
    """Print the server's address, and run it until it is interrupted.

    port          0 takes a free one
    token         what clients must present, or else GESTICULATE_TOKEN; needed off loopback
    allow_origin  sites whose pages may call the server, such as "https://app.example"
    max_streams   for each worker
    workers       processes; for more than one, call this under `if __name__ == "__main__"`
    vmc, avatar   HOST:PORT to send the newest stream to, and the VRM whose bone offsets go with it
    """
    with needs_extra("live"):
        from gesticulate.server.listening import run
    from gesticulate.server.config import ServerConfig

    token = token or os.environ.get(TOKEN_VARIABLE, "")
    origins = (allow_origin,) if isinstance(allow_origin, str) else tuple(allow_origin)
    run(
        ServerConfig(
            host, port, model, bank, token.strip(), origins, max_streams, workers, vmc, avatar
        )
    )
