import inspect
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from media import encode
from synthetic import voice

import gesticulate
from gesticulate import GesticulateError, Motion
from gesticulate.cli.generate import generate as command
from gesticulate.formats.gltf import resources
from gesticulate.runtime.options import Options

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
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("[!.]*.*")}


def test_a_folder_keeps_its_shape_and_names_its_clips(model):
    for litter in ("._hello.wav", "notes.doc", "hello.json"):
        Path("lines", litter).write_text("{}")
    gesticulate.generate("lines", "clips", format="glb", model=model)
    assert written() == {"hello.glb", "bye.v2.glb", "guard/halt.glb"}
    document = resources.load(Path("clips/guard/halt.glb"), images=False)
    assert [clip["name"] for clip in document.all("animations")] == ["halt"]


@pytest.mark.parametrize("seed", [None, 3])
def test_a_line_has_its_own_seed_whatever_else_is_made(model, seed):
    shutil.copy("lines/hello.wav", "lines/guard/hello.wav")
    gesticulate.generate("lines", "clips", format="npz", seed=seed, model=model)
    gesticulate.generate("lines/hello.wav", "alone", format="npz", seed=seed, model=model)
    np.testing.assert_array_equal(poses("clips/hello.npz"), poses("alone/hello.npz"))
    for other in ("guard/halt", "guard/hello"):
        assert not np.allclose(poses(f"clips/{other}.npz"), poses("clips/hello.npz"), atol=0.01)


def test_every_kind_of_sound_is_taken_through_links_and_the_rest_are_named(model, caplog):
    Path("elsewhere").mkdir()
    encode(Path("elsewhere/a.webm"), voice(1), 48_000, "libopus")
    encode(Path("lines/b.caf"), voice(1), 16_000, "pcm_s16be")
    Path("lines/linked").symlink_to("../elsewhere")
    Path("elsewhere/round").symlink_to("../lines")
    Path("lines/torn.webm").write_text("not sound")
    model.generate((voice(0.1), 16_000)).save("lines/film.mp4")
    gesticulate.generate("lines", "clips", format="npz", model=model)
    assert written() == {"hello.npz", "bye.v2.npz", "guard/halt.npz", "b.npz", "linked/a.npz"}
    film, torn = caplog.messages
    assert "film.mp4: it is a video" in film
    assert "torn.webm: it has no sound" in torn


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


def remade(model, **options):
    made = gesticulate.generate(
        "lines", "clips", format="npz", model=model, skip_done=True, **options
    )
    return {outcome.line.output.stem for outcome in made}


def test_only_what_is_missing_or_has_changed_is_made_again(model):
    everything = remade(model)
    Path("clips/hello.npz").unlink()
    os.utime("lines/bye.v2.WAV")
    soundfile.write("lines/guard/halt.wav", voice(1, seed=1), 16_000)
    os.utime("lines/guard/halt.wav", (1, 1))
    assert remade(model) == {"hello", "halt"}
    Path("lines/hello.srt").write_text(SUBTITLE)
    assert remade(model) == {"hello"}
    Path("cues.txt").write_text("nod@0.5")
    for options in ({"energy": 0}, {"seed": 0}, {"fps": 24}, {"cues": "cues.txt"}):
        assert (remade(model, **options), remade(model, **options)) == (everything, set())
    Path("cues.txt").write_text("nod@0.6")
    assert remade(model, cues="cues.txt") == everything
    assert remade(gesticulate.load("dance"), cues="cues.txt") == everything


def test_a_file_that_no_run_wrote_or_that_was_edited_is_kept(model, caplog):
    remade(model)
    Path("clips/hello.npz").write_text("edited")
    shutil.copy("lines/hello.wav", "lines/take.wav")
    Path("clips/take.npz").write_text("a capture")
    assert remade(model) == set()
    assert "take.npz was not written by a folder run" in caplog.text
    with pytest.raises(GesticulateError, match=r"2 of 4 failed.*hello.npz was edited.*--overwrite"):
        gesticulate.generate("lines", "clips", format="npz", model=model)
    with pytest.raises(GesticulateError, match="1 of 4 failed"):
        remade(model, energy=0)
    assert [Path(f"clips/{n}.npz").read_text() for n in ("hello", "take")] == [
        "edited",
        "a capture",
    ]
    assert remade(model, energy=0, overwrite=True) == {"hello", "take"}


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
    model.generate(last.line.speech, seed_offset=last.line.seed_offset).save(alone, avatar=avatar)
    assert last.line.output.read_bytes() == alone.read_bytes()


def test_every_option_of_the_command_is_a_keyword():
    functions = gesticulate.generate, Options, Motion.save
    keywords = {name for function in functions for name in inspect.signature(function).parameters}
    assert inspect.signature(command).parameters.keys() - keywords == {"cue"}  # one of `cues`
