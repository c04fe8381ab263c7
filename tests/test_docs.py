"""Each page's commands and snippets, run in order in one folder of stand-in files.

They run as written, but for what `shrunk` and `Peers` change, and the lines in `ONLY_PARSED`.
"""

import argparse
import glob
import json
import os
import re
import runpy
import shlex
import socket
import subprocess
import sys
import textwrap
import threading
import time
import tomllib
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import pytest
import uvicorn
from command import exit_status
from stand_ins import STAND_INS
from tiny import SMALL, write_encoders

from gesticulate.formats.video.film import film
from gesticulate.presets import PRESETS
from gesticulate.runtime.denoiser import OnnxDenoiser
from gesticulate.runtime.folder import ModelFolder
from gesticulate.runtime.torch_denoiser import TorchDenoiser
from gesticulate.settings import Preset
from gesticulate.training import fgd_encoder, loop

ROOT = Path(__file__).parents[1]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
RUN, IN_BLENDER, NOT_RUN = {"sh", "python"}, {"py"}, {"", "text", "js", "json", "toml"}
BLOCKS = {
    page.relative_to(ROOT).as_posix(): FENCE.findall(page.read_text("utf-8"))
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def check_install(words):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for word in words[2:]:
        if not word.startswith("-"):
            path, _, wanted = word.rstrip("]").partition("[")
            assert (ROOT / path).exists()
            assert set(filter(None, wanted.split(","))) <= extras["optional-dependencies"].keys()


def check_make(words):
    subprocess.run([*words, "--dry-run"], cwd=ROOT, check=True, capture_output=True)


def check_paths(words):
    paths = re.findall(r"\b(?:scripts|tests)/[\w./]+", " ".join(words))
    assert all((ROOT / path).exists() for path in paths)


class Parsed(Exception):
    pass


def check_script(words):
    def parse(parser, parse=argparse.ArgumentParser.parse_args):
        parse(parser)
        raise Parsed

    script = ROOT / words[1]
    with (
        patch.object(sys, "argv", words[1:]),
        patch.object(sys, "path", [str(script.parent), *sys.path]),
        patch.dict(os.environ),
        patch.object(argparse.ArgumentParser, "parse_args", parse),
        pytest.raises(Parsed),
    ):
        runpy.run_path(str(script), run_name="__main__")


ONLY_PARSED = {
    # It would change this environment. test_install.py installs into another.
    "pip install": check_install,
    # These are what runs this test, or they train for hours.
    "make ": check_make,
    r"\.venv/bin/pytest|export GESTICULATE_BLENDER": check_paths,
    # From minutes to hours, and they mean something only on real recordings.
    "python (benchmarks|experiments|scripts)/": check_script,
    # tests/integrations runs them, with a browser and with Blender.
    "python integrations/": check_script,
}


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    audio, text = write_encoders(tmp_path_factory.mktemp("encoders"))
    return audio | text


@pytest.fixture
def shrunk(monkeypatch, encoders):
    """Narrow networks with random encoders, one step of training, and two frames of any video.

    A model made here has no graph and runs in torch: test_train.py tests the export, which is slow.
    """

    def small(layer):
        named = layer.get("conditions", {})
        return layer | {"conditions": named | {k: v for k, v in encoders.items() if k in named}}

    sizes = {key: SMALL[key] for key in Preset(name="").network.model_dump().keys() & SMALL.keys()}
    for name, layers in PRESETS.items():
        narrow = {"network": sizes, "objective": {"discriminator_width": 32}}
        monkeypatch.setitem(PRESETS, name, [*map(small, layers), narrow])

    def one_step(preset, *rest, run=loop.run):
        steps = min(preset.diffusion.steps, 20)
        run(preset.changed({"iterations": 1, "batch_size": 2, "steps": steps}), *rest)

    def without_graph(network, manifest, normalisation, integers):
        weights = {name: value.detach().numpy() for name, value in network.named_parameters()}
        return ModelFolder(manifest, weights, normalisation, b"")

    def denoiser(folder):
        return OnnxDenoiser(folder) if folder.graph else TorchDenoiser.load(folder, "cpu")

    def fit_once(draw, iterations, progress, fit=fgd_encoder._fit):
        return fit(draw, 1, progress)

    for target, stand_in in {
        "training.loop.run": one_step,
        "training.export._folder": without_graph,
        "runtime.model.OnnxDenoiser": denoiser,
        "training.fgd_encoder._fit": fit_once,
        "training.personal.report.SEEDS": 1,
        "formats.mp4.film": lambda *shot: islice(film(*shot), 2),
        "evaluation.video.film": lambda *shot: islice(film(*shot), 2),
        "runtime.folder._download": lambda name: pytest.fail(f"{name} would be downloaded"),
    }.items():
        monkeypatch.setattr(f"gesticulate.{target}", stand_in)
    monkeypatch.setattr(time, "sleep", lambda seconds, sleep=time.sleep: sleep(min(seconds, 0.2)))


class Parrot(BaseHTTPRequestHandler):
    """A language model that chooses no gesture."""

    def do_POST(self):
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": question["messages"][-1]}]}).encode())


class Peers(ExitStack):
    """What the docs' addresses stand for, each on a free port. No other address may be used."""

    def __init__(self):
        super().__init__()
        receiver = self.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        receiver.bind(("127.0.0.1", 0))
        chat = self.enter_context(HTTPServer(("127.0.0.1", 0), Parrot))
        self._in_background(lambda: chat.serve_forever(0.01), chat.shutdown)
        self._ports = {"39539": receiver.getsockname()[1], "11434": chat.server_port}

    def readdressed(self, code):
        address = r"(?:127\.0\.0\.1|localhost):(\d+)"
        assert not re.search(r"://\w|\w:\d{4}", re.sub(address, "", code))
        return re.sub(address, lambda found: f"127.0.0.1:{self._ports[found[1]]}", code)

    def serve(self, arguments):
        """The command returns, and its server runs on until the page ends."""

        def detach(server, sockets, run=uvicorn.Server.run):
            listener = self.enter_context(sockets[0].dup())
            self._ports["8765"] = listener.getsockname()[1]
            self._in_background(
                lambda: run(server, [listener]), lambda: setattr(server, "should_exit", True)
            )

        with patch.object(uvicorn.Server, "run", detach):
            return exit_status(*arguments, "--host", "127.0.0.1", "--port", "0")

    def _in_background(self, run, stop):
        (thread := threading.Thread(target=run)).start()
        self.callback(thread.join)
        self.callback(stop)


def run_line(line, peers):
    words = shlex.split(line, comments=True)
    for pattern, check in ONLY_PARSED.items():
        if re.match(pattern, line):
            return check(words)
    words = shlex.split(peers.readdressed(shlex.join(words)))
    if words[0] == "gesticulate":
        arguments = [each for word in words[1:] for each in sorted(glob.glob(word)) or [word]]  # noqa: PTH207
        status = peers.serve(arguments) if words[1] == "serve" else exit_status(*arguments)
    else:
        assert words[0] in {"curl", "mkdir", "cp", "echo", "printf"}
        strict = 'curl() { command curl --fail-with-body --no-progress-meter --noproxy "*" "$@"; }'
        status = subprocess.run(["sh", "-c", f"{strict}\n{peers.readdressed(line)}"]).returncode
    assert status == 0, line
    return None


@pytest.mark.usefixtures("shrunk")
@pytest.mark.parametrize("page", [page for page in BLOCKS if RUN & dict(BLOCKS[page]).keys()])
def test_the_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = [(language, textwrap.dedent(code)) for language, code in BLOCKS[page]]
    mentioned = {word for _, code in blocks for word in re.findall(r"[\w.+-]+", code)}
    for name in STAND_INS.keys() & mentioned:
        STAND_INS[name](tmp_path / name)
    names = {"__name__": "__main__"}
    with Peers() as peers:
        for language, code in blocks:
            if language == "python":
                exec(compile(peers.readdressed(code), page, "exec"), names)
            elif code.startswith("character "):
                Path("scene.txt").write_text(code, "utf-8")
            elif language == "sh":
                for line in re.findall(r"^[^#\s].*", code.replace("\\\n", ""), re.MULTILINE):
                    run_line(line, peers)


@pytest.mark.parametrize("page", BLOCKS)
def test_no_block_escapes_by_its_language(page):
    for language, code in BLOCKS[page]:
        assert language in RUN | IN_BLENDER | NOT_RUN
        if language in IN_BLENDER:
            assert "import bpy" in code
            compile(code, page, "exec")
        elif language == "json":
            json.loads(code)


@pytest.mark.parametrize("page", BLOCKS)
def test_links_within_the_project_lead_somewhere(page):
    prose = FENCE.sub("", (ROOT / page).read_text("utf-8"))
    links = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [link for link in links if not ((ROOT / page).parent / link).exists()] == []
