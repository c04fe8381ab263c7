"""Calls to a gesticulate server. They block, so they belong in a thread of their own."""

import ipaddress
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import bpy
import requests
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from .clip import Clip
from .cues import Cue
from .errors import Problem
from .speech import Speech

_CONNECTING, _ANSWERING = 10, 3600
"""Seconds to wait."""


class Server:
    def __init__(self, address: str, token: str) -> None:
        address, token = address.strip().rstrip("/"), token.strip()
        self.url = address if "://" in address else f"http://{address}"
        try:
            parts = urlsplit(self.url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError(address)
        except ValueError:
            raise Problem(f'"{address}" is not an address like 127.0.0.1:8765') from None
        self.url = parts.geturl()
        self._remote = not _is_loopback(parts.hostname)
        if self._remote and not bpy.app.online_access:
            raise Problem(
                f"To reach {parts.hostname}, turn on Preferences > System > Allow Online Access"
            )
        if not (token.isascii() and token.isprintable()):
            raise Problem("The token may hold only ASCII letters, digits and punctuation")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def offers(self) -> dict[str, list[str]]:
        """The names of its gestures and styles."""
        info = self._call("GET", "/v1/info", _CONNECTING)
        return {"gestures": [entry["name"] for entry in info["gestures"]], "styles": info["styles"]}

    def generate(
        self, speech: Speech, options: dict[str, Any], cues: list[Cue], retake: bytes | None = None
    ) -> Clip:
        fields = options | {"rig": json.dumps(options["rig"]), "cue": list(map(str, cues))}
        with speech.path.open("rb") as file:
            files = {"speech": file, "retake": retake and ("clip.bvh", retake)}
            made = self._call("POST", "/v1/generate", _ANSWERING, fields, files)
        ready, poses = made["ready"], made["poses"]
        clip = Clip(ready, len(poses["root"]) / ready["fps"])
        clip.add(0, poses)
        return clip

    @contextmanager
    def stream(self) -> Iterator[ClientConnection]:
        try:
            with connect(
                f"ws{self.url.removeprefix('http')}/v1/stream",
                additional_headers=self._headers,
                proxy=self._remote or None,
                open_timeout=_CONNECTING,
                max_size=None,
            ) as socket:
                yield socket
        except (OSError, WebSocketException) as error:
            raise Problem(f"The connection to {self.url} was lost: {error}") from error

    def _call(
        self, method: str, path: str, seconds: float, fields: Any = None, files: Any = None
    ) -> dict[str, Any]:
        try:
            with requests.Session() as session:
                session.trust_env = self._remote  # a proxy has a loopback of its own
                response = session.request(
                    method,
                    self.url + path,
                    data=fields,
                    files=files,
                    headers=self._headers,
                    timeout=(_CONNECTING, seconds),
                    allow_redirects=False,
                )
            answer = response.json()
        except requests.exceptions.JSONDecodeError as error:
            raise Problem(
                f"{self.url} is not a gesticulate server: it answered {response.status_code}"
            ) from error
        except requests.exceptions.SSLError as error:
            raise Problem(f"{self.url} does not speak HTTPS with a trusted certificate") from error
        except requests.RequestException as error:
            raise Problem(
                f"No server answers at {self.url}: start one with `gesticulate serve`"
            ) from error
        if not response.ok:
            raise refused(answer.get("detail", response.reason))
        return answer


def refused(reason: str) -> Problem:
    return Problem(f"The server refused: {reason}")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
