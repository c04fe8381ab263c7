"""One question to an OpenAI-compatible endpoint. No message holds the key, or more of the URL
than its host, since some services take the key there."""

import json
import os
import urllib.request
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from gesticulate.errors import GesticulateError

KEY = "GESTICULATE_LLM_KEY"
TIMEOUT_SECONDS = 120
MAX_REPLY_BYTES = 4 << 20
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The words and the key go only where the user said."""

    def redirect_request(self, *_: Any) -> None:
        return None


class Chat:
    def __init__(self, url: str | None, model: str | None) -> None:
        if not (url and model):
            raise GesticulateError("--gestures llm needs --llm-url and --llm-model")
        try:
            parts = urlsplit(url.strip())
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise GesticulateError("--llm-url must be like http://localhost:11434/v1") from None
        if parts.username is not None:
            raise GesticulateError(f"--llm-url must not hold a password; put the key in {KEY}")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = parts._replace(path=f"{path}/chat/completions").geturl()
        self._host, self._model = parts.netloc, model
        is_openai = (parts.scheme, parts.hostname) == ("https", "api.openai.com")
        self._key = os.environ.get(KEY, os.environ.get("OPENAI_API_KEY", "") * is_openai).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise GesticulateError("the LLM's key has characters that no key has")
        proxies = urllib.request.ProxyHandler({} if parts.hostname in _LOOPBACK else None)
        self._opener = urllib.request.build_opener(proxies, _NoRedirects)

    def reply(self, instructions: str, text: str) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        question = {"model": self._model, "messages": messages}
        status, body = self._post(question | {"temperature": 0})
        if status == 400 and b"temperature" in body:  # reasoning models take none
            status, body = self._post(question)
        if status in (401, 403):
            raise self._error(f"refused access (HTTP {status}); check the key in {KEY}")
        if status != 200:
            raise self._error(f"answered HTTP {status}", _complaint(body))
        try:
            choice = json.loads(body)["choices"][0]
            message, ending = choice["message"], choice.get("finish_reason")
            refusal, content = message.get("refusal"), message.get("content")
            if isinstance(content, list):  # as Mistral's models answer, after their reasoning
                content = "".join(part["text"] for part in content if part["type"] == "text")
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            raise self._error("sent a reply that is no chat completion") from None
        if refusal or ending == "content_filter":
            raise self._error("refused to tag the text", refusal or "")
        if ending == "length":
            raise self._error("cut its reply short; give it a longer context or output")
        if not isinstance(content, str) or not content.strip():
            raise self._error("sent a reply with no text")
        return self._without_key(content)

    def _post(self, question: dict[str, Any]) -> tuple[int, bytes]:
        headers = {"Content-Type": "application/json", "User-Agent": "gesticulate"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        try:
            request = urllib.request.Request(self._url, json.dumps(question).encode(), headers)
            try:
                response = self._opener.open(request, timeout=TIMEOUT_SECONDS)
            except HTTPError as refused:
                response = refused
            with response:
                return response.status, response.read(MAX_REPLY_BYTES)
        except OSError as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                raise self._error(f"timed out after {TIMEOUT_SECONDS} s") from None
            raise self._error("cannot be reached", getattr(cause, "strerror", 0) or cause) from None
        except HTTPException, ValueError:
            raise self._error("did not answer in HTTP, or its URL is malformed") from None

    def _error(self, problem: str, detail: object = "") -> GesticulateError:
        said = " ".join(self._without_key(str(detail)).split())[:200]
        return GesticulateError(f"the LLM at {self._host} {problem}{': ' * bool(said)}{said}")

    def _without_key(self, text: str) -> str:
        # Local servers take any key, such as "x" or "ollama", which may well occur in the words.
        return text.replace(self._key, "...") if len(self._key) >= 8 else text


def _complaint(body: bytes) -> object:
    try:
        error = json.loads(body)["error"]
        return error["message"] if isinstance(error, dict) else error
    except ValueError, LookupError, TypeError, RecursionError:
        return ""
