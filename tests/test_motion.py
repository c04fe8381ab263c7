import numpy as np
import pytest
from motions import joint_gap, swaying
from rig_families import Actor

from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FINGERS, JAW
from gesticulate.errors import GesticulateError
from gesticulate.files import DEMO_SPEECH
from gesticulate.motion import Motion


@pytest.mark.parametrize("fps", [24, 60, 120])
def test_another_rate_keeps_length_and_movement(tmp_path, fps):
    swaying(60).save(tmp_path / "a.npz", fps=fps)
    assert len(np.load(tmp_path / "a.npz")["poses"]) == 2 * fps
    assert joint_gap(swaying(60), Motion.load(tmp_path / "a.npz")) < 0.02


@pytest.mark.parametrize("exclude", ["Jaw, fingers", ["fingers", "jaw"]])
def test_excluded_parts_stay_at_rest(tmp_path, exclude):
    swaying().save(tmp_path / "a.bvh", exclude=exclude)
    moves = np.abs(Motion.load(tmp_path / "a.bvh").animation.rotations).max(axis=(0, 2)) > 1e-3
    assert not moves[[JAW, *FINGERS]].any()
    assert moves[:JAW].all()


def test_audio_opens_a_still_jaw_only(tmp_path):
    voice = np.pad(Audio.open(DEMO_SPEECH).samples(16_000)[:32_000], (16_000, 0)), 16_000
    swaying(60, size=0).save(tmp_path / "a.npz", audio=voice)
    jaw = Motion.load(tmp_path / "a.npz").poses[:, 3 * JAW]
    assert jaw[:25].max() < 0.01 < 0.05 < jaw[30:].max()
    swaying(60).save(tmp_path / "a.npz", audio=voice)
    assert np.array_equal(Motion.load(tmp_path / "a.npz").poses, swaying(60).poses)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.txt", {}, "unknown suffix"),
        ("a.npz", {"avatar": "me.vrm"}, "cannot hold an avatar"),
        ("a.bvh", {"avatar": "me.obj"}, "unknown suffix .obj"),
        ("a.bvh", {"avatar": "missing.bvh"}, "cannot read missing.bvh"),
        ("a.mp4", {"animation_only": True}, "animation only"),
        ("a.bvh", {"exclude": "tail"}, "cannot exclude 'tail'"),
        ("a.bvh", {"fps": 0}, "fps must be"),
        ("a.bvh", {"fps": float("nan")}, "fps must be"),
        ("a.bvh", {"map": {"head": "Head"}}, "none was given"),
        ("a.bvh", {"map": {"left_wirst": "Hand"}}, "try left_wrist"),
    ],
)
def test_a_refusal_leaves_the_old_file(tmp_path, name, options, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(GesticulateError, match=message):
        swaying().save(tmp_path / name, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_map_file(tmp_path, encoding):
    Actor.of("seg").write(tmp_path / "a.bvh")
    (tmp_path / "map.json").write_text('{"Head": "", "neck": ""}', encoding)
    head = Motion.load(tmp_path / "a.bvh", map=tmp_path / "map.json").animation.rotations[:, 15]
    assert np.abs(head).max() < 1e-5 < Motion.load(tmp_path / "a.bvh").poses[:, 45:48].max()
