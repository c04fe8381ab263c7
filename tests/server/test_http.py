"""Files, pages and who may call, on a real server that has a token."""

import asyncio
import io
import json
import os
import socket
import sys
import time
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import pytest
import soundfile
from served import eventually, serving
from synthetic import voice
from websockets.exceptions import InvalidStatus
from websockets.sync import client

import gesticulate
from gesticulate import GesticulateError
from gesticulate.formats.gltf.building import mannequin_document
from gesticulate.formats.gltf.document import Document
from gesticulate.server.client import connect
from gesticulate.server.sandbox import Sandbox

TOKEN, UPLOAD_BYTES = "for-tests", 2_000_000


def wav(seconds):
    soundfile.write(content := io.BytesIO(), voice(seconds), 16_000, format="WAV")
    return content.getvalue()


@pytest.fixture(scope="module")
def server():
    options = "--token", TOKEN, "--allow-origin", "HTTPS://App.Example:443/"
    limits = {"upload_bytes": UPLOAD_BYTES, "speech_seconds": 3, "patience_seconds": 3}
    with serving(*options, uploads=2, **limits) as running:
        yield running


@pytest.fixture(scope="module")
def stranger(server):
    with httpx.Client(base_url=server.url, timeout=300) as session:
        yield session


@pytest.fixture(scope="module")
def http(server):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with httpx.Client(base_url=server.url, headers=headers, timeout=300) as session:
        yield session


def generate(http, files=(), **fields):
    return http.post(
        "/v1/generate", data=fields, files={"speech": ("a.wav", wav(1)), **dict(files)}
    )


def test_a_file_gives_what_generate_gives(http, tmp_path):
    answer = generate(http, format="NPZ", seed=2, cue=["nod@0.2", "wave@0.5"], style="")
    assert answer.headers["content-disposition"] == 'attachment; filename="motion.npz"'
    (tmp_path / "a.wav").write_bytes(wav(1))
    expected = gesticulate.load().generate(tmp_path / "a.wav", seed=2, cues=["nod@0.2", "wave@0.5"])
    assert np.abs(np.load(io.BytesIO(answer.content))["poses"] - expected.poses).max() < 1e-3


def test_an_avatar_is_moved_whatever_its_name(http, tmp_path):
    avatar = mannequin_document()
    avatar.json["asset"]["copyright"] = "mine"
    files = {"avatar": (f"../../..{tmp_path}/Me.GLB", avatar.to_glb())}
    answer = generate(http, files, exclude="legs,jaw", map='{"head": "head"}')
    made = Document.parse(answer.content)
    assert made.json["asset"]["copyright"] == "mine"
    assert len(made.json["animations"][0]["channels"]) == 55 - 11  # nor do the unskinned eyes turn
    assert not list(tmp_path.iterdir())


def test_a_rig_gets_its_poses_as_json(http):
    content = generate(http, rig="vrm").json()
    assert np.shape(content["poses"]["rotations"]) == (30, len(content["ready"]["joints"]), 4)


@pytest.mark.parametrize(
    ("files", "fields", "cause"),
    [
        *(({}, {name: "x"}, name) for name in ("bank", "set", "llm_url", "model", "cues")),
        *(({}, {name: "me.glb"}, name) for name in ("avatar", "transcript", "map", "rig")),
        ({}, {"gestures": "llm"}, "gestures"),
        ({}, {"format": "../npz"}, "unknown format"),
        ({}, {"format": "glb", "rig": "vrm"}, "rig is for"),
        ({"avatar": ("me.fbx", b"Kaydara FBX Binary")}, {}, "avatar must be"),
        ({"speech": ("long.wav", wav(4))}, {}, "^speech.wav is longer than the limit of 3 s"),
    ],
)
def test_a_bad_order_is_refused_with_its_cause(http, files, fields, cause):
    answer = generate(http, files, **fields)
    assert answer.status_code in (400, 422)
    assert cause in f"^{answer.json()['detail']}"


def test_an_upload_cannot_name_a_file_on_the_server(http, tmp_path):
    soundfile.write(own := tmp_path / "own.mp3", voice(1), 16_000)
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{own}\n#EXT-X-ENDLIST\n"
    answer = generate(http, {"speech": ("list.m3u8", playlist)})
    assert answer.json() == {"detail": "speech.m3u8 is not an audio or video file"}

    gltf = {"asset": {"version": "2.0"}, "buffers": [{"uri": str(own), "byteLength": 1}]}
    answer = generate(http, {"avatar": ("me.gltf", json.dumps(gltf))})
    assert "outside its own folder" in answer.json()["detail"]


def upload_begun(server, framing, boundary="b"):
    line = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    head = f"POST /v1/generate HTTP/1.1\nHost: localhost\nAuthorization: Bearer {TOKEN}\n"
    head += f"Content-Type: multipart/form-data; boundary={boundary}\n{framing}\n\n"
    line.sendall(head.replace("\n", "\r\n").encode())
    return line


def test_uploads_are_bounded_in_size(server, http):
    with upload_begun(server, f"Content-Length: {UPLOAD_BYTES + 1}") as line:
        assert line.recv(12).endswith(b"413")
    part = b'--b\r\nContent-Disposition: form-data; name="speech"; filename="a"\r\n\r\n'
    kind = {"Content-Type": "multipart/form-data; boundary=b"}
    undeclared = iter([part, bytes(UPLOAD_BYTES)])
    assert http.post("/v1/generate", content=undeclared, headers=kind).status_code == 413


def test_uploads_are_bounded_in_number_and_stalled_ones_are_freed(server, http):
    lines = [upload_begun(server, "Content-Length: 1000") for _ in range(3)]
    assert sorted(line.recv(12)[-3:] for line in lines) == [b"408", b"408", b"503"]
    for line in lines:
        line.close()
    assert generate(http, format="none").status_code == 400


def test_a_stream_goes_on_during_a_job_which_ends_when_its_client_leaves(server, http):
    async def first_poses():
        async with connect(server.stream_url, token=TOKEN) as live:
            return await anext(live)

    order = http.build_request("POST", "/v1/generate", files={"speech": wav(1)})
    body = order.read()
    boundary = order.headers["content-type"].partition("boundary=")[2]
    assert generate(http).is_success  # so that no other job's process is still about
    time.sleep(0.2)
    job = server.held_job()
    with upload_begun(server, f"Content-Length: {len(body)}", boundary) as line:
        line.sendall(body)
        assert asyncio.run(first_poses())["type"] == "poses"
    assert eventually(lambda: not job.is_running())
    assert generate(http).is_success


@pytest.mark.parametrize("forks", sorted({False, sys.platform == "linux"}))
def test_each_piece_of_work_has_a_fresh_process_that_is_stopped_in_time(monkeypatch, forks):
    async def work(sandbox):
        await sandbox.run(partial(os.chdir, "/"), 60)
        assert await sandbox.run(Path.cwd, 60) == Path.cwd()
        with pytest.raises(GesticulateError, match="limit"):
            await sandbox.run(partial(time.sleep, 3600), 0.2)
        with pytest.raises(GesticulateError, match="failed"):
            await sandbox.run(partial(os._exit, 3), 60)
        assert await sandbox.run(partial(abs, -2), 60) == 2

    monkeypatch.setattr("gesticulate.server.sandbox._FORKS", forks)
    sandbox = Sandbox(int)
    try:
        asyncio.run(work(sandbox))
    finally:
        sandbox.stop()


def test_it_describes_itself(http):
    info = http.get("/v1/info").json()
    assert "wave" in [gesture["name"] for gesture in info["gestures"]]
    assert info["limits"]["upload_bytes"] == UPLOAD_BYTES
    paths = http.get("/openapi.json").json()["paths"]
    assert set(paths) == {"/v1/generate", "/v1/info", "/health"}
    assert "multipart/form-data" in paths["/v1/generate"]["post"]["requestBody"]["content"]


def test_only_the_studios_files_are_served_and_they_need_no_token(stranger):
    for name in ("health", "demo.ogg", "mannequin.glb", "player.min.js"):
        assert stranger.get(f"/{name}").status_code == 200
    for name in ("docs", "..%2Fdemo%2Fspeech.txt", "..%5Cdemo%5Cspeech.txt"):
        assert stranger.get(f"/{name}").status_code == 404


def test_the_token_is_needed(server, stranger):
    async def opened(**start):
        async with connect(server.stream_url, idle=False, **start) as live:
            return live.ready

    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": b"Bearer \xe9"}):
        assert stranger.get(f"/v1/info?token={TOKEN}", headers=headers).status_code == 401
    assert stranger.post("/v1/generate").status_code == 401
    for token in (None, "", "wröng"):
        with pytest.raises(GesticulateError, match="token"):
            asyncio.run(opened(token=token))
    assert asyncio.run(opened(token=TOKEN))["type"] == "ready"


@pytest.mark.parametrize("origin", ["http://localhost:5173", "http://[::1]", "https://app.example"])
def test_local_and_allowed_pages_may_call(server, http, stranger, origin):
    asking = {"Access-Control-Request-Method": "POST", "Origin": origin}
    asking["Access-Control-Request-Headers"] = "authorization"
    preflight = stranger.options("/v1/generate", headers=asking)
    for answer in (preflight, http.get("/v1/info", headers={"Origin": origin})):
        assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (200, origin)
    with client.connect(server.stream_url, origin=origin) as stream:
        assert stream.response.status_code == 101


@pytest.mark.parametrize("origin", ["null", "http://localhost.example", "http://app.example"])
def test_other_pages_may_not(server, http, origin):
    assert http.post("/v1/generate", headers={"Origin": origin}).status_code == 403
    with (
        pytest.raises(InvalidStatus, match="403"),
        client.connect(server.stream_url, origin=origin),
    ):
        pass
