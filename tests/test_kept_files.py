"""No call or command loses a file of the user's."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import soundfile
from command import exit_status
from media import encode
from synthetic import voice

import gesticulate
from gesticulate import Cue, GesticulateError
from gesticulate.cues.cue import read_cues, write_cues


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    soundfile.write(folder / "talk.wav", voice(1), 16_000)
    encode(folder / "film.mp4", voice(1), 16_000, "aac")
    motion = gesticulate.load().generate(folder / "talk.wav")
    motion.save(folder / "x.npz")
    motion.save(folder / "me.glb")
    gesticulate.add_gesture(motion, name="mine", bank=folder / "bank", joints="right_arm")
    (folder / "cues.html").write_text("wave@0.5\n")
    return folder


@pytest.fixture(autouse=True)
def _copies(originals, tmp_path, monkeypatch):
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)
    (tmp_path / "link.mp4").symlink_to("film.mp4")
    (tmp_path / "hard.glb").hardlink_to(tmp_path / "me.glb")
    monkeypatch.chdir(tmp_path)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "convert x.npz film.mp4 --audio film.mp4",
        "convert x.npz link.mp4 --audio film.mp4",
        "convert x.npz hard.glb --avatar me.glb",
        "convert me.glb hard.glb",
        "gestures preview mine --bank bank -o bank/clip-mine.npz",
        "gestures add bank/clip-mine.npz --name mine --bank bank --start 0.5 --overwrite",
    ],
)
def test_a_command_does_not_write_over_its_input(command, capsys):
    before = contents()
    assert exit_status(*command.split()) == 1
    assert "input" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize(
    ("speech", "target", "options"),
    [
        ("talk.wav", "me.glb", {"avatar": "me.glb"}),
        ("talk.wav", "link.mp4", {"audio": "film.mp4"}),
        ("film.mp4", "film.mp4", {}),
        ("film.mp4", "film.mp4", {"audio": "talk.wav"}),
    ],
)
def test_a_motion_is_not_saved_over_what_it_reads(speech, target, options):
    before = contents()
    with pytest.raises(GesticulateError, match="input"):
        gesticulate.load().generate(speech).save(target, **options)
    assert contents() == before


def test_saved_cues_keep_the_files_comments():
    old = (
        b"# Second pass.\nwave@0.8  # as Zo\xeb comes in\n\n# shrug@4 was rude\nbow@6 # too deep\n"
    )
    Path("cues.txt").write_bytes(old)
    write_cues("cues.txt", cues := [Cue("wave", 0.9), Cue("nod", 2)])
    assert Path("cues.txt").read_bytes().splitlines() == [
        b"# Second pass.",
        b"wave@0.9  # as Zo\xeb comes in",
        b"",
        b"# shrug@4 was rude",
        b"# too deep",
        b"nod@2",
    ]
    assert read_cues("cues.txt") == cues


@pytest.mark.parametrize("bank", ["bank", "new"])
def test_gestures_that_are_added_at_once_all_arrive(bank):
    names = {f"own{number}" for number in range(6)}

    def add(name):
        gesticulate.add_gesture("x.npz", name=name, bank=bank, joints="right_arm")

    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(add, names))
    assert names <= {entry.name for entry in gesticulate.list_gestures(bank=bank)}
