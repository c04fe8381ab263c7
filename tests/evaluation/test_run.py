import json
from dataclasses import replace

import av
import numpy as np
import pytest
import soundfile
from small_corpora import textgrid
from synthetic import swaying, voice

import gesticulate
from gesticulate import GesticulateError, Motion, evaluate
from gesticulate.corpora.prepared import Prepared
from gesticulate.evaluation.clips import LazyClip
from gesticulate.evaluation.corpus_run import as_transcript
from gesticulate.evaluation.encoder import Encoder
from gesticulate.evaluation.trace import Trace
from gesticulate.runtime.folder import ModelFolder
from gesticulate.words.transcripts import read_transcript


def sway(seconds, seed=0, size=0.25):
    return Motion.from_animation(swaying(round(30 * seconds), seed, size))


def speak(path, seconds):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, voice(seconds), 16_000)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("frames", [0, 1, 10])
def test_a_short_clip_gets_no_numbers(frames):
    clip, sound = sway(frames / 30), (voice(0.3), 16_000)
    result = evaluate({"short": clip}, audio=sound, real=sway(9), train=sway(9))
    assert {"fgd", "beat_consistency", "jerk", "training_distance"} < set(result["short"])
    for score in result["short"].values():
        assert score.value is None
        assert score.note.startswith("not enough data: it needs")


def test_too_little_real_motion_gives_no_fgd_but_leaves_the_rest():
    result = evaluate([sway(9), sway(1)], real=sway(2))
    scores = result["motion"]
    assert scores["fgd"].value is None
    assert (scores["jerk"].clips, scores["diversity"].clips) == (2, 1)
    assert "motion: diversity: from 1 of its 2 clips." in result.notes()


def test_each_speaker_gets_an_fgd_under_the_encoders_name():
    calm, wild = sway(9, size=0.1), sway(9, seed=1, size=0.4)
    ours = sway(10, size=0.11)
    result = evaluate({"ours": ours}, real={"calm": calm, "wild": wild})
    assert result["ours"]["fgd_to_calm"].value < 0.1 * result["ours"]["fgd_to_wild"].value
    direct = Encoder.load().fgd([Trace(ours)], [Trace(calm), Trace(wild)])
    assert result["ours"]["fgd"].value == pytest.approx(direct)
    assert [key for key in result["real calm"] if "fgd" in key] == ["fgd_to_wild"]
    labels = [row[0] for row in result.rows() if "FGD" in row[0]]
    assert [Encoder.load().name in label for label in labels] == [True] * 3


def test_unpaired_files_are_named(tmp_path):
    for name in ("res_a.npz", "b.bvh", "c.npz"):
        sway(10).save(name)
    for name, seconds in (("a.wav", 10), ("c.wav", 20), ("d.wav", 1)):
        speak(tmp_path / "sound" / name, seconds)
    result = evaluate(["res_a.npz", "b.bvh", "c.npz"], audio=sorted(tmp_path.glob("sound/*")))
    silent, unseen, unequal = result.warnings
    assert silent == "no audio pairs with b.bvh"
    assert unseen == f"no motion pairs with {tmp_path / 'sound/d.wav'}"
    assert unequal.startswith("c.npz lasts 10.0 s and")
    assert result["motion"]["beat_consistency"].clips == 2
    assert result["motion"]["beat_consistency_shifted"].clips == 2


def test_folders_of_one_name_stay_apart(tmp_path):
    for folder, size in (("a", 0.1), ("b", 0.3)):
        (tmp_path / folder / "out").mkdir(parents=True)
        sway(1, size=size).save(f"{folder}/out/take.npz")
    for each in (False, True):
        calm, wild = evaluate(["a/out", "b/out"], each=each).sets.values()
        assert calm["jerk"].value < wild["jerk"].value


def test_a_cue_moves_active_joints_to_its_source_and_leaves_the_others():
    model, speech = gesticulate.load(), (voice(5), 16_000)
    base, cued = model.generate(speech), model.generate(speech, cues=["wave@2.5"])
    scores = {key: score.value for key, score in evaluate(cued, base=base)["clip 1"].items()}
    assert scores["mpjpe_active_to_source"] < 0.5 * scores["mpjpe_active_to_base"]
    assert scores["mpjpe_other_to_base"] < 0.5 * scores["mpjpe_other_to_source"]
    assert evaluate(base, base=base)["clip 1"]["mpjpe"].value == 0
    assert evaluate(base, cues=["wave@60"])["clip 1"]["mpjpe_active_to_source"].value is None


def test_motion_that_is_not_finite_is_refused():
    with pytest.raises(GesticulateError, match="clip 1 has values that are not finite"):
        evaluate(replace(sway(1), trans=np.full((30, 3), np.nan)))


@pytest.fixture
def corpus(tmp_path):
    """In BEAT2's layout, with one test take named as one that the shipped model has seen."""
    seen = next(name for name in ModelFolder.read().manifest.trained_on if "scott" in name)
    splits = {seen: "test", "4_lawrence_0_900_900": "test", "4_lawrence_0_901_901": "train"}
    folder = tmp_path / "BEAT2"
    for part in ("smplxflame_30", "textgrid"):
        (folder / part).mkdir(parents=True)
    for name in splits:
        sway(2).save(folder / f"smplxflame_30/{name}.npz")
        speak(folder / f"wave16k/{name}.wav", 2.5)
        (folder / f"textgrid/{name}.TextGrid").write_text(textgrid([("hello", 0.2, 1.9)], 2))
    rows = (f"{name},{split}\n" for name, split in splits.items())
    (folder / "train_test_split.csv").write_text("".join(["id,type\n", *rows]))
    return folder


@pytest.mark.parametrize("prepared", [False, True])
def test_a_model_is_scored_on_the_test_split(corpus, tmp_path, prepared):
    if prepared:
        gesticulate.prepare(corpus, corpus := tmp_path / "prepared")
    (warning,) = evaluate(data=corpus).warnings
    assert "compact was trained on 1 of these 2 test takes (2_scott_" in warning

    result = evaluate(model="compact", data=corpus, speakers=4, save="out", train=corpus)
    assert not result.warnings
    assert [(name, s.clips) for name, s in result.sets.items()] == [("compact", 1), ("real", 1)]
    (saved,) = (tmp_path / "out").iterdir()
    assert saved.name == "4_lawrence_0_900_900_output.npz"
    with np.load(saved) as file:
        shapes = [file[key].shape for key in ("poses", "trans", "betas", "expressions")]
    assert shapes == [(60, 165), (60, 3), (300,), (60, 100)]
    again = evaluate("out")["out"]["jerk"].value
    assert again == pytest.approx(result["compact"]["jerk"].value, rel=1e-3)
    with pytest.raises(GesticulateError, match="unknown speaker 'wayne'"):
        evaluate(data=corpus, speakers="wayne")


def test_a_model_that_reads_gets_the_prepared_words(corpus, tmp_path):
    gesticulate.prepare(corpus, "prepared", speakers=2)
    prepared = Prepared.open("prepared")
    words = LazyClip.of_take(prepared, prepared.takes[0]).transcript
    assert read_transcript(as_transcript(words, tmp_path)).words == [("hello", 0.2, 1.9)]


def test_the_report_keeps_names_as_text(tmp_path):
    name = "<b>$\\x$ & _y"
    sets = {name: sway(0.6), "_brief": sway(0.2)}
    result = evaluate(sets, audio=(voice(0.6), 16_000), report="report")
    page = (tmp_path / "report/index.html").read_text("utf-8")
    assert "&lt;b&gt;$\\x$ &amp; _y" in page
    assert result[name]["jerk"].text(1) in page
    for file in ("scores.png", "distributions.png", "timeline.png", "side-by-side.mp4"):
        assert f'"{file}"' in page
        assert (tmp_path / "report" / file).stat().st_size > 1000
    assert list(json.loads((tmp_path / "report/scores.json").read_text())["sets"]) == list(sets)
    with av.open("report/side-by-side.mp4") as video:
        assert (next(video.decode(video=0)).width, video.streams.video[0].frames) == (800, 6)
        assert video.streams.audio
