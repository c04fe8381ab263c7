"""The WebSocket of a real server."""

import asyncio
import json
import socket
from contextlib import contextmanager

import httpx
import numpy as np
import pytest
from served import eventually, serving
from synthetic import voice
from websockets.exceptions import ConnectionClosed
from websockets.sync import client

import gesticulate
from gesticulate.body.rotations import rotvec_to_quaternion
from gesticulate.body.smplx import SMPLX
from gesticulate.server.client import connect

PCM = (voice(1) * 32767).astype("<i2").tobytes()


@pytest.fixture(scope="module")
def server():
    with serving("--max-streams", 2, patience_seconds=3, burst_seconds=2) as running:
        yield running


@pytest.fixture(autouse=True)
def _frees_every_stream(server):
    yield
    assert becomes_empty(server)


def becomes_empty(server):
    with httpx.Client(base_url=server.url, timeout=60) as http:
        return eventually(lambda: http.get("/health").json()["streams"] == 0)


def message(kind, **fields):
    return json.dumps({"type": kind, **fields})


@contextmanager
def started(server, sock=None, **start):
    with client.connect(server.stream_url, sock=sock, close_timeout=0.1) as stream:
        stream.send(message("start", **start))
        assert until(stream, "ready")["fps"] == 30
        yield stream


def until(stream, kind):
    while (received := json.loads(stream.recv(60)))["type"] != kind:
        pass
    return received


def ending(stream):
    """The code and the reason of the close."""
    try:
        while True:
            stream.recv(60)
    except ConnectionClosed as closed:
        return closed.rcvd.code, closed.rcvd.reason


def test_the_poses_are_those_of_a_stream_however_the_audio_is_cut(server):
    async def talk():
        async with connect(server.stream_url, seed=3, idle=False) as live:
            for first, last in [(0, 1), (1, 7001), (7001, 7001), (7001, None)]:
                await live.push(PCM[first:last])
            await live.send("finish")
            return [received async for received in live]

    received, stream = asyncio.run(talk()), gesticulate.load().stream(seed=3)
    expected = gesticulate.Motion.concatenate([stream.push(PCM), stream.finish()]).animation
    rotations = [frame for each in received for frame in each.get("rotations", ())]
    assert received[0] == {"type": "utterance", "start": 0, "sample": 0}
    assert np.abs(np.vecdot(rotations, rotvec_to_quaternion(expected.rotations))).min() > 1 - 1e-4


def test_two_streams_with_no_seed_differ(server):
    async def talk():
        async with connect(server.stream_url, idle=False, lookahead=1) as live:
            await live.push(PCM)
            await live.send("finish")
            return [frame async for each in live for frame in each.get("rotations", ())]

    assert np.abs(np.vecdot(asyncio.run(talk()), asyncio.run(talk()))).min() < np.cos(0.05)


def test_it_listens_on_a_clients_own_skeleton(server):
    offsets = (100 * SMPLX.offsets).tolist()
    rig = {"names": SMPLX.names, "parents": SMPLX.parents, "translations": offsets}
    with started(server, rig=rig) as stream:
        poses = until(stream, "poses")
    assert np.shape(poses["rotations"])[1:] == (55, 4)
    assert 80 < poses["root"][0][1] < 110


def test_an_interrupt_takes_back_what_was_sent_and_listening_follows(server):
    with started(server, rig="vrm") as stream:
        stream.send(PCM)
        at = until(stream, "utterance")["start"] + 0.5
        while until(stream, "poses")["start"] < at + 0.2:
            pass
        stream.send(message("interrupt", at=at))
        while until(stream, "listening")["start"] != pytest.approx(at, abs=1e-3):
            pass
        assert at - 1 / 30 < until(stream, "poses")["start"] < at + 1e-6
        while (poses := until(stream, "poses"))["start"] < at + 0.3:
            pass
        assert poses["mouth"][0] == 0


def test_a_refused_cue_leaves_the_stream_going(server):
    with started(server) as stream:
        stream.send(message("cue", name="wvae"))
        error = until(stream, "error")
        assert not error["fatal"]
        assert "try wave" in error["reason"]
        stream.send(message("cue", name="wave", at=3))
        assert until(stream, "cued") == {"type": "cued", "name": "wave", "at": 3}
        stream.send(message("finish"))
        assert ending(stream) == (1000, "")


def test_too_many_changes_are_refused(server):
    with started(server, idle=False) as stream:
        for _ in range(300):
            stream.send(message("adjust"))
        assert "changes a second" in until(stream, "error")["reason"]


@pytest.mark.parametrize(
    ("first", "cause"),
    [
        (PCM, "must be start"),
        ("[" * 10_000, "malformed"),
        (message("start", bank="gestures"), "bank"),
        (message("start", rig="avatar.glb"), "rig"),
        (message("start", sample_rate=1), "sample rate"),
        (message("start", lookahead=1e4), "lookahead"),
        (message("start", energy=float("nan")), "finite"),
        (message("é" * 500), "malformed"),
    ],
    ids=range(8),
)
def test_a_bad_start_is_refused_with_its_cause(server, first, cause):
    with client.connect(server.stream_url) as stream:
        stream.send(first)
        assert cause in until(stream, "error")["reason"]
        assert ending(stream)[0] == 1008


@pytest.mark.parametrize(
    ("sent", "code", "cause"),
    [
        (["{"], 1008, "malformed"),
        ([message("start")], 1008, "already"),
        ([message("clock", now=-1)], 1008, "now"),
        ([bytes(200 * 16_000)], 1008, "ahead of playback"),
        ([" " * (2**20 + 1)], 1009, "limit"),
        ([bytes(4 * 2**20)], 1008, "messages a second"),
    ],
    ids=range(6),
)
def test_a_bad_client_ends_its_own_stream_alone(server, sent, code, cause):
    with started(server, idle=False) as good, started(server, sample_rate=8000, idle=False) as bad:
        for content in sent:
            bad.send(content)
        closed, reason = ending(bad)
        assert (closed, cause in reason) == (code, True)
        good.send(PCM[:8000])
        assert until(good, "poses")["start"] == 0


def test_past_capacity_new_streams_are_refused_and_the_others_go_on(server):
    async def third():
        async with connect(server.stream_url):
            pass

    with started(server, idle=False) as first, started(server, idle=False):
        with pytest.raises(gesticulate.GesticulateError, match="full"):
            asyncio.run(third())
        first.send(PCM[:8000])
        assert until(first, "poses")


def test_a_client_that_never_starts_is_closed(server):
    with client.connect(server.stream_url) as stream:
        assert ending(stream) == (1008, "no start came in 3 s")


def test_a_vanished_client_is_freed(server):
    line = socket.create_connection(("127.0.0.1", server.port))
    with started(server, sock=line):
        line.shutdown(socket.SHUT_RDWR)
        assert becomes_empty(server)


def test_a_client_that_stops_reading_is_freed(server):
    with started(server, idle=False) as stream:
        stream.send(PCM * 2)  # more messages than its library will hold unread
        assert becomes_empty(server)
