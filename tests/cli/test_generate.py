import subprocess
import sys

import av
import numpy as np
import pytest
import soundfile
from media import silent_film
from synthetic import voice

import gesticulate
from gesticulate import Motion


def run(*arguments):
    command = [sys.executable, "-m", "gesticulate", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture(autouse=True)
def _workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("talk.wav", voice(1), 16_000)


def test_the_archive_is_beat2s_and_the_same_as_from_python():
    result = run("generate", "talk.wav", "-o", "out.npz", "--seed", "3")
    assert (result.returncode, result.stderr) == (0, "")
    with np.load("out.npz", allow_pickle=False) as archive:
        assert (archive["mocap_frame_rate"], archive["gender"]) == (30, "neutral")
        assert {"betas", "expressions", "model", "trans"} < set(archive)
        expected = gesticulate.load().generate("talk.wav", seed=3)
        np.testing.assert_array_equal(archive["poses"], expected.poses)


def test_the_video_has_the_sound():
    assert run("generate", "talk.wav", "-o", "out.MP4").returncode == 0
    with av.open("out.MP4") as video:
        assert (video.streams.video[0].frames, len(video.streams.audio)) == (30, 1)


def test_a_folder_gets_every_file_that_can_be_made(tmp_path):
    soundfile.write("short.flac", voice(0.5), 16_000)
    result = run("generate", "talk.wav", "gone.wav", "short.flac", "-o", "clips", "--format", "bvh")
    assert result.returncode == 1
    assert "gone.wav" in result.stderr
    lengths = {path.name: len(Motion.load(path)) for path in (tmp_path / "clips").glob("[!.]*")}
    assert lengths == {"talk.bvh": 30, "short.bvh": 15}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing\n.wav", "-o", "old.npz"], "No such file"),
        (["cut.wav", "-o", "old.npz"], "truncated"),
        (["film.mp4", "-o", "old.npz"], "has no sound"),
        (["film.mp4", "-o", "film.mp4"], "is an input"),
        (["talk.wav", "-o", "old.npz", "--save-cues", "old.npz"], "is an input"),
        (["talk.wav", "-o", "out.xyz"], "unknown suffix .xyz"),
        (["talk.wav", "-o", "nowhere/out.npz"], "no folder"),
        (["talk.wav", "cut.wav", "-o", "old.npz"], "--format"),
        (["talk.wav", "-o", "old.npz", "--model", "nope"], "unknown model"),
        (["talk.wav", "-o", "old.npz", "--seed", "x"], "--seed"),
        (["talk.wav", "-o", "clips", "--format", "xyz"], "unknown suffix .xyz"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(tmp_path, arguments, cause):
    (tmp_path / "old.npz").write_bytes(b"earlier work")
    (tmp_path / "cut.wav").write_bytes((tmp_path / "talk.wav").read_bytes()[:9000])
    silent_film(tmp_path / "film.mp4")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run("generate", *arguments)
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    assert cause in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
