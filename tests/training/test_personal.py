import json
import re
import subprocess
import sys

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from synthetic import swaying, voice
from tiny import SMALL

import gesticulate
from gesticulate import GesticulateError, Motion
from gesticulate.body.smplx import SMPLX
from gesticulate.evaluation.likeness import kinematic_distance
from gesticulate.evaluation.trace import Trace
from gesticulate.progress import unwatched
from gesticulate.training.personal import report
from gesticulate.training.personal.takes import Excerpt, Takes, hold_back, seconds

QUICK = {"batch_size": 2, "checkpoint_every": 2, "optimiser": "adamw", "learning_rate": 0.02}
TINY = SMALL | QUICK | {"layers": 1, "root_layers": 0, "condition_layers": 0}


def write_take(path, seconds=32, *, sound=None, size=0.2, elbows=0.0):
    path.parent.mkdir(parents=True, exist_ok=True)
    animation = swaying(round(30 * seconds), size=size)
    animation.rotations[:, SMPLX.indices("left_elbow", "right_elbow"), 1] += (-elbows, elbows)
    Motion.from_animation(animation).save(path)
    if sound != 0:
        soundfile.write(path.with_suffix(".flac"), voice(sound or seconds), 16_000)
    return path.parent


def stop_at(share):
    def progress(stage, done):
        if stage == "Training" and done >= share:
            raise KeyboardInterrupt

    return progress


@pytest.fixture(scope="module", autouse=True)
def _short_reports():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(report, "VIDEO_SECONDS", 0.1)
        patch.setattr(report, "SEEDS", 1)
        yield


def test_from_scratch_with_an_interruption_and_then_another_person(tmp_path):
    """One test, as each model takes seconds to export."""
    takes = write_take(tmp_path / "studio/first take.npz")
    soundfile.write(takes / "narrator.wav", voice(6, pitch=210), 16_000)
    base = takes / "base"  # inside the takes, where a resumed run must not find its own copies
    options = {"from_scratch": True, "iterations": 6, "terms": "Studio use only.", "set": TINY}
    with pytest.raises(KeyboardInterrupt):
        gesticulate.personalize(takes, base, progress=stop_at(0.5), **options)
    assert not base.exists()
    with pytest.raises(GesticulateError, match=r"other takes or options.*--restart"):
        gesticulate.personalize(takes, base, **options | {"terms": ""})

    shown = []
    result = gesticulate.personalize(takes, base, progress=lambda *p: shown.append(p), **options)
    assert [round(6 * done) for stage, done in shown if stage == "Training"] == [3, 4, 5, 6]
    assert (result.before, result.terms) == (None, "Studio use only.")
    assert json.loads((base / "model.json").read_text())["trained_on"] == ["first take"]
    assert not (takes / "base.run").exists()

    other, mine = write_take(tmp_path / "other/a.bvh", elbows=1.2), tmp_path / "mine"
    result = gesticulate.personalize(other, mine, init=base, iterations=40, terms="Me.", set=QUICK)
    assert (result.trained_seconds, result.held_seconds) == (23, 9)
    (held,) = Takes.read(other, 128, unwatched).held
    for folder, reported, elbow in ((base, result.before, 0), (mine, result.after, 1.2)):
        made = gesticulate.load(folder).generate(held.audio, seed=0)
        bend = made.animation.rotations[:, SMPLX.names.index("right_elbow"), 1].mean()
        assert bend == pytest.approx(elbow, abs=0.5)
        distance = kinematic_distance([Trace(made)], [Trace(held.motion)])
        assert reported.distance == pytest.approx(distance)
    assert (mine / "report.txt").read_text() == f"{result}\n"
    with av.open(mine / "report.mp4") as video:
        assert (video.streams.video[0].codec_context.width, len(video.streams.audio)) == (
            3 * 400,
            1,
        )
    model = gesticulate.load(mine)
    assert (model.terms, model.styles) == ("Studio use only. Me.", ["personal"])
    stream = model.stream(energy=1.5)
    assert len(stream.push(voice(1))) + len(stream.finish()) == 30


def test_a_restart_discards_the_run_and_the_shipped_model_is_the_start(tmp_path):
    takes, run = write_take(tmp_path / "takes/a.npz"), tmp_path / "me.run"
    run.mkdir()
    (run / "personal.json").write_text('{"format": 1, "digest": "other takes"}')
    (run / "model").mkdir()

    def stop_once_prepared(stage, done):
        if stage == "Computing features":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gesticulate.personalize(takes, tmp_path / "me", resume=False, progress=stop_once_prepared)
    assert not (run / "model").exists()
    (trained,) = run.glob(".takes/*/style=personal/a.npz")
    assert np.array_equal(Motion.load(trained).poses, Motion.load(takes / "a.npz").poses[:690])


def test_a_run_folder_that_is_not_its_own_is_left_alone(tmp_path):
    takes, notes = write_take(tmp_path / "takes/a.npz"), tmp_path / "me.run/notes.txt"
    notes.parent.mkdir()
    notes.write_text("mine")
    with pytest.raises(GesticulateError, match=r"me\.run already exists"):
        gesticulate.personalize(takes, tmp_path / "me", from_scratch=True, resume=False)
    assert notes.read_text() == "mine"


@pytest.mark.parametrize(
    ("take", "message"),
    [
        ({"seconds": 12}, r"too little data: .* has 12\.0 s"),
        ({"seconds": 3}, r"has 0\.0 s .* in takes of 4\.3 s or more"),
        ({"size": 0}, "bad: it does not move"),
        ({"sound": 36}, r"bad: its motion lasts 32\.0 s and its audio 36\.0 s"),
        ({"sound": 28}, "over 3 s apart"),
        ({"sound": 0}, "bad: it has no audio of the same name"),
    ],
)
def test_bad_takes_are_named_and_nothing_is_written(tmp_path, take, message):
    takes = write_take(tmp_path / "takes/bad.npz", **take)
    with pytest.raises(GesticulateError, match=message):
        gesticulate.personalize(takes, tmp_path / "me", from_scratch=True)
    assert list(tmp_path.iterdir()) == [takes]


def test_the_command_names_every_bad_take_in_one_line(tmp_path):
    takes = write_take(tmp_path / "takes/good.npz")
    write_take(takes / "mute.npz", 5)
    soundfile.write(takes / "mute.flac", np.zeros(5 * 16_000), 16_000)
    (takes / "torn.bvh").write_text("HIERARCHY\nROOT")
    command = [sys.executable, "-m", "gesticulate", "personalize", takes, "-o", tmp_path / "me"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    (line,) = (line for line in done.stderr.splitlines() if not line.startswith("Reading"))
    assert done.returncode == 1
    assert line.startswith("error: mute: its audio is silent; torn: ")


def test_a_folder_may_hold_styles_idling_voices_and_scraps(tmp_path):
    write_take(tmp_path / "style=warm/a.npz", 20, sound=22)
    write_take(tmp_path / "b.npz", 12)
    write_take(tmp_path / "scrap.npz", 2)
    write_take(tmp_path / "style=idle/standing.npz", 6, sound=0, size=0.001)
    soundfile.write(tmp_path / "narrator.wav", voice(6), 16_000)
    takes = Takes.read(tmp_path, 128, unwatched)
    assert [(clip.style, len(clip)) for clip in takes.training] == [
        ("warm", 330),
        ("personal", 360),
    ]
    assert [clip.name for clip in takes.held + takes.idling] == ["a", "standing"]
    assert ([path.name for path in takes.voices], takes.too_short) == (["narrator.wav"], ["scrap"])


@given(st.lists(st.integers(128, 1500), min_size=1, max_size=12).filter(lambda n: sum(n) >= 900))
def test_every_frame_is_either_trained_on_or_held_back_with_its_own_sound(lengths):
    def numbered(start, stop):
        frames = np.arange(start, stop)
        samples = start + (np.arange(len(frames) * 1600 // 3) + 1) * 3 // 1600
        return Excerpt("", "", Motion(frames, frames), samples)

    ends = np.cumsum([0, *lengths])
    training, held = hold_back(list(map(numbered, ends, ends[1:], strict=False)), 128)
    frames = np.concat([clip.motion.poses for clip in training + held])
    assert np.array_equal(np.sort(frames), np.arange(ends[-1]))
    assert all(clip.samples[0] == clip.motion.poses[0] for clip in training + held)
    assert min(map(len, training)) >= 128
    assert 9 <= seconds(held) < seconds(training)


@pytest.mark.parametrize(
    ("after", "nearest", "words"),
    [
        (8, 6, "close to you: within 2 times .* 20% of .*no replay"),
        (20, 6, "still some way"),
        (50, 6, "no closer"),
        (8, 1, "may be replaying"),
    ],
)
def test_the_words_follow_the_figures(after, nearest, words):
    rows = (report.Likeness(distance, 0.3, 40) for distance in (5, after, 40))
    assert re.search(words, str(report.Verdict(50, 9, *rows, nearest, [], "")), re.DOTALL)
