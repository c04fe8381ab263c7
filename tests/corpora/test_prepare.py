import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from small_corpora import RATE, voice, write
from typer.testing import CliRunner

from gesticulate.audio.source import Audio
from gesticulate.cli import app
from gesticulate.conditions.analysis import Analysis
from gesticulate.conditions.features import Features
from gesticulate.corpora.prepare import prepare
from gesticulate.corpora.prepared import Prepared
from gesticulate.errors import GesticulateError
from gesticulate.motion import Motion
from gesticulate.presets import find_preset

COMPACT = Features(find_preset("compact"))


@pytest.fixture
def corpus(tmp_path):
    return write(tmp_path / "corpus", "both.npz both.wav both.TextGrid moves.npz speaks.wav")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("takes/*/*")}


def test_features_are_those_of_the_trimmed_recording(corpus, out):
    write(corpus, "both.wav", seconds=3.9)
    prepare([corpus], out)
    data = Prepared.open(out)
    both, moves, speaks = data.takes
    assert [(t.frames, t.has_motion, t.has_audio) for t in {both: 0, moves: 0, speaks: 0}] == [
        (30, True, True),
        (30, True, False),
        (30, False, True),
    ]
    assert Audio.open((data.audio(both), RATE)).samples(RATE) == pytest.approx(voice(1), abs=1e-4)
    expected = COMPACT.of_sound(Analysis(Audio.open((voice(1), RATE))))
    expected |= COMPACT.of_motion(Motion.load(corpus / "both.npz").animation)
    for role, name in COMPACT.names.items():
        assert data.feature(both, name) == pytest.approx(expected[role], abs=0.01)
        assert isinstance(data.feature(both, name).base, np.memmap)
    words = json.loads((out / "takes" / both.key / "words.json").read_text())
    assert words == [["hello", 0.2, 0.6]]


def test_bad_takes_are_skipped_and_named(corpus, out):
    write(corpus, "long.npz short.wav", seconds=4.2)
    write(corpus, "long.wav short.npz noise.npz")
    soundfile.write(corpus / "noise.wav", voice(1) * np.nan, RATE, "FLOAT")
    np.savez(corpus / "nan.npz", poses=np.full((30, 165), np.nan), trans=np.zeros((30, 3)))
    (corpus / "empty.bvh").touch()
    (corpus / "speaks.srt").write_text("not subtitles")
    report = prepare([corpus], out)
    assert [take.name for take in report.takes] == ["both", "moves", "speaks"]
    causes = {"long": "3 s apart", "short": "3 s apart", "noise": "not finite", "nan": "not finite"}
    causes |= {"empty": "is empty", "the transcript of speaks": "no line of times"}
    assert dict(report.skipped).keys() == causes.keys()
    assert all(causes[name] in reason for name, reason in report.skipped)


def test_a_second_preset_adds_only_its_features(corpus, out):
    prepare([corpus], out)
    before, changes = times(out), {"fps": 20, "audio_encoder": "waveform", "speed": 0}
    other = Features(find_preset("compact").changed(changes)).names
    data = Prepared.open(out)
    with pytest.raises(GesticulateError, match=r"run `data prepare`.*--preset and --set"):
        data.feature(data.takes[0], other["channels"])
    prepare([corpus], out, set=changes)
    assert before.items() < times(out).items()
    data = Prepared.open(out)
    assert [len(data.feature(data.takes[0], name)) for name in other.values()] == [20] * 3
    assert len(data.feature(data.takes[0], COMPACT.names["channels"])) == 30


def test_a_changed_file_is_read_again(corpus, out):
    prepare([corpus], out)
    write(corpus, "moves.npz", seconds=2)
    prepare([corpus], out, set={"fps": 20})
    data = Prepared.open(out)
    assert data.takes[1].frames == 60
    assert COMPACT.names["channels"] not in data.features


def test_whisper_is_asked_only_for_words_that_are_needed_and_missing(corpus, out, monkeypatch):
    monkeypatch.setitem(sys.modules, "gesticulate.words.recognition", None)
    prepare([corpus], out)
    with pytest.raises(GesticulateError, match=r"\[speech\] extra"):
        prepare([corpus], out, set={"words": True})
    (corpus / "speaks.wav").unlink()
    report = prepare([corpus], out, set={"words": True})
    assert report.skipped == [("speaks", "prepared earlier, but not named this time")]
    name = Features(find_preset("compact").changed({"words": True})).names["words"]
    tokens = Prepared.open(out).feature(report.takes[0], name)
    assert np.flatnonzero(tokens).tolist() == list(range(6, 18))


@pytest.mark.parametrize("writes", [1, 3, 7])
def test_a_killed_run_resumes_to_the_same_files(corpus, out, tmp_path, writes):
    script = tmp_path / "script.py"  # with no main guard, as people write them
    script.write_text(
        "import itertools, os, sys, gesticulate\n"
        "count = itertools.count(1)\n"
        "def die(event, _):\n"
        f"    if event == 'os.rename' and next(count) == {writes}: os._exit(9)\n"
        "sys.addaudithook(die)\n"
        "gesticulate.prepare(sys.argv[1], sys.argv[2])\n"
    )
    assert subprocess.run([sys.executable, script, corpus, out]).returncode == 9
    with pytest.raises(GesticulateError, match=r"unfinished|not prepared data"):
        Prepared.open(out)
    done = {path: time for path, time in times(out).items() if ".draft" not in str(path)}
    prepare(corpus, out)
    prepare(corpus, tmp_path / "whole")
    assert contents(out) == contents(tmp_path / "whole")
    assert done.items() <= times(out).items()


def test_equal_names_in_two_corpora_stay_apart(tmp_path, out):
    first, second = write(tmp_path / "a/x", "t.npz"), write(tmp_path / "b/x", "t.npz u.npz", 2)
    takes = prepare([first, second, first], out).takes
    assert [(t.name, t.frames) for t in takes] == [("a/x/t", 30), ("b/x/t", 60), ("u", 60)]


def test_output_inside_the_corpus_is_not_read_as_a_corpus(corpus):
    assert prepare(corpus, corpus / "out") == prepare(corpus, corpus / "out")


def test_an_empty_working_folder_can_be_the_output(corpus, out, monkeypatch):
    out.mkdir()
    monkeypatch.chdir(out)
    assert prepare(corpus, ".").takes == Prepared.open(".").takes


@pytest.mark.parametrize("file", ["notes.txt", "corpus.json", "takes/a.wav"])
def test_another_folder_is_left_as_it_is(corpus, out, file):
    before = contents(write(out, file))
    with pytest.raises(GesticulateError):
        prepare(corpus, out)
    assert contents(out) == before


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ("", {}, "no such folder"),
        ("notes.txt", {}, "no motion or audio"),
        ("a.glb", {}, "no take is usable; a: "),
        ("a.npz", {"set": {"widht": 1}}, "unknown setting"),
        ("a.npz", {"speakers": 2}, "cannot choose speakers"),
    ],
)
def test_a_refusal_leaves_no_output(tmp_path, out, files, options, message):
    with pytest.raises(GesticulateError, match=message):
        prepare(write(tmp_path / "corpus", files), out, **options)
    assert not out.exists()


def test_a_manifest_cannot_name_a_path(corpus, out):
    key, manifest = prepare(corpus, out).takes[0].key, out / "corpus.json"
    manifest.write_text(manifest.read_text().replace(key, "../../corpus"))
    with pytest.raises(GesticulateError, match="damaged"):
        Prepared.open(out)


def test_training_reads_without_audio_or_text_libraries():
    code = "import sys, gesticulate.corpora.prepared; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"av", "onnxruntime", "praatio", "torch"}.isdisjoint(loaded)


def test_the_command_reports(corpus, out):
    (corpus / "empty.bvh").touch()
    arguments = ["data", "prepare", str(corpus), "-o", str(out), "--set", "fps=20"]
    lines = CliRunner().invoke(app, arguments).stdout.splitlines()
    assert lines[0].startswith("skipped empty: ")
    assert lines[1] == "train: 1 take of motion and sound, 0.0 min"
