"""The example agent, with its real voice, server and page. Only the language model is ours."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from browser import browser  # noqa: F401
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

AGENT = Path(__file__).parents[2] / "integrations/agent/agent.py"
TOKENS = ["Good day. Oh, hel", "lo [wa", "ve] there", ", friend!"]

# How high the wrists are over the shoulders, by the audio's clock. Drawing would only take time.
WATCH = """() => {
  WebGL2RenderingContext.prototype.drawElements = () => {};
  const height = (name) => avatar.scene.getObjectByName(name).matrixWorld.elements[13];
  const lift = (side) => height(`${side}_wrist`) - height(`${side}_shoulder`);
  window.seen = [];
  setInterval(() => {
    live.update();
    avatar.update(0);
    const highest = Math.max(lift("left"), lift("right"));
    if (live.position !== undefined) seen.push([live.position, highest]);
  }, 30);
}"""


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(question["messages"])
        self.send_response(401 if question["messages"][-1]["content"] == "Fail" else 200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        deltas = [{"role": "assistant"}, *({"content": token} for token in TOKENS)]
        chunks = [{"choices": []}, *({"choices": [{"delta": delta}]} for delta in deltas)]
        events = [*map(json.dumps, chunks), "[DONE]"]
        self.wfile.write("".join(f"data: {event}\n\n" for event in events).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def chat():
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def url(chat):
    llm = ["--llm-url", f"http://127.0.0.1:{chat.server_port}/v1", "--llm-model", "small"]
    command = [sys.executable, AGENT, "--no-browser", *llm]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def ask(url, question, **options):
    with connect(f"ws{url.removeprefix('http')}/reply", proxy=None, **options) as socket:
        socket.send(question)
        return list(socket)


def test_a_tag_is_cued_within_its_sentence_and_is_not_spoken(url, chat):
    first_sound, first, second_sound, second = ask(url, "Hi")
    first, second = json.loads(first), json.loads(second)
    assert first == {"text": "Good day.", "cues": []}
    assert second["text"] == "Oh, hello there, friend!"
    [(name, at)] = second["cues"]
    start, length = (len(sound) / 2 / 22_050 for sound in (first_sound, second_sound))
    assert name == "wave"
    assert start + 0.1 < at < start + length / 2
    assert "[wave]" in chat.asked[-1][0]["content"]

    [failure] = ask(url, "Fail")
    assert "The language model failed" in json.loads(failure)["error"]
    assert [message["content"] for message in chat.asked[-1][-3:]] == [
        "Hi",
        "".join(TOKENS),
        "Fail",
    ]


def test_other_sites_cannot_use_the_language_model(url):
    with pytest.raises(InvalidStatus, match="403"):
        ask(url, "Hi", origin="https://site.example")
    assert httpx.get(url, headers={"Host": "site.example"}, trust_env=False).status_code == 403


def test_the_avatar_waves_as_it_speaks(url, browser):  # noqa: F811
    page = browser.new_page(viewport={"width": 240, "height": 240})
    page.set_default_timeout(120_000)
    page.goto(url)
    page.wait_for_selector("button:enabled")
    page.evaluate(WATCH)
    page.click("button")
    page.wait_for_function("seen.length && live.position === undefined", polling=100)
    assert page.inner_text("p").strip() == "Good day. Oh, hello there, friend!"
    at, lift = max(page.evaluate("seen"), key=lambda sample: sample[1])
    assert lift > 0
    assert 0.7 < at < 3
