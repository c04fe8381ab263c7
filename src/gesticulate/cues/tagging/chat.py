"""Asking an OpenAI-compatible endpoint a question.

No message holds the key, or more of the URL than its host, since some services take the key there.
"""

import json
import os
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from gesticulate.errors import GesticulateError

KEY = "GESTICULATE_LLM_KEY"
TIMEOUT_SECONDS = 120
RETRIES = 2
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PLAIN_HEADERS = ("host", "accept", "content-", "connection", "user-agent", "x-stainless")


class ChatEndpoint:
    """A model at a URL. Both are checked at once, and nothing is sent until `reply`."""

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
        self._url, self._model = parts, model
        self._is_openai = (parts.scheme, parts.hostname) == ("https", "api.openai.com")
        fallback = os.environ.get("OPENAI_API_KEY", "") if self._is_openai else ""
        self._key = os.environ.get(KEY, fallback).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise GesticulateError("the LLM's key has characters that no key has")

    def reply(self, instructions: str, text: str) -> str:
        """The model's answer to `text`, under the system prompt `instructions`."""
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        body = self._complete(messages=messages, temperature=0)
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

    def _complete(self, **question: Any) -> bytes:
        import openai

        path = self._url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        try:
            with openai.OpenAI(
                base_url=f"{self._url.scheme}://{self._url.netloc}{path}",
                default_query=dict(parse_qsl(self._url.query)),
                api_key="set by _authorise",
                timeout=TIMEOUT_SECONDS,
                max_retries=RETRIES,
                http_client=openai.DefaultHttpxClient(
                    follow_redirects=False,
                    trust_env=self._url.hostname not in _LOOPBACK,  # no proxy for this machine
                    event_hooks={"request": [self._authorise]},
                ),
            ) as client:
                create = client.chat.completions.with_raw_response.create
                return create(model=self._model, **question).content
        except openai.AuthenticationError, openai.PermissionDeniedError:
            raise self._error(f"refused access; check the key in {KEY}") from None
        except openai.APIStatusError as error:
            said = error.body.get("message", "") if isinstance(error.body, dict) else error.body
            if "temperature" in question and "temperature" in str(said):
                return self._complete(messages=question["messages"])  # reasoning models take none
            raise self._error(f"answered HTTP {error.status_code}", said or "") from None
        except openai.APITimeoutError:
            raise self._error(f"timed out after {TIMEOUT_SECONDS} s") from None
        except openai.APIConnectionError as error:
            raise self._error("cannot be reached", error.__cause__ or "") from None

    def _authorise(self, request: Any) -> None:
        """Send our key alone: the client would send any host what `OPENAI_*` variables hold."""
        for name in list(request.headers):
            if not (self._is_openai or name.startswith(_PLAIN_HEADERS)):
                del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _error(self, problem: str, detail: object = "") -> GesticulateError:
        said = " ".join(self._without_key(str(detail)).split())[:200]
        host = self._url.netloc
        return GesticulateError(f"the LLM at {host} {problem}{': ' * bool(said)}{said}")

    def _without_key(self, text: str) -> str:
        # Local servers take any key, such as "x" or "ollama", which may well occur in the words.
        return text.replace(self._key, "...") if len(self._key) >= 8 else text
