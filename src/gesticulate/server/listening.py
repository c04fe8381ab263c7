"""Binding the socket, and running uvicorn on it."""

import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from gesticulate.errors import GesticulateError
from gesticulate.server import TOKEN_VARIABLE
from gesticulate.server.app import create_app
from gesticulate.server.config import ServerConfig
from gesticulate.server.limits import LIMITS


def run(config: ServerConfig) -> None:
    with _bound(config) as listener:
        # Even if workers make their own: what is wrong with the config is then said once, here.
        app = create_app(config)
        settings = uvicorn.Config(
            app if config.workers == 1 else partial(_worker_app, config),
            factory=config.workers > 1,
            workers=config.workers,
            log_level="warning",
            ws="websockets-sansio",
            ws_max_size=LIMITS.message_bytes,
            ws_ping_interval=LIMITS.patience_seconds,
            ws_ping_timeout=2 * LIMITS.patience_seconds,
            ws_per_message_deflate=False,  # it costs more than making the message does
            timeout_graceful_shutdown=2,
        )
        nohup = _ignores_hangups()
        if config.workers == 1:
            serve: Callable[[], None] = partial(uvicorn.Server(settings).run, [listener])
        else:
            serve = Multiprocess(settings, sockets=[listener]).run  # it would restart on a hangup
        _stop_on_hangup(unless=nohup)
        host, port = listener.getsockname()[:2]
        print(f"serving at http://{f'[{host}]' if ':' in host else host}:{port}", flush=True)
        with suppress(KeyboardInterrupt):
            serve()


def _worker_app(config: ServerConfig) -> ASGIApp:
    _stop_on_hangup(unless=_ignores_hangups())
    return create_app(config)


def _ignores_hangups() -> bool:
    return sys.platform == "win32" or signal.getsignal(signal.SIGHUP) is signal.SIG_IGN


def _stop_on_hangup(*, unless: bool) -> None:
    """Have a closed terminal stop the server as SIGTERM does, with its jobs and uploads."""
    if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
        signal.signal(
            signal.SIGHUP,
            signal.SIG_IGN if unless else lambda *_: signal.raise_signal(signal.SIGTERM),
        )


def _bound(config: ServerConfig) -> socket.socket:
    try:
        found = socket.getaddrinfo(config.host, config.port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        if not config.token and not ip_address(address[0]).is_loopback:
            raise GesticulateError(
                f"other machines can reach {config.host}, so set {TOKEN_VARIABLE} or --token"
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        problem = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise GesticulateError(
            f"cannot listen at {config.host}:{config.port}: {problem}"
        ) from error
    # Connections inherit it. Without it, a pose may wait 40 ms for the last one's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
