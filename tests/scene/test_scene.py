import av
import numpy as np
import pytest
import soundfile
from gltf_reference import Glb, character, validator_errors
from installed import need_chromium

import gesticulate
from gesticulate import GesticulateError, Motion
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FEET, JAW, SMPLX
from gesticulate.files import DEMO_SPEECH
from gesticulate.scene.acting import nod_times
from gesticulate.scene.script import read_script

SPEECH = Audio.open(DEMO_SPEECH).samples(16_000)
HEAD = SMPLX.names.index("head")
SCRIPT = """\
character Ann at=-1,0 pose=sit
character Bob at=1,0.5 avatar=bob.vrm
character Cy at=0,-1.5

Ann: one.wav mood=happy
pause 1
Bob: two.wav [wave@1]
Cy: one.wav to=Ann
"""


@pytest.fixture
def script(tmp_path):
    soundfile.write(tmp_path / "one.wav", SPEECH[:48_000], 16_000)
    soundfile.write(tmp_path / "two.wav", SPEECH[48_000:89_600], 16_000)
    character(["A"], vrm=0).save(tmp_path / "bob.vrm")
    (path := tmp_path / "scene.txt").write_text(SCRIPT)
    return path


def test_they_take_turns_and_look_at_whoever_speaks(script, tmp_path):
    motions = gesticulate.make_scene(script, tmp_path / "scene.glb", seed=0)
    turns = {"Ann": slice(20, 90), "Bob": slice(155, 198), "Cy": slice(245, 300)}
    worlds = {name: motion.animation.world() for name, motion in motions.items()}
    for name, (rotations, points) in worlds.items():
        assert len(points) == 120 + 90 + 102
        assert np.linalg.norm(np.diff(points, axis=0), axis=-1).max() < 0.16
        assert np.ptp(points[:, FEET], axis=0)[:, ::2].max() < 0.03
        for speaker, frames in turns.items():
            assert (motions[name].poses[frames, 3 * JAW].max() > 0.05) == (speaker == name)
            if speaker != name:
                way = worlds[speaker][1][frames, HEAD] - points[frames, HEAD]
                cosines = np.vecdot(
                    rotations[frames, HEAD, :, 2], way / np.linalg.norm(way, axis=1, keepdims=True)
                )
                assert np.degrees(np.arccos(cosines.mean())) < 20, (name, speaker)
    assert not validator_errors(tmp_path / "scene.glb")


def test_the_one_file_and_the_clips_put_them_in_the_same_places(script, tmp_path):
    script.write_text("character Ann at=-1,2 facing=90\nAnn: one.wav")
    gesticulate.make_scene(script, tmp_path / "scene.glb")
    gesticulate.make_scene(script, tmp_path / "clips", format="npz")
    wrist = Motion.load(tmp_path / "clips/Ann.npz").animation.world()[1][:, 20]
    np.testing.assert_allclose(Glb(tmp_path / "scene.glb").points()["left_wrist"], wrist, atol=1e-3)
    assert wrist[:, 2].mean() < 2  # facing +X, her left is -Z
    assert soundfile.info(tmp_path / "clips/sound.wav").duration == pytest.approx(3.4)


def test_a_video_shows_them_with_the_sound(script, tmp_path):
    need_chromium()
    soundfile.write(tmp_path / "one.wav", SPEECH[8000:9600], 16_000)
    script.write_text("character Ann\ncharacter Bob\nAnn: one.wav\npause 0")
    gesticulate.make_scene(script, path := tmp_path / "scene.mp4")
    with av.open(path) as video:
        assert len(video.streams.audio) == 1
        pictures = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    assert len(pictures) == 3
    coloured = (np.ptp(pictures[0], axis=2) > 60).any(axis=0)
    assert np.count_nonzero(np.diff(1 * coloured) == 1) == 2  # two figures, apart


def test_a_turn_waits_for_its_gesture(script, tmp_path):
    script.write_text(SCRIPT.replace("[wave@1]", "[point@2.5 target=3,2,3 hold=2]"))
    points = gesticulate.make_scene(script, tmp_path / "scene.glb", seed=0)[
        "Bob"
    ].animation.world()[1]
    assert np.linalg.norm(np.diff(points, axis=0), axis=-1).max() < 0.16
    assert points[195:255, 20:22, 1].max(axis=1).min() > 1.3


def test_a_listener_nods_in_a_pause():
    phrase = np.tile(SPEECH[8000:16_000], 4)
    sound = np.concatenate([phrase, np.zeros(16_000, "f4"), phrase])
    assert nod_times(sound) == [pytest.approx(2.1, abs=0.15)]


def test_a_script_may_be_typed_loosely(script):
    clean = read_script(script)
    loose = SCRIPT.replace("character", "CHARACTER").replace("at=-1,0", "At = -1, 0")
    loose = loose.replace("Bob: two.wav", 'bob :  "two.wav"').replace("pause 1", "Pause: 1,0 s")
    script.write_text(loose.replace("\n", "  # a note\r\n"), "utf-16", newline="")
    read = read_script(script)
    assert read.cast == clean.cast
    assert [(t.speaker, t.audio.file, t.notes, t.pause) for t in read.turns] == [
        (t.speaker, t.audio.file, t.notes, t.pause) for t in clean.turns
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Bob: two", "Bobby: two", r"line 7: unknown character 'Bobby'"),
        ("two.wav", "three.wav", r"line 7: .*three.wav"),
        ("wave@1", "wvae@1", r"line 7: .*wvae"),
        ("wave@1", "wave@9", r"line 7: .*past the end"),
        ("mood=happy", "mood=glad", r"line 5: unknown mood"),
        ("bob.vrm", "one.wav", r"line 2: .*one.wav"),
        ("at=0,-1.5", "at=1,0.6", r"line 3: Cy is too close to Bob"),
        ("pose=sit", "hat=on", r"line 1: unknown setting"),
        ("pause 1", "they wait", r"line 6: write character"),
    ],
)
def test_a_fault_is_refused_with_its_line(script, tmp_path, old, new, cause):
    script.write_text(SCRIPT.replace(old, new))
    with pytest.raises(GesticulateError, match=cause):
        gesticulate.make_scene(script, tmp_path / "scene.glb", progress=pytest.fail)
    assert not (tmp_path / "scene.glb").exists()
