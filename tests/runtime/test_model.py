"""The shipped model, through the public interface."""

import numpy as np
import pytest
from measures import WRISTS, liveliness, positions, shocks, speeds
from media import encode
from synthetic import voice

from gesticulate import GesticulateError, Motion
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FEET, JAW, SMPLX
from gesticulate.representation.channels import heading, turned


@pytest.fixture(scope="module")
def talking(model, speech):
    return model.generate((speech, 16_000), seed=0)


@pytest.mark.parametrize(("seconds", "frames"), [(0.001, 1), (0.1, 3), (4.27, 128), (4.3, 129)])
def test_the_motion_is_as_long_as_the_audio(model, seconds, frames):
    motion = model.generate((voice(seconds), 16_000))
    assert (motion.poses.shape, motion.trans.shape) == ((frames, 165), (frames, 3))


def test_the_seed_decides_the_motion(model):
    first, again, other = (model.generate((voice(5), 16_000), seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.poses, again.poses)
    assert np.abs(positions(first) - positions(other))[:, WRISTS].mean() > 0.03


def test_with_no_seed_a_line_has_gestures_of_its_own(model, speech):
    lines = [(speech[:80_000] * gain, 16_000) for gain in (1, 1, 0.99)]
    first, again, other = map(model.generate, lines)
    np.testing.assert_array_equal(first.poses, again.poses)
    assert np.abs(positions(first) - positions(other))[:, WRISTS].mean() > 0.02


def test_it_is_a_person_standing_and_talking(talking):
    joints = positions(talking)
    head = joints[:, SMPLX.names.index("head")]
    assert np.median(head[:, 1]) > 1.5
    assert head[:, 1].min() > 1.25  # the speaker himself crouches to 1.32
    assert 0.25 < liveliness(talking) < 0.7
    assert (joints[:, WRISTS, 2] - joints[:, :1, 2]).mean() > 0.1
    assert (joints[0, WRISTS, 1] < head[0, 1] - 0.25).all()
    assert speeds(joints[:, FEET, ::2]).min(axis=1).mean() < 0.01
    lowest = (joints[:, FEET, 1] - SMPLX.rest[FEET, 1]).min(axis=1)
    # A sole is 2 cm thick. As weight shifts, both feet may clear that for a frame or two.
    assert np.quantile(np.abs(lowest), 0.99) < 0.02
    assert talking.poses[:, 3 * JAW].std() > 0.03


def test_nothing_pops_where_windows_meet(model, speech):
    windows = model.preset.windows
    stride = windows.frames - windows.overlap
    joints = positions(model.generate((np.resize(speech, 240 * 16_000), 16_000), seed=0))
    shock = np.linalg.norm(np.diff(joints, 2, axis=0), axis=-1).mean(axis=1)
    by_place = shock[: len(shock) // stride * stride].reshape(-1, stride).mean(axis=0)
    assert by_place.max() < 1.4 * by_place.mean()


def test_the_recordings_quality_does_not_change_how_lively_it_is(model, speech, talking, tmp_path):
    noise = np.random.default_rng(0).normal(0, speech.std() / 10, len(speech))
    faster = Audio.open((speech, 16_000)).samples(44_100)
    mp3 = encode(tmp_path / "speech.mp3", faster, 44_100, "mp3", "stereo")
    for version in [(speech / 10, 16_000), (speech + noise, 16_000), mp3]:
        assert liveliness(model.generate(version, seed=0)) == pytest.approx(
            liveliness(talking), rel=0.12
        )


def test_silence_is_calm_but_not_frozen(model, talking):
    silent = model.generate((np.zeros(30 * 16_000), 16_000))
    assert 0.03 < liveliness(silent) / liveliness(talking) < 0.4
    assert not silent.poses[:, 3 * JAW].any()


def test_a_long_speech_stays_near_where_it_began(model, speech):
    motion = model.generate((np.resize(speech, 600 * 16_000), 16_000))
    assert np.linalg.norm(motion.trans[:, ::2] - motion.trans[0, ::2], axis=1).max() < 1


@pytest.mark.parametrize(("kept", "angle"), [(1, 0), (200, 0), (200, 2)])
def test_it_goes_on_from_earlier_motion_without_a_jump(model, speech, talking, kept, angle):
    before = Motion(
        talking.poses[300 - kept : 300], talking.trans[300 - kept : 300] + np.float32([3, 0, 3])
    )
    before = Motion.from_animation(turned(before.animation, angle))
    after = model.generate((speech[:48_000], 16_000), seed=5, continue_from=before)
    assert len(after) == 90
    assert heading(after.animation) == pytest.approx(angle, abs=0.6)  # as far as he turns to talk
    held = [before] * (2 if kept == 1 else 1)
    assert shocks(Motion.concatenate([*held, after]))[-90:-86].max() < 0.06


@pytest.mark.parametrize(
    "options",
    [{"steps": 3}, {"sampler": "ddpm"}, {"sampler": "dpm-solver-2"}, {"guidance": 2}],
    ids=str,
)
def test_sampling_options_change_the_motion_and_keep_it_human(model, speech, options):
    usual, changed = (model.generate((speech[:160_000], 16_000), **o) for o in ({}, options))
    assert np.abs(usual.poses - changed.poses).max() > 0.01
    assert 0.15 < liveliness(changed) < 1


def test_progress_reaches_the_end_of_each_stage(model):
    reports = []
    model.generate((voice(30), 16_000), progress=lambda *report: reports.append(report))
    assert list(dict(reports).values()) == pytest.approx([1, 1, 1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": -1}, "seed"),
        ({"steps": 0}, "steps"),
        ({"sampler": "euler"}, "ddim"),
        ({"style": "calm"}, "unknown style"),
        ({"energy": 2.5}, "energy must be from 0 to 2"),
        ({"energy": float("nan")}, "energy"),
        ({"lookahead": 0}, "lookahead must be"),
    ],
)
def test_bad_options_are_named(model, options, message):
    with pytest.raises(GesticulateError, match=message):
        model.generate((voice(1), 16_000), **options)
