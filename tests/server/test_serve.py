"""The options of `serve`."""

import asyncio
import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from pythonosc.osc_packet import OscPacket
from served import eventually, serving

from gesticulate import GesticulateError
from gesticulate.server import listening, serve
from gesticulate.server.client import connect


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"port": 70_000}, "port"),
        ({"max_streams": 0}, "1 or more"),
        ({"allow_origin": "*"}, "origin looks like"),
        ({"avatar": "me.vrm"}, "for --vmc"),
        ({"vmc": "nowhere"}, "HOST:PORT"),
        ({"vmc": "nowhere", "workers": 2}, "workers 1"),
        ({"bank": "no such bank"}, "no bank"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(GesticulateError, match=cause):
        serve(**{"port": 0} | options)


@pytest.mark.parametrize("token", [None, "", " "])
def test_any_address_but_loopback_needs_a_token(monkeypatch, token):
    monkeypatch.delenv("GESTICULATE_TOKEN", raising=False)
    monkeypatch.setattr(listening.socket, "create_server", lambda *_, **__: pytest.fail("bound"))
    with pytest.raises(GesticulateError, match="--token"):
        serve(host="0.0.0.0", port=0, token=token)


def test_a_port_in_use_is_reported():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(GesticulateError, match=f"cannot listen at 127.0.0.1:{port}"):
            serve(port=port)


async def first_poses(server):
    async with connect(server.stream_url) as live:
        return await anext(live)


def test_workers_serve_and_without_a_token_only_under_local_names():
    with serving("--workers", 2) as server:
        for host, status in [("localhost:1", 200), ("rebound.example", 403), ("localhost.x", 403)]:
            headers = {"Host": host, "Origin": f"http://{host}"}
            answer = httpx.get(f"{server.url}/health", headers=headers, timeout=60)
            assert answer.status_code == status
        assert asyncio.run(first_poses(server))["start"] == 0


@pytest.mark.skipif(sys.platform == "win32", reason="there, terminating a process kills it")
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGHUP"])
def test_stopping_ends_a_job_and_leaves_nothing_behind(tmp_path, monkeypatch, capfd, stop):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with ThreadPoolExecutor() as pool, serving() as server:
        url, files, job = f"{server.url}/v1/generate", {"speech": b"RIFF"}, server.held_job()
        answer = pool.submit(httpx.post, url, files=files, timeout=120)
        assert eventually(lambda: list(tmp_path.glob("gesticulate-*/speech/*")))
        os.kill(server.pid, signal.Signals[stop])
        assert answer.result().status_code == 503
        assert eventually(lambda: psutil.Process(server.pid).status() == psutil.STATUS_ZOMBIE)
    assert not job.is_running()
    assert not list(tmp_path.glob("gesticulate-*"))
    assert "Traceback" not in capfd.readouterr().err


def test_a_stream_is_sent_by_vmc():
    async def listen(server, receiver):
        async with connect(server.stream_url):
            return await asyncio.to_thread(receiver.recv, 2000)

    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(60)
        with serving("--vmc", f"127.0.0.1:{receiver.getsockname()[1]}") as server:
            packet = OscPacket(asyncio.run(listen(server, receiver)))
    assert "/VMC/Ext/Bone/Pos" in [timed.message.address for timed in packet.messages]
