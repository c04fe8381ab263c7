"""A talking avatar: a language model writes, Piper speaks, and gesticulate moves the body.

This program makes the words, the audio and the cues. Its page hands them to `gesticulate serve`.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import webbrowser
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from string import Template

import openai
from huggingface_hub import hf_hub_download
from piper_tts import PiperVoice
from websockets import ConnectionClosed, Headers, Request, Response
from websockets.sync.server import ServerConnection, serve

import gesticulate

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
PERSONA = "You are a friendly guide. Answer in a few short, plain sentences."
SCRIPT = (
    "Hello [wave] there, it is good to see you! I have no idea [shrug] what you said, since I only "
    "follow a script. Give me a language model, and I will be great [thumbs_up] company."
)
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
PAUSE_SECONDS = 0.25


def sentences(tokens: Iterable[str], words: gesticulate.LiveWords) -> Iterator[str]:
    """Each one as soon as it is whole, without its tags."""
    text = ""
    for token in tokens:
        *whole, text = SENTENCE_END.split(text + words.feed(token))
        yield from whole
    yield text + words.flush()


class Agent:
    def __init__(self, llm_url: str | None, llm_model: str | None) -> None:
        files = (hf_hub_download("rhasspy/piper-voices", VOICE + end) for end in ("", ".json"))
        self.voice = PiperVoice.load(*files)
        key = os.environ.get("GESTICULATE_LLM_KEY", "none")
        self.llm, self.model = llm_url and openai.OpenAI(base_url=llm_url, api_key=key), llm_model
        self.history = [
            {"role": "system", "content": f"{PERSONA} {gesticulate.LiveWords().prompt}"}
        ]

    def write(self, question: str) -> Iterator[str]:
        """The reply's tokens, with tags such as [wave] among them."""
        if not self.llm:
            yield from re.findall(".{1,4}", SCRIPT)
            return
        messages = [*self.history, {"role": "user", "content": question}]
        reply = {"role": "assistant", "content": ""}
        chunks = self.llm.chat.completions.create(model=self.model, messages=messages, stream=True)
        self.history = [*messages, reply]
        with chunks:
            for chunk in chunks:
                if token := chunk.choices and chunk.choices[0].delta.content:
                    reply["content"] += token
                    yield token

    def answer(self, page: ServerConnection) -> None:
        """Speak one reply. The page interrupts it by closing the socket."""
        words, rate, clock = gesticulate.LiveWords(), self.voice.config.sample_rate, 0.0
        pause = bytes(2 * round(PAUSE_SECONDS * rate))
        with suppress(ConnectionClosed):
            try:
                for sentence in sentences(self.write(page.recv()), words):
                    parts = self.voice.synthesize(sentence)
                    pcm = b"".join(part.audio_int16_bytes for part in parts)
                    # With a voice that gives word times, call this for each word instead.
                    words.spoken(sentence, clock, clock + len(pcm) / 2 / rate)
                    page.send(pcm + pause)
                    page.send(json.dumps({"text": sentence, "cues": words.cues()}))
                    clock += len(pcm + pause) / 2 / rate
            except openai.OpenAIError as error:
                page.send(json.dumps({"error": f"The language model failed: {error}"}))


def run(agent: Agent, server: str, avatar: bytes | None, show: bool) -> None:
    html = Template(Path(__file__).with_name("page.html").read_text("utf-8")).substitute(
        server=server,
        avatar="/avatar" if avatar else f"{server}/mannequin.glb",
        rate=agent.voice.config.sample_rate,
    )
    files = {"/": ("text/html", html.encode()), "/avatar": ("model/gltf-binary", avatar or b"")}

    def respond(page: ServerConnection, request: Request) -> Response | None:
        """Only our own page is answered: no other site may use the language model's key."""
        host, origin = request.headers.get("Host"), request.headers.get("Origin", url)
        if f"http://{host}" != url or origin != url:
            return page.respond(403, f"Open {url}\n")
        if request.path == "/reply":
            return None
        if request.path not in files:
            return page.respond(404, "")
        kind, body = files[request.path]
        return Response(200, "OK", Headers({"Content-Type": kind, "Connection": "close"}), body)

    with serve(agent.answer, "127.0.0.1", 0, process_request=respond) as pages:
        url = f"http://127.0.0.1:{pages.socket.getsockname()[1]}"
        print(f"talk to the agent at {url}", flush=True)
        if show:
            webbrowser.open(url)
        pages.serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llm-url", help="an OpenAI-compatible endpoint; without one, a script")
    parser.add_argument("--llm-model")
    parser.add_argument("--avatar", type=Path, help="a VRM or GLB")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    options = parser.parse_args()
    if bool(options.llm_url) != bool(options.llm_model):
        parser.error("--llm-url and --llm-model go together")

    try:
        avatar = options.avatar and options.avatar.read_bytes()
        agent = Agent(options.llm_url, options.llm_model)
    except OSError as error:
        sys.exit(f"error: {error}")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server ends too
    command = [sys.executable, "-m", "gesticulate", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, suppress(KeyboardInterrupt):
        try:
            if not (announcement := server.stdout.readline().decode().split()):
                sys.exit(1)  # the server has said why
            run(agent, announcement[-1], avatar, show=not options.no_browser)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
