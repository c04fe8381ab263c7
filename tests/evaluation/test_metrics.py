"""Each metric against a motion whose answer is known, and against real takes."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import sqrtm
from synthetic import swaying

from gesticulate import Motion
from gesticulate.body.smplx import MIRRORED, SMPLX
from gesticulate.evaluation import likeness, movement, timing
from gesticulate.evaluation.encoder import Encoder
from gesticulate.evaluation.trace import NotEnoughData, Trace


def gliding(path):
    """The rest pose, carried along X."""
    return Trace(Motion(np.zeros((len(path), 165), "f4"), path[:, None] * np.array([1.0, 0, 0])))


def sway(frames, seed=0):
    return Trace(Motion.from_animation(swaying(frames, seed)))


def test_derivatives_have_their_units():
    time = np.arange(60) / 30
    assert movement.jerk(gliding(time**3))[3:-3] == pytest.approx(6, rel=0.01)
    assert movement.acceleration(gliding(time**2))[2:-2] == pytest.approx(2, rel=0.01)
    assert movement.foot_sliding(gliding(0.1 * time)) == pytest.approx(10, rel=0.01)
    assert movement.drift(gliding(0.3 * np.sin(np.pi * time))) == pytest.approx(30, rel=0.01)


def test_travel_is_neither_gesture_nor_diversity():
    trace = gliding(np.arange(60) / 30)
    assert movement.wrist_speed(trace).max() == 0
    assert movement.diversity(trace).max() < 1e-4


def test_one_planted_foot_is_no_sliding():
    trace = gliding(np.zeros(30))
    trace.motion.poses[:, 3 * SMPLX.indices("left_hip")[0]] = np.linspace(0, 1, 30)
    assert movement.foot_sliding(trace).max() < 1e-3


def test_frechet_is_the_textbook_formula():
    rng = np.random.default_rng(0)
    a, b = (rng.normal(size=(200, 6)) @ rng.normal(size=(6, 6)) + shift for shift in (0, 1))
    ca, cb = np.cov(a.T), np.cov(b.T)
    expected = ((a.mean(0) - b.mean(0)) ** 2).sum() + np.trace(ca + cb - 2 * sqrtm(ca @ cb).real)
    assert likeness.frechet(*map(likeness.Moments.of, (a, b))) == pytest.approx(expected)


def test_replay_is_found_even_in_a_mirror():
    known = swaying(200)
    mirrored = replace(known, rotations=known.rotations[50:, MIRRORED] * np.float32([1, -1, -1]))
    training = [likeness.arms(Trace(Motion.from_animation(known)))]
    replay, new = (
        np.median(likeness.training_distance(likeness.arms(trace), training))
        for trace in (Trace(Motion.from_animation(mirrored)), sway(150, seed=1))
    )
    assert replay < 0.2 * new


def test_pauses_on_the_onsets_beat_shifted_audio():
    beats = np.cumsum(np.random.default_rng(0).integers(30, 75, 18))
    strokes = np.cos(np.pi * np.interp(np.arange(beats[-1]), beats, range(len(beats))))
    motion = Motion(
        np.float32(0.1 * strokes[:, None] * np.ones(165)), np.zeros((len(strokes), 3), "f4")
    )
    sound = timing.Sound(np.ones(len(motion)), (beats[2:-3] - timing.CROP) / 30)
    own, shifted = timing.beat_consistency(Trace(motion), sound)
    assert own.mean() > 0.9
    assert shifted.mean() < 0.55


def test_silence_has_no_beats_to_keep():
    sound = timing.Sound.of((np.zeros(160_000, "f4"), 16_000), 300)
    for metric in (timing.beat_consistency, timing.sync):
        with pytest.raises(NotEnoughData):
            metric(sway(300), sound)


@pytest.fixture(scope="module")
def beat2(samples):
    return samples / "beat2/beat_english_v2.0.0"


@pytest.fixture(scope="module")
def takes(beat2):
    return [Trace(Motion.load(path)) for path in sorted(beat2.glob("smplxflame_30/*.npz"))]


def test_real_takes_agree_with_an_independent_measure(beat2, takes):
    figures = [(46.601, 3.736), (33.441, 2.484), (34.902, 2.718)]
    speeches = sorted(beat2.glob("wave16k/*.wav"))
    for take, speech, expected in zip(takes, speeches, figures, strict=True):
        measured = movement.jerk(take).mean(), movement.acceleration(take).mean()
        assert measured == pytest.approx(expected, rel=0.01)
        beats = timing.beat_consistency(take, timing.Sound.of(speech, len(take)))
        assert 0.65 < beats.own.mean() < 0.80


def test_fgd_ranks_a_held_out_take_ahead_of_its_spoiled_copies(takes):
    *real, held_out = takes
    poses, rng = held_out.motion.poses, np.random.default_rng(0)
    frozen, shuffled = poses[[0] * len(poses)], rng.permutation(poses)
    jittered = poses + rng.normal(0, 0.01, poses.shape).astype("f4")
    encoder = Encoder.load()
    own, *spoiled = (
        encoder.fgd([Trace(replace(held_out.motion, poses=each))], real)
        for each in (poses, frozen, jittered, shuffled)
    )
    assert min(spoiled) > 2 * own
