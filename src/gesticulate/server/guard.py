"""Who may call: which pages, under which names, and with what token."""

import re
from secrets import compare_digest
from urllib.parse import urlsplit

from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from gesticulate.errors import GesticulateError
from gesticulate.server.config import ServerConfig
from gesticulate.server.tokens import is_current

_LOOPBACK = r"(?:(?:[a-z0-9-]+\.)*localhost|127(?:\.[0-9]+){3}|\[::1\])"
_PORT = r"(?::[0-9]+)?"


class Guard:
    def __init__(self, config: ServerConfig) -> None:
        self._token = config.token
        origins = [_origin(text) for text in config.origins]
        self._origins = "|".join([f"https?://{_LOOPBACK}{_PORT}", *map(re.escape, origins)])
        names = [config.host.lower(), *(urlsplit(origin).hostname or "" for origin in origins)]
        self._hosts = f"(?:{'|'.join([_LOOPBACK, *map(re.escape, names)])}){_PORT}"

    def admits(self, headers: Headers, token: str | None = None) -> bool:
        """Whether the token, or else the headers' one, is the server's or was made from it."""
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        given = token or (bearer.strip() if scheme.lower() == "bearer" else "")
        is_own = not self._token or compare_digest(given.encode(), self._token.encode())
        return is_own or is_current(given, self._token)

    def around(self, app: ASGIApp) -> ASGIApp:
        """Wrap `app` in the checks. It must itself check a WebSocket's token, with `admits`."""

        async def with_token(scope: Scope, receive: Receive, send: Send) -> None:
            closed = scope["type"] == "http" and scope["path"].startswith("/v1/")
            if closed and not self.admits(Headers(scope=scope)):
                detail = {"detail": "the token is missing, wrong or expired"}
                await JSONResponse(detail, 401, {"WWW-Authenticate": "Bearer"})(
                    scope, receive, send
                )
            else:
                await app(scope, receive, send)

        shared = CORSMiddleware(
            with_token,
            allow_origin_regex=self._origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
            expose_headers=["Content-Disposition"],
        )

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] == "lifespan" or not (problem := self._problem(Headers(scope=scope))):
                await shared(scope, receive, send)
            elif scope["type"] == "websocket":
                await WebSocketClose()(scope, receive, send)  # before it is accepted, this is a 403
            else:
                await JSONResponse({"detail": problem}, 403)(scope, receive, send)

        return guarded

    def _problem(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # A site can point a name of its own at this machine, but it cannot know the token.
        if not self._token and not re.fullmatch(self._hosts, host):
            return "the server does not go by this name; give it --allow-origin or --token"
        own = (None, f"http://{host}", f"https://{host}")
        if origin not in own and not re.fullmatch(self._origins, origin or ""):
            return "pages of this origin may not call the server; give it --allow-origin"
        return None


def _origin(text: str) -> str:
    """The origin as a browser sends it: in lower case, with no path and no default port."""
    found = re.fullmatch(r"([a-z][a-z0-9+.-]*)://([\w.:\[\]-]+)(/.*)?", text.strip().lower())
    if not found:
        raise GesticulateError(f"an origin looks like https://app.example, not {text!r}")
    usual = {"http": ":80", "https": ":443"}.get(found[1], "")
    return f"{found[1]}://{found[2].removesuffix(usual)}"
