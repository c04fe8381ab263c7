import json
import threading
import traceback
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tagged_sentences import spoken

from gesticulate.cues.entry import Entry
from gesticulate.cues.tagging import chat, check_method, choose_gestures
from gesticulate.cues.tagging.llm import WORDS_AT_ONCE, tag_with_llm
from gesticulate.errors import GesticulateError
from gesticulate.words import Tag

KEY = "sk-not-a-real-key"
TEXT = "Hello there, that was a very good talk and I enjoyed every minute of it."
WORDS = spoken(TEXT)
GESTURES = [
    Entry(name="wave", description="A raised hand.", meaning="Greeting.", examples=("*Hi* all",)),
    Entry(name="thumbs_up"),
]


def completion(content, finish="stop", **more):
    return 200, {"choices": [{"message": {"content": content, **more}, "finish_reason": finish}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append((self.path, self.headers, question))
        if not self.server.answers:
            self.server.released.wait()
            return
        status, body = self.server.answers.pop(0)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv(chat.KEY, f"{KEY}\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.released = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.released.set()
        server.shutdown()


def ask(server, *answers, path="/v1"):
    server.answers = list(answers)
    url = f"http://127.0.0.1:{server.server_port}{path}"
    return choose_gestures(WORDS, GESTURES, "llm", llm_url=url, llm_model="small")


@pytest.mark.parametrize("path", ["", "/v1/", "/v1/chat/completions"])
def test_the_call_carries_the_dictionary_the_words_and_the_key(server, path):
    reply = completion(TEXT.replace("Hello", "Hello [wave]").replace("good", "good [Thumbs up]"))
    tags = ask(server, reply, path=path)
    assert tags == [Tag("wave", WORDS[0].middle), Tag("thumbs_up", WORDS[6].middle)]
    [(route, headers, question)] = server.asked
    assert (route, headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    instructions, text = (message["content"] for message in question["messages"])
    assert all(part in instructions for part in ("[wave]", "A raised hand", "Greeting", "*Hi*"))
    assert (question["model"], text) == ("small", TEXT)


def test_a_reply_in_parts_is_read_without_its_reasoning(server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hello [thumbs_up]?"}]}
    said = [{"type": "text", "text": text} for text in ("Hello [wave]", TEXT.removeprefix("Hello"))]
    assert ask(server, completion([thought, *said])) == [Tag("wave", WORDS[0].middle)]


def test_openais_key_is_not_sent_to_others(server, monkeypatch):
    monkeypatch.delenv(chat.KEY)
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}")
    assert ask(server, completion(TEXT)) == []
    headers = server.asked[0][1]
    assert "Authorization" not in headers
    assert KEY not in str(headers)


def test_a_busy_endpoint_is_asked_again_with_the_urls_query(server):
    assert ask(server, (429, {}), (503, {}), completion(TEXT), path="/v1?version=2") == []
    assert [route for route, *_ in server.asked] == 3 * ["/v1/chat/completions?version=2"]


def test_a_model_that_takes_no_temperature_is_asked_again(server):
    assert ask(server, (400, {"error": "unsupported: temperature"}), completion(TEXT)) == []
    assert ["temperature" in question for *_, question in server.asked] == [True, False]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, {"error": {"message": f"bad key {KEY}"}}), "refused access"),
        ((404, {"error": {"message": f"no\nmodel {KEY}"}}), "HTTP 404: no model"),
        ((302, b""), "HTTP 302"),
        ((307, b""), "HTTP 307"),
        ((200, b"<html>"), "no chat completion"),
        ((200, {"choices": []}), "no chat completion"),
        (completion(None), "no text"),
        (completion(None, refusal="Not allowed"), "refused to tag the text: Not allowed"),
        (completion("Hello [wave]", "length"), "cut its reply short"),
        (completion(f"I cannot help with that, {KEY}."), "refused or rewrote"),
        (completion("[wave]"), "refused or rewrote"),
    ],
)
def test_failures_are_named_without_the_key(server, answer, cause):
    with pytest.raises(GesticulateError, match=cause) as raised:
        ask(server, answer)
    assert KEY not in "".join(traceback.format_exception(raised.value))
    assert len(server.asked) == 1


def test_a_time_out_is_named(server, monkeypatch):
    monkeypatch.setattr(chat, "TIMEOUT_SECONDS", 0.1)
    monkeypatch.setattr(chat, "RETRIES", 0)
    with pytest.raises(GesticulateError, match="timed out"):
        ask(server)


@pytest.mark.parametrize(
    ("method", "url", "cause"),
    [
        ("lmm", None, "try llm"),
        ("llm", None, "needs --llm-url"),
        ("llm", "localhost/v1", "must be like"),
        ("auto", "http://localhost/v1", "are for --gestures llm"),
    ],
)
def test_bad_options_are_refused_with_no_call(method, url, cause):
    with pytest.raises(GesticulateError, match=cause):
        check_method(method, llm_url=url, llm_model="small")


@pytest.mark.parametrize(
    ("old", "new", "places"),
    [
        ("Hello", "<think>[wave]?</think>Sure [wave]! Here it is:\n```\nHELLO [wave]", [0]),
        ("good", "good [moonwalk] [../wave]", []),
        ("very good", "great [wave]", []),
        ("a very good talk and I enjoyed", "a good talk and I enjoyed [wave]", [10]),
        ("Hello", "[wave] [wave] Hello", [0]),
    ],
)
def test_only_tags_that_are_certain_count(old, new, places, caplog):
    tags = tag_with_llm(WORDS, GESTURES, lambda *_: TEXT.replace(old, new))
    assert tags == [Tag("wave", WORDS[place].middle) for place in places]
    assert places or "left out" in caplog.text


@given(st.lists(st.sampled_from("abcd"), min_size=12, max_size=30), st.data())
def test_a_dropped_word_never_moves_a_tag(texts, data):
    tagged, dropped = data.draw(st.permutations(range(len(texts))))[:2]
    reply = [text + " [wave]" * (n == tagged) for n, text in enumerate(texts) if n != dropped]
    words = spoken(" ".join(texts))
    with suppress(GesticulateError):
        tags = tag_with_llm(words, GESTURES, lambda *_: " ".join(reply))
        assert tags in ([], [Tag("wave", words[tagged].middle)])


def test_a_long_text_goes_in_parts():
    words, sizes = spoken(f"{TEXT} " * 50), []

    def reply(_, text):
        sizes.append(len(text.split()))
        return text.replace("Hello", "Hello [wave]")

    tags = tag_with_llm(words, GESTURES, reply)
    assert [tag.at for tag in tags] == [word.middle for word in words[:: len(WORDS)]]
    assert max(sizes) <= WORDS_AT_ONCE
    assert not any(size % len(WORDS) for size in sizes)
