"""The socket, and uvicorn on it."""

import socket
from contextlib import suppress
from functools import partial
from ipaddress import ip_address

import uvicorn
from uvicorn.supervisors import Multiprocess

from gesticulate.errors import GesticulateError
from gesticulate.server import TOKEN_VARIABLE
from gesticulate.server.app import create_app
from gesticulate.server.limits import LIMITS
from gesticulate.server.options import Options


def run(options: Options) -> None:
    with _bound(options) as listener:
        # Even if workers make their own: what is wrong with the options is then said once, here.
        app = create_app(options)
        config = uvicorn.Config(
            app if options.workers == 1 else partial(create_app, options),
            factory=options.workers > 1,
            workers=options.workers,
            log_level="warning",
            ws="websockets-sansio",
            ws_max_size=LIMITS.message_bytes,
            ws_ping_interval=LIMITS.patience_seconds,
            ws_ping_timeout=2 * LIMITS.patience_seconds,
            ws_per_message_deflate=False,  # it costs more than making the message does
            timeout_graceful_shutdown=2,
        )
        host, port = listener.getsockname()[:2]
        print(f"serving at http://{f'[{host}]' if ':' in host else host}:{port}", flush=True)
        with suppress(KeyboardInterrupt):
            if options.workers == 1:
                uvicorn.Server(config).run([listener])
            else:
                Multiprocess(config, sockets=[listener]).run()


def _bound(options: Options) -> socket.socket:
    try:
        found = socket.getaddrinfo(options.host, options.port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        if not options.token and not ip_address(address[0]).is_loopback:
            raise GesticulateError(
                f"other machines can reach {options.host}, so set {TOKEN_VARIABLE} or --token"
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        problem = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise GesticulateError(
            f"cannot listen at {options.host}:{options.port}: {problem}"
        ) from error
    # Connections inherit it. Without it, a pose may wait 40 ms for the last one's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
