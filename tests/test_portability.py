"""The commands, with the names, tags and code page of a machine that is not UTF-8 Linux."""

import json
import os
import struct
import subprocess
import sys

import soundfile
from gltf_reference import Glb
from synthetic import voice

STRICT = ["-X", "warn_default_encoding", "-W", "error::EncodingWarning"]
WINDOWS_PIPE = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}


def test_no_command_leans_on_the_locale(tmp_path):
    folder = tmp_path / "my 挨拶 & $HOME's 100%d"
    folder.mkdir()

    def run(*arguments):
        command = [sys.executable, *STRICT, "-m", "gesticulate", *arguments]
        environment = os.environ | WINDOWS_PIPE
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        assert (result.returncode, result.stderr) == (0, b"")
        return result.stdout.decode("cp1252")

    # A title as Windows tags a WAV: in its code page.
    soundfile.write(folder / "話.wav", voice(2), 16_000)
    body = (folder / "話.wav").read_bytes()[8:] + b"LIST\x12\0\0\0INFOINAM\6\0\0\0Caf\xe9!\0"
    (folder / "話.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    words = [{"word": "Chloë [wave]", "start": 0, "end": 2}]
    (folder / "話.json").write_text(json.dumps(words, ensure_ascii=False), "utf-8")

    run("generate", "話.wav", "-o", "話.glb", "--transcript", "話.json", "--save-cues", "合図.txt")
    assert Glb(folder / "話.glb").json["animations"][0]["name"] == "話"
    assert "wave@1" in (folder / "合図.txt").read_text("utf-8")
    about = ["--joints", "right_arm", "--description", "Café 手", "--meaning", "Café 手"]
    run("gestures", "add", "話.glb", "--name", "mine", "--bank", "銀行", *about)
    assert r"Café \u624b" in run("gestures", "list", "--bank", "銀行")
