import re
from collections import Counter

import numpy as np
import pytest
from motions import swaying
from small_corpora import write

from gesticulate.corpora.layouts import find_recordings
from gesticulate.corpora.prepare import prepare
from gesticulate.corpora.selection import select
from gesticulate.errors import GesticulateError
from gesticulate.motion import Motion

BEAT2 = {"2_scott_0_1_1": "train", "2_scott_0_2_2": "test", "4_lawrence_0_1_1": "val"}
BEAT2["4_lawrence_0_2_2"] = "additional"


@pytest.fixture
def beat2(tmp_path):
    release = tmp_path / "beat2/beat_english_v2.0.0"
    for name in [*BEAT2, "2_scott_0_9_9"]:
        write(release, f"smplxflame_30/{name}.npz wave16k/{name}.wav sem/{name}.txt")
        write(release, f"textgrid/{name}.TextGrid")
    rows = "".join(f"{name},{kind}\n" for name, kind in BEAT2.items())
    (release / "train_test_split.csv").write_text(f"id,type\n{rows}")
    return release


def touch(folder, names):
    for name in names.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def splits(corpus, earlier=(), **options):
    chosen, _ = select([corpus], options.get("speakers"), options.get("additional"), dict(earlier))
    return {choice.name: choice.split for choice in chosen}


def test_beat2_keeps_its_splits(beat2, tmp_path):
    report = prepare(beat2.parent, tmp_path / "out")
    assert [(take.name, take.split, take.style) for take in report.takes] == [
        ("2_scott_0_1_1", "train", "scott"),
        ("2_scott_0_2_2", "test", "scott"),
        ("4_lawrence_0_1_1", "val", "lawrence"),
    ]
    assert "additional" in dict(report.skipped)["4_lawrence_0_2_2"]
    assert "not listed" in dict(report.skipped)["2_scott_0_9_9"]
    assert splits(beat2, additional=True)["4_lawrence_0_2_2"] == "train"


@pytest.mark.parametrize("part", ["smplxflame_30", "wave16k"])
def test_a_part_of_beat2_keeps_its_test_take_out_of_train(beat2, part):
    assert splits(beat2 / part)["2_scott_0_2_2"] == "test"


def test_the_split_file_as_a_spreadsheet_saves_it(beat2):
    listing, clean = beat2 / "train_test_split.csv", splits(beat2)
    text = listing.read_text().replace(",", " ; ").replace("\n", "\r\n\r\n").upper()
    listing.write_text(f"Our splits\n{text}", "utf-8-sig")
    assert splits(beat2) == clean
    listing.write_text("id,type\n2_scott_0_1_1,tset\n")
    with pytest.raises(GesticulateError, match="tset"):
        splits(beat2)


@pytest.mark.parametrize("speakers", [4, "4", "Lawrence", ["4_lawrence"], "4, lawrence"])
def test_speakers_by_number_or_name(beat2, speakers):
    assert splits(beat2, speakers=speakers) == {"4_lawrence_0_1_1": "val"}


def test_an_unknown_speaker_is_refused(beat2):
    with pytest.raises(GesticulateError, match="unknown speaker 'scot'; try scott"):
        splits(beat2, speakers="scot")


def test_beat_takes_no_face_file_for_a_transcript(tmp_path):
    files = " ".join(f"7/7_sophie_0_1_1.{end}" for end in ("bvh", "wav", "json", "txt", "csv"))
    report = prepare(write(tmp_path / "beat", files), tmp_path / "out")
    assert [(t.style, t.has_motion, t.has_audio) for t in report.takes] == [("sophie", True, True)]
    assert not report.skipped


def test_zeroeggs_keeps_the_copies_of_a_performance_in_one_split(tmp_path):
    for number in range(10):
        for copy in ("x_1_0", "x_0_9", "mirror_x_1_0"):
            touch(tmp_path, f"{number:03}_Old_0_{copy}.bvh {number:03}_Old_0_{copy}.wav")
    assert {(r.style, bool(r.audio)) for r in find_recordings(tmp_path)} == {("Old", True)}
    performances = {(name[:3], split) for name, split in splits(tmp_path).items()}
    assert Counter(split for _, split in performances) == {"train": 8, "val": 1, "test": 1}


def test_aistpp_dances_to_the_start_of_its_music(tmp_path):
    names = [f"gBR_sBM_cAll_d04_mBR{n}_ch01" for n in range(4)]
    corpus = write(tmp_path / "aist", " ".join(f"motions/{name}.pkl" for name in names))
    write(corpus, "music/mBR0.wav", seconds=6)
    touch(corpus, f"keypoints3d/{names[0]}.pkl splits/all.txt")
    (corpus / "splits/crossmodal_train.txt").write_text(f"{names[1]}\r\n{names[2]}\r\n")
    (corpus / "splits/crossmodal_test.txt").write_text(names[0])
    (corpus / "ignore_list.txt").write_text(names[2])
    report = prepare(corpus, tmp_path / "out")
    assert [(t.name, t.split, t.style, t.frames, t.has_audio) for t in report.takes] == [
        (names[0], "test", "gBR", 30, True),
        (names[1], "train", "gBR", 30, False),
    ]
    assert sorted(dict(report.skipped)) == names[2:]


def test_amass_is_stood_up_and_its_shapes_are_passed_over(tmp_path):
    corpus = touch(tmp_path / "amass", "CMU/01/shape.npz CMU/02/neutral_stagei.npz")
    poses = swaying(120, 0.1).poses[:, :156]
    poses[:, :3] = np.pi / 2, 0, 0
    for subject in ("01", "02"):
        path = corpus / f"CMU/{subject}/walk_poses.npz"
        np.savez(path, poses=poses, trans=np.tile([0, 0, 0.9], (120, 1)), mocap_framerate=120.0)
    report = prepare(corpus, tmp_path / "out")
    assert [(t.name, t.frames) for t in report.takes] == [(f"0{n}/walk_poses", 30) for n in (1, 2)]
    assert not report.skipped
    stored = Motion.load(tmp_path / "out/takes" / report.takes[0].key / "motion.npz")
    assert np.abs(stored.poses[:, :3]).max() < 0.01


@pytest.mark.parametrize(
    ("files", "pairs"),
    [
        ("a.bvh A.WAV b.npz c.flac", {"a.bvh": "A.WAV", "b.npz": None, "c.flac": "c.flac"}),
        ("a.bvh a.npz a.mp3 a.wav ._a.bvh", {"a.npz": "a.wav"}),
        ("x/a.bvh x/a.wav y/a.bvh", {"x/a.bvh": "x/a.wav", "y/a.bvh": None}),
        ("x/m/a.bvh x/s/a.wav y/m/a.bvh", {"x/m/a.bvh": "x/s/a.wav", "y/m/a.bvh": None}),
        ("m/x/a.bvh s/x/a.wav m/y/a.bvh", {"m/x/a.bvh": "s/x/a.wav", "m/y/a.bvh": None}),
    ],
)
def test_a_plain_folder_pairs_by_name(tmp_path, files, pairs):
    found = {r.source: r.audio for r in find_recordings(touch(tmp_path, files))}
    assert found == {tmp_path / a: b and tmp_path / b for a, b in pairs.items()}


def test_splits_are_80_10_10_wherever_the_corpus_is(tmp_path):
    files = " ".join(f"take{n}.bvh voice{n}.wav" for n in range(30))
    drawn = splits(touch(tmp_path / "here", files))
    assert drawn == splits(touch(tmp_path / "there", files))
    assert Counter(drawn[f"take{n}"] for n in range(30)) == {"train": 24, "val": 3, "test": 3}
    assert {drawn[f"voice{n}"] for n in range(30)} == {"train"}


def test_a_corpus_that_grows_moves_no_take_out_of_train(tmp_path):
    chosen, _ = select([touch(tmp_path, " ".join(f"{n}.bvh" for n in range(9)))], None, False, {})
    assert {choice.split for choice in chosen} == {"train"}
    touch(tmp_path, " ".join(f"{n}.bvh" for n in range(9, 60)))
    assert {splits(tmp_path)[str(n)] for n in range(9)} != {"train"}
    later = splits(tmp_path, {choice.recording.key: choice.split for choice in chosen})
    assert {later[str(n)] for n in range(9)} == {"train"}


def test_the_real_beat2(samples):
    assert splits(samples / "beat2") == {
        "2_scott_0_1_1": "train",
        "2_scott_0_2_2": "train",
        "2_scott_0_3_3": "test",
    }


@pytest.mark.parametrize(("motion", "sound"), [(2, 7), (7, 2)])
def test_a_beat2_take_is_trimmed_however_its_lengths_differ(tmp_path, motion, sound):
    write(tmp_path / "beat2", "smplxflame_30/1_wayne_1_2_2.npz", seconds=motion)
    write(tmp_path / "beat2", "wave16k/1_wayne_1_2_2.wav", seconds=sound)
    assert [take.frames for take in prepare(tmp_path / "beat2", tmp_path / "out").takes] == [60]


@pytest.mark.parametrize(
    ("fps", "header"),
    [
        (120, "Frames: 240\nFrame Time: 0.041667"),
        (120, "Frames: 999\nFrame Time: 0.008333"),
        (30, ""),
    ],
)
def test_a_beat_take_has_its_true_rate_and_count(tmp_path, fps, header):
    write(tmp_path / "beat", "29_hanieh_1_4_4.wav", seconds=3)
    swaying(60).save(bvh := tmp_path / "beat/29_hanieh_1_4_4.bvh", fps=fps)
    if header:
        bvh.write_text(re.sub(r"Frames:.*\nFrame Time:.*", header, bvh.read_text()))
    assert [take.frames for take in prepare(tmp_path / "beat", tmp_path / "out").takes] == [60]


def test_zeroeggs_is_read_without_its_originals(tmp_path):
    touch(tmp_path, "clean/001_Neutral_0_x_1_0.bvh original/001_Neutral_0.bvh")
    chosen, skipped = select([tmp_path], None, False, {})
    assert [each.recording.source.parent.name for each in chosen] == ["clean"]
    assert "out of step" in skipped[0].reason
