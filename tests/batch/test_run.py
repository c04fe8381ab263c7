import inspect
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from synthetic import voice

import gesticulate
from gesticulate import GesticulateError, Motion
from gesticulate.cli.generate import generate as command
from gesticulate.formats.gltf import resources

SUBTITLE = "1\n00:00:00,100 --> 00:00:00,900\nwell [wave] hello there\n"


@pytest.fixture(scope="module")
def model():
    return gesticulate.load()


@pytest.fixture(autouse=True)
def _lines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    Path("lines/guard").mkdir(parents=True)
    for name in ("hello.wav", "bye.v2.WAV", "guard/halt.wav"):
        soundfile.write(f"lines/{name}", voice(1), 16_000)


def poses(path):
    return Motion.load(path).poses


def written(folder="clips"):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.*")}


def test_a_folder_keeps_its_shape_and_names_its_clips(model):
    for litter in ("._hello.wav", "notes.doc", "hello.json"):
        Path("lines", litter).write_text("{}")
    gesticulate.generate("lines", "clips", format="glb", model=model)
    assert written() == {"hello.glb", "bye.v2.glb", "guard/halt.glb"}
    document = resources.load(Path("clips/guard/halt.glb"), images=False)
    assert [clip["name"] for clip in document.all("animations")] == ["halt"]


def test_a_line_has_its_own_seed_whatever_else_is_made(model):
    made = gesticulate.generate("lines", "clips", format="npz", model=model)
    gesticulate.generate("lines/guard/halt.wav", "alone", format="npz", model=model)
    np.testing.assert_array_equal(poses("clips/guard/halt.npz"), poses("alone/halt.npz"))
    assert not np.allclose(poses("clips/guard/halt.npz"), poses("clips/hello.npz"), atol=0.01)
    line = made[0].line
    expected = model.generate(line.speech, seed=line.seed)
    np.testing.assert_array_equal(poses(line.output), expected.poses)


def test_takes_have_one_seed_after_another(model):
    gesticulate.generate("lines/hello.wav", "hi.npz", takes=2, seed=5, model=model)
    for take, seed in ((1, 5), (2, 6)):
        expected = model.generate("lines/hello.wav", seed=seed)
        np.testing.assert_array_equal(poses(f"hi_take{take}.npz"), expected.poses)


def test_failures_are_named_and_the_rest_are_made(model):
    Path("lines/broken.wav").write_text("not sound")
    soundfile.write("lines/short.wav", voice(0.2), 16_000)
    seen = []
    with pytest.raises(GesticulateError, match="2 of 5 failed"):
        gesticulate.generate(
            "lines", "clips", format="npz", cues=["wave@0.5"], model=model, report=seen.append
        )
    broken, short = (str(outcome.error) for outcome in seen if outcome.error)
    assert "broken.wav" in broken
    assert "short.wav: wave@0.5 is past the end" in short
    assert written() == {"hello.npz", "bye.v2.npz", "guard/halt.npz"}


def test_only_what_is_missing_or_stale_is_made_again(model):
    gesticulate.generate("lines", "clips", format="npz", model=model)
    Path("clips/hello.npz").unlink()
    os.utime("clips/guard/halt.npz", (1, 1))
    made = gesticulate.generate("lines", "clips", format="npz", model=model, skip_done=True)
    assert {outcome.line.output.stem for outcome in made} == {"hello", "halt"}


@pytest.mark.parametrize("place", ["lines", "script"])
def test_a_line_uses_the_transcript_of_its_name(model, place):
    Path(place, "guard").mkdir(parents=True, exist_ok=True)
    Path(place, "guard/Halt.srt").write_text(SUBTITLE)
    Path(place, "hello.txt").write_text("no tags, so nothing to align")
    folder = None if place == "lines" else place
    made = gesticulate.generate("lines", "clips", format="npz", transcript=folder, model=model)
    cued = {each.line.speech.stem: [cue.name for cue in each.cues] for each in made}
    assert cued == {"halt": ["wave"], "hello": [], "bye.v2": []}


def test_a_script_that_was_not_asked_for_fails_a_line_only_if_it_would_lose_a_gesture(model):
    Path("lines/hello.txt").write_text("[sighs] Hello there")
    Path("lines/bye.v2.txt").touch()
    Path("lines/guard/halt.txt").write_bytes("Halte-là [point]".encode("latin-1"))
    with pytest.raises(GesticulateError, match=r"1 of 3 failed.*halt\.txt"):
        gesticulate.generate("lines", "clips", format="npz", model=model)
    assert written() == {"hello.npz", "bye.v2.npz"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cues": ["wiggle@0.5"]}, "^unknown gesture"),
        ({"energy": 7}, "^energy"),
        ({"takes": 0}, "takes"),
        ({"seed": -1}, "seed"),
        ({"transcript": "lines/hello.wav"}, "folder of transcripts"),
        ({"save_cues": "cues.txt"}, "only one"),
        ({"format": None}, "--format"),
    ],
)
def test_a_bad_option_is_one_error(model, options, cause):
    with pytest.raises(GesticulateError, match=cause):
        gesticulate.generate("lines", "clips", **{"format": "npz"} | options, model=model)
    assert not written()


def test_two_recordings_cannot_share_a_clip(model):
    shutil.copy("lines/hello.wav", "hello.wav")
    with pytest.raises(GesticulateError, match="would both become"):
        gesticulate.generate(["lines", "hello.wav"], "clips", format="npz", model=model)


def test_an_interruption_stops_the_rest_and_leaves_no_draft(model):
    def interrupt(outcome):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gesticulate.generate(
            "lines", "clips", format="npz", takes=50, model=model, report=interrupt
        )
    assert 1 <= len(written()) < 150
    assert all(len(Motion.load(Path("clips", name))) == 30 for name in written())


@pytest.mark.parametrize("suffix", ["glb", "vrma", "bvh"])
def test_an_avatar_that_is_read_once_keeps_nothing_of_earlier_lines(model, suffix):
    model.generate("lines/hello.wav").save("me.glb")
    avatar = None if suffix == "vrma" else "me.glb"
    *_, last = gesticulate.generate("lines", "clips", format=suffix, avatar=avatar, model=model)
    alone = Path(last.line.output.name)
    model.generate(last.line.speech, seed=last.line.seed).save(alone, avatar=avatar)
    assert last.line.output.read_bytes() == alone.read_bytes()


def test_every_option_of_the_command_is_a_keyword():
    functions = gesticulate.generate, gesticulate.Model.generate, Motion.save
    keywords = {name for function in functions for name in inspect.signature(function).parameters}
    assert inspect.signature(command).parameters.keys() - keywords == {"cue"}  # one of `cues`
