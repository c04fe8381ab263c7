"""Every reader against one table: a file is read as the clean one is, or refused in one line."""

import json
import pickle
import re
import shlex
import shutil
import signal
import sys
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
import pytest
import soundfile
from command import exit_status
from edits import (
    ABSENT,
    array,
    content,
    encoded,
    entry,
    folder,
    link_to_itself,
    replaced,
    rewritten,
    sound,
)
from gltf_reference import character
from motions import swaying
from small_corpora import textgrid
from synthetic import voice

import gesticulate
from gesticulate import GesticulateError, Motion
from gesticulate.audio.source import Audio
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import read_cues
from gesticulate.evaluation import encoder
from gesticulate.formats.joint_map import read_joint_map
from gesticulate.words.transcripts import read_transcript

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")  # it would be a second line

MOST_CPU_SECONDS, MOST_BYTES = 60, 2 << 30
TAKE = "data/takes/2cce408f57158543"
CHANNELS, SPEECH = f"{TAKE}/channels-4c0b90c1.npy", f"{TAKE}/speech-594fafac.npy"
MODEL, WEIGHTS = "model/model.json", "model/weights.safetensors"
CHECKPOINT = "unfinished.run/checkpoint.pt"
WORDS = [("Café", 0.1, 0.4), ("closed", 0.5, 0.9)]
SUBTITLES = "1\n00:00:00,100 --> 00:00:00,400\nCafé\n\n2\n00:00:00,500 --> 00:00:00,900\nclosed\n"
TEXTS = {
    "words.srt": SUBTITLES,
    "words.vtt": "WEBVTT\n\n" + SUBTITLES.replace(",", "."),
    "words.TextGrid": textgrid(WORDS, 1),
    "words.json": json.dumps({"words": [{"word": w, "start": a, "end": b} for w, a, b in WORDS]}),
    "words.txt": "Café [wave] closed\n",
    "cues.txt": "wave@0.5 hand=left\nolé@0.9 strength=0.8\n",
    "map.json": '{"neck": "Neck1",\n"jaw": ""}\n',
}


class Trained(Exception):
    """Carries nothing: the first step went well, and the export after the last is not needed."""


def train_a_step(**options):
    def stop(stage, done):
        raise Trained

    with suppress(Trained):
        gesticulate.train("data", progress=stop, **options)


def wear(avatar):
    swaying(3).save("worn.glb", avatar=avatar)
    return Motion.load("worn.glb").poses


READERS = {
    "talk.*": lambda path: Audio.open(path).samples(16_000),
    "take.*": lambda path: Motion.load(path).animation.world()[1],
    "me.*": wear,
    "words.*": lambda path: repr(read_transcript(path)),
    "cues.txt": lambda path: repr(read_cues(path)),
    "map.json": read_joint_map,
    "bank": lambda path: Bank.open(path).clip("curl").animation.rotations,
    "model": lambda path: gesticulate.load(path).generate((voice(0.3), 16_000)).poses,
    "encoder": lambda path: encoder.Encoder.load(path).name,
    "data": lambda path: train_a_step(output="tuned", init="model"),
    "unfinished.run": lambda path: train_a_step(output="unfinished", resume=True),
}
"""By the first part of a file's path."""
FILES = [
    *(f"talk.{suffix}" for suffix in ("wav", "flac", "ogg", "mp3", "aiff")),
    *(f"take.{suffix}" for suffix in ("npz", "bvh", "glb", "vrma", "pkl")),
    *("me.vrm", "me.bvh", *TEXTS, "bank/bank.json", "bank/clip-curl.npz"),
    *(MODEL, WEIGHTS, "model/denoiser.onnx", "encoder/encoder.json", "encoder/weights.safetensors"),
    *("data/corpus.json", CHANNELS, SPEECH, CHECKPOINT),
]

DAMAGE = {
    "missing": Path.unlink,
    "empty": content(b""),
    "a folder": folder,
    "a link to itself": link_to_itself,
    "cut in half": rewritten(lambda data: data[: len(data) // 2]),
    "five bytes": rewritten(lambda data: data[:5]),
    "zeros": rewritten(lambda data: bytes(len(data))),
    "noise": content(np.random.default_rng(0).bytes(3000)),
    "a web page": content("<!DOCTYPE html><title>404 Not Found</title>"),
    "a Git LFS pointer": content("version https://git-lfs.github.com/spec/v1\nsize 12345\n"),
    "nested lists": content("[" * 100_000),
}
"""What may befall any file."""
STILL_VALID = {
    "words.txt": {"cut in half", "five bytes", "a web page", "a Git LFS pointer"},
    "cues.txt": {"empty", "cut in half"},
    "words.srt": {"cut in half"},
    "words.vtt": {"cut in half"},
    CHECKPOINT: {"missing", "a link to itself"},
}
"""Free text, lists that have no count, and no checkpoint, which means to start afresh."""

RESAVED = {
    "CRLF": rewritten(lambda data: data.replace(b"\n", b"\r\n")),
    "CR": rewritten(lambda data: data.replace(b"\n", b"\r")),
    "a byte-order mark": encoded("utf-8-sig"),
    "UTF-16": encoded("utf-16"),  # what `>` writes in Windows PowerShell
    "trailing spaces": rewritten(lambda data: data.replace(b"\n", b" \t\n")),
    "no last line end": rewritten(bytes.rstrip),
    "blank lines around": rewritten(lambda data: b"\n" + data + b"\n\n"),
}
"""What editors do to any text."""
TEXT_FILES = [*TEXTS, "take.bvh", "bank/bank.json", MODEL]

SAME = None
CASES = [
    ("talk.wav", sound(subtype="PCM_24"), SAME),
    ("talk.wav", sound(subtype="DOUBLE"), SAME),
    ("talk.wav", sound(endian="BIG"), "big-endian"),
    ("talk.wav", sound(format="RF64"), SAME),
    ("talk.wav", sound(format="FLAC"), SAME),
    ("talk.wav", sound(lambda samples: np.c_[samples, samples]), SAME),
    ("talk.wav", sound(lambda samples: np.tile(samples[:, None], 6), format="WAVEX"), SAME),
    ("talk.wav", rewritten(lambda data: data + b"TAG" + bytes(125)), SAME),
    ("talk.wav", rewritten(lambda data: data[:40] + b"\xff" * 4 + data[44:]), SAME),
    ("talk.wav", rewritten(lambda data: data[:22] + bytes(2) + data[24:]), "not an audio file"),
    ("talk.wav", rewritten(lambda data: data[:24] + bytes(4) + data[28:]), "not an audio file"),
    ("talk.wav", rewritten(lambda data: data[:20] + b"\x99\x99" + data[22:]), "talk.wav"),
    ("talk.wav", sound(lambda samples: samples[:0]), "no samples"),
    ("talk.wav", sound(lambda samples: samples * np.nan, subtype="FLOAT"), "not finite"),
    ("talk.wav", sound(lambda samples: samples + 1e300, subtype="DOUBLE"), "not finite"),
    ("talk.wav", lambda path: soundfile.write(path, np.zeros(30_000), 1), "6 hours"),
    ("talk.wav", lambda path: shutil.copy("take.npz", path), "not an audio file"),
    ("take.npz", entry("poses", lambda poses: poses.astype(">f8")), SAME),
    ("take.npz", entry("poses", np.asfortranarray), SAME),
    ("take.npz", entry("poses", lambda poses: poses.reshape(-1, 55, 3)), SAME),
    ("take.npz", entry("mocap_frame_rate", [30.0]), SAME),
    ("take.npz", entry("mocap_frame_rate", ABSENT), SAME),
    ("take.npz", entry("betas", np.array({"pickled": "but never read"})), SAME),
    ("take.npz", entry("poses", ABSENT), "no poses"),
    ("take.npz", entry("poses", np.transpose), "columns"),
    ("take.npz", entry("poses", lambda poses: poses[:0]), "row for each frame"),
    ("take.npz", entry("poses", lambda poses: poses * np.nan), "not finite"),
    ("take.npz", entry("poses", lambda poses: poses.astype(object)), "pickled"),
    ("take.npz", entry("poses", lambda poses: poses.astype(complex)), "numbers"),
    ("take.npz", entry("trans", lambda trans: trans[1:]), "translations"),
    ("take.npz", entry("mocap_frame_rate", 0), "not believable"),
    ("take.npz", entry("mocap_frame_rate", np.nan), "not believable"),
    ("take.npz", entry("mocap_frame_rate", "thirty"), "frame rate"),
    ("take.pkl", content(pickle.dumps(print)), "asks to run"),
    ("take.pkl", content(pickle.dumps([1, 2])), "not AIST"),
    ("take.bvh", replaced(".", ","), SAME),
    ("take.bvh", replaced("\t", "    "), SAME),
    ("take.bvh", replaced("rotation", "ROTATION"), SAME),
    ("take.bvh", replaced("HIERARCHY", "# exported today\nHIERARCHY"), SAME),
    ("take.bvh", replaced("Frames: 8", "Frames: 999999999999"), "limit"),
    ("take.bvh", replaced("Frames: 8", "Frames: 2"), "holds more"),
    ("take.bvh", replaced("Frames: 8", "Frames: -8"), "count of Frames"),
    ("take.bvh", replaced("Frame Time: 0.", "Frame Time: 9999."), "not believable"),
    ("take.bvh", replaced("OFFSET", "OFFSET nan", 1), "OFFSET"),
    ("take.bvh", replaced("CHANNELS 6", "CHANNELS 5", 1), "CHANNELS"),
    ("take.bvh", replaced("}", "", 1), "out of place"),
    ("take.bvh", content("HIERARCHY\nROOT a\n" + "{\nJOINT b\n" * 50_000), "deep"),
    ("take.glb", entry("animations", ABSENT), "animation"),
    ("take.glb", entry("animations/0/channels/0/sampler", 999), "take.glb"),
    ("take.glb", entry("animations/0/samplers/0/input", -1), "take.glb"),
    ("take.vrma", entry("accessors/0/count", 10**12), "take.vrma"),
    ("me.vrm", entry("nodes/5/name", "腰 <b>&\n"), SAME),
    ("me.vrm", entry("extras", {"anything": [None]}), SAME),
    ("me.vrm", entry("nodes/1/children", [0]), "me.vrm"),
    ("me.vrm", entry("nodes/0/children", [10**6]), "me.vrm"),
    ("me.vrm", entry("nodes/0/scale", [0, 0, 0]), "me.vrm"),
    ("me.vrm", entry("nodes/4/translation", [np.nan, 0, 0]), "me.vrm"),
    ("me.vrm", entry("nodes/4/rotation", "up"), "me.vrm"),
    ("me.vrm", entry("nodes", []), "me.vrm"),
    ("me.vrm", entry("extensions/VRMC_vrm/humanoid/humanBones/hips/node", 999), "me.vrm"),
    ("me.vrm", entry("asset/version", "1.0"), "me.vrm"),
    ("words.srt", replaced("Café", "<i>Café</i>"), SAME),
    ("words.srt", replaced("Café", "Cafe\u0301"), SAME),
    ("words.srt", replaced(",", "."), SAME),
    ("words.srt", encoded("cp1252"), "save it as UTF-8"),
    ("words.srt", replaced("00:00:00,900", "soon"), "malformed"),
    ("words.vtt", replaced("00:00:", "00:"), SAME),
    ("words.vtt", replaced("WEBVTT\n", "WEBVTT\n\nNOTE not spoken\n"), SAME),
    ("words.vtt", replaced("closed", "<v Ann>closed"), SAME),
    ("words.TextGrid", content(textgrid(WORDS, 1, short=True)), SAME),
    ("words.TextGrid", replaced("0.4", "soon"), "damaged"),
    ("words.TextGrid", replaced('"words"', '"syllables"'), "tier"),
    ("words.json", entry("words/0/start", "0.1"), SAME),
    ("words.json", entry("words", lambda words: words[::-1]), SAME),
    ("words.json", entry("words/0/end", np.nan), "runs from"),
    ("words.json", entry("words/0/start", -5), "runs from"),
    ("words.json", entry("words/0/word", 7), "Whisper's JSON"),
    ("words.json", entry("words/0/word", "\ud800"), "Unicode"),
    ("words.json", content("null"), "Whisper's JSON"),
    ("words.txt", replaced("[wave]", "[ wave ]"), SAME),
    ("words.txt", content("... [wave] !"), "no words"),
    ("cues.txt", replaced("wave@0.5", "# greeting\n  Wave @ 0,5s"), SAME),
    ("cues.txt", replaced("olé", "ole\u0301"), SAME),
    ("cues.txt", replaced("@0.5", "@nan"), "line 1"),
    ("cues.txt", replaced("@0.9", "@-1"), "line 2"),
    ("cues.txt", replaced("left", "both"), "left or right"),
    ("cues.txt", replaced("strength", "strenght"), "try strength"),
    ("cues.txt", replaced("wave", "../wave"), "no gesture's name"),
    ("map.json", replaced('"neck"', '" Neck "'), SAME),
    ("map.json", replaced('"neck"', '"nek"'), "try neck"),
    ("map.json", entry("neck", 3), "must look like"),
    ("bank/bank.json", entry("gestures/0/name", "Curl"), SAME),
    ("bank/bank.json", entry("gestures/0/name", "../curl"), "no gesture's name"),
    ("bank/bank.json", entry("gestures/0/joints", ["tail"]), "tail"),
    ("bank/bank.json", entry("gestures/0/stroke", 99), "past its end"),
    ("bank/bank.json", entry("gestures/0/strength", 7), "strength"),
    ("bank/bank.json", entry("format", 99), "newer version"),
    (MODEL, entry("preset/training", ABSENT), SAME),
    (MODEL, entry("format", 99), "newer version"),
    (MODEL, entry("format", ABSENT), "does not describe"),
    (MODEL, entry("widths", {}), "does not describe"),
    (MODEL, entry("styles", ["calm"]), "does not describe"),
    (MODEL, entry("rest", [0.5]), "rest pose"),
    (MODEL, entry("preset/channels/face", True), "model.json"),
    (MODEL, entry("preset/diffusion/steps", 10**9), "steps"),
    (MODEL, entry("preset/diffusion/shift", np.inf), "shift"),
    (MODEL, entry("preset/windows/frames", 10**9), "frames"),
    (WEIGHTS, entry("normalisation.mean", ABSENT), "damaged"),
    (WEIGHTS, entry("normalisation.mean", lambda mean: mean[:5]), "does not describe"),
    (WEIGHTS, entry("normalisation.scale", lambda scale: scale[:1]), "does not describe"),
    (WEIGHTS, entry("normalisation.scale", np.zeros_like), "damaged"),
    (WEIGHTS, entry("normalisation.scale", lambda scale: scale * np.nan), "not finite"),
    (WEIGHTS, entry("spare", np.zeros(3, "f2")), "damaged"),
    ("encoder/weights.safetensors", entry("input.mean", ABSENT), "damaged"),
    ("data/corpus.json", entry("takes", []), "unfinished"),
    ("data/corpus.json", entry("features", []), "lacks"),
    ("data/corpus.json", entry("takes/0/key", "../../model"), "key"),
    ("data/corpus.json", entry("takes/0/split", "test"), "no training motion"),
    ("data/corpus.json", entry("takes/0/frames", 10**6), "damaged"),
    (CHANNELS, array(lambda rows: rows[:9]), "damaged"),
    (CHANNELS, array(lambda rows: rows.astype(object)), "damaged"),
    (SPEECH, array(lambda rows: rows[:9]), "damaged"),
    (SPEECH, array(np.ravel), "damaged"),
    (CHECKPOINT, content(pickle.dumps(print, 2)), "damaged"),
    (CHECKPOINT, lambda path: pytest.importorskip("torch").save({"weight": 1}, path), "damaged"),
]
"""A file, a change to it, and what the refusal must say."""

LONG = "x" * 300
GENERATE = "generate talk.wav --model model -o out.npz"
CONVERT = "convert take.npz out.bvh"
ADD = "gestures add take.npz --name own --bank bank"
TRAIN = "train --data data --init model -o out --iterations 1"
COMMANDS = [
    *(f"{GENERATE} {options}" for options in (
        "--seed -1", "--seed x", "--takes 0", "--takes 1000000", "--energy nan", "--style ''",
        "--lookahead nan", "--lookahead -1", "--lookahead inf", "--steps 0", "--steps 99999999999",
        "--sampler best", "--guidance inf", "--cue wave", "--cue wave@1e308", "--cue wafe@0.5",
        "--cue 'wave@0.5 joints=tail'", "--gestures yes",
        "--set steps", "--set =", "--set width=16", "--set ramp=-1", "--set dropout=0",
        "--fps 0", "--fps nan", "--exclude tail",
        "--device toaster", "--avatar me.vrm", "--bank model", "--model bank", "--model ''",
        "--continue-from talk.wav", "--transcript take.npz", "--save-cues talk.wav",
        "--save-cues bank", "-o out.wav", "-o no/out.npz", "-o bank",
        "-o talk.wav/out.npz", f"-o {LONG}.npz", "--format ../npz -o out",
        "--format npz -o talk.wav",
    )),
    *(f"{CONVERT} {options}" for options in (
        "--smooth -1", "--smooth nan", "--smooth 1e9", "--audio take.npz", "--map map.json",
        "--avatar talk.wav", "--avatar me.vrm --map map.json", "--fps 1e9",
    )),
    *(f"{ADD} {options}" for options in (
        "--start nan", "--end -1", "--stroke inf", "--joints ''", "--strength 2", "--name curl",
        "--name ../own", "--bank model", "--bank talk.wav",
    )),
    *(f"{TRAIN} {options}" for options in (
        "--iterations -1", "--batch-size 0", "--preset best", "--set frames=33",
        "--set learning_rate=nan", "--set width=16", "--data model", "-o model", "-o no/out",
    )),
    "train --data data -o out --set frames=32 --set overlap=8 --set width=100000000",
    "convert take.npz take.npz", "convert 'two\nlines.npz' out.bvh", f"convert {LONG}.npz a.bvh",
    "gestures preview wave -o out.txt", "gestures preview wave -o out.png --hand both",
    f"gestures list --bank {LONG}", f"{GENERATE} --model {LONG}",
    f"generate {LONG}.wav -o out.npz", f"{ADD} --bank {LONG}", f"evaluate {LONG}",
    "data prepare nowhere -o out", "data prepare talk.wav -o out", "data prepare encoder -o out",
    "evaluate", "evaluate talk.wav", "evaluate take.npz --encoder model", "evaluate --data bank",
    "personalize encoder -o out", "personalize talk.wav -o out", "demo -o talk.wav",
    "train-encoder --data bank -o out", "train-encoder --data data -o out --iterations 0",
]  # fmt: skip
"""Each must be refused."""

WRITERS = [
    *(f"generate talk.wav --model model -o take.{kind}" for kind in ("npz", "bvh", "glb", "vrma")),
    "convert take.npz out.html",
    "convert take.npz out.mp4",
    "gestures preview wave -o out.png",
    f"{ADD} --name curl --overwrite",
    f"{ADD} --bank out",
    "data prepare lines -o out",
    TRAIN,
    "train --data data -o unfinished --resume",
]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    files = tmp_path_factory.mktemp("clean")
    shutil.copytree(Path(__file__).parent / "stored/format-1", files, dirs_exist_ok=True)
    shutil.copytree(encoder.SHIPPED, files / "encoder")
    for suffix in ("wav", "flac", "ogg", "mp3", "aiff"):
        soundfile.write(files / f"talk.{suffix}", voice(1), 16_000)
    motion = swaying(8)
    for name in ("take.npz", "take.bvh", "take.glb", "take.vrma", "me.bvh"):
        motion.save(files / name)
    dance = {"smpl_poses": motion.poses[:, :72], "smpl_trans": motion.trans}
    (files / "take.pkl").write_bytes(pickle.dumps(dance))
    character(["aa"], vrm=1).save(files / "me.vrm")
    (files / "lines").mkdir()
    soundfile.write(files / "lines/short.wav", voice(0.1), 16_000)  # it fits one buffered write
    for name, text in TEXTS.items():
        (files / name).write_bytes(text.encode())
    return files


@pytest.fixture(autouse=True)
def _among_clean_files(clean, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(clean, tmp_path / "files"))


@contextmanager
def capped():
    """Fail, instead of stalling the machine, on a reader that loops or believes a huge count."""
    if sys.platform != "linux":
        yield
        return
    process = psutil.Process()
    before = process.rlimit(psutil.RLIMIT_DATA)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + MOST_BYTES, before[1]))
    signal.signal(signal.SIGPROF, lambda *_: pytest.fail("it ran past the limit"))
    signal.setitimer(signal.ITIMER_PROF, MOST_CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        process.rlimit(psutil.RLIMIT_DATA, before)


def read(name):
    path = Path(Path(name).parts[0])
    (reader,) = (reader for pattern, reader in READERS.items() if path.match(pattern))
    with capped():
        return reader(path)


def check(name, edit, refusal):
    if refusal is SAME:
        expected = read(name)
        edit(Path(name))
        same = partial(np.testing.assert_allclose, atol=1e-4)
        (same if isinstance(expected, np.ndarray) else np.testing.assert_equal)(
            read(name), expected
        )
    else:
        edit(Path(name))
        with pytest.raises(GesticulateError, match=refusal) as error:
            read(name)
        assert len(str(error.value).splitlines()) == 1


def complaint(capture):
    """The one line on standard error, besides any of progress."""
    (line,) = (line for line in capture.readouterr().err.splitlines() if not line.endswith("%"))
    return line


def stored():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", FILES)
def test_the_clean_files_are_read(name):
    read(name)


@pytest.mark.parametrize(
    ("name", "damage"),
    [(name, way) for name in FILES for way in DAMAGE if way not in STILL_VALID.get(name, ())],
)
def test_a_damaged_file_is_refused_by_name(name, damage):
    check(name, DAMAGE[damage], Path(name).name)


@pytest.mark.parametrize("way", RESAVED)
@pytest.mark.parametrize("name", TEXT_FILES)
def test_text_that_an_editor_has_saved_reads_the_same(name, way):
    check(name, RESAVED[way], SAME)


@pytest.mark.parametrize(("name", "edit", "refusal"), CASES)
def test_an_odd_file_reads_the_same_or_is_refused_for_its_fault(name, edit, refusal):
    check(name, edit, refusal)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[:100])
def test_a_bad_command_says_one_line_and_changes_no_file(command, capfd):
    before = stored()
    with capped():
        assert exit_status(*shlex.split(command)) in (1, 2)
    assert complaint(capfd).startswith("error: ")
    assert stored() == before


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize(("command", "room"), [*((each, 3000) for each in WRITERS), (TRAIN, 30)])
def test_a_full_disk_is_one_line_and_spoils_no_file(command, room, capsys):
    resource = pytest.importorskip("resource")
    before, limits = stored(), resource.getrlimit(resource.RLIMIT_FSIZE)
    with patch.object(sys, "dont_write_bytecode", True):  # or a late import caches half a module
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            status = exit_status(*shlex.split(command))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 1
    assert re.fullmatch("error: cannot write .*: File too large", complaint(capsys))
    assert {path: data for path, data in stored().items() if "tfevents" not in path.name} == before
