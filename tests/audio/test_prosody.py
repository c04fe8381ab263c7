import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import voice

from gesticulate.audio.beats import onset_strength
from gesticulate.audio.prosody import LOUDNESS, PITCH, VOICING, Prosody, prosody
from gesticulate.audio.source import Audio
from gesticulate.cli.demo import SPEECH


def measure(samples):
    return prosody(Audio.open((samples, 16_000)))


@given(st.lists(st.integers(0, 48_000), max_size=8))
def test_the_cuts_between_pushes_do_not_matter(cuts):
    tracker = Prosody()
    pieces = [tracker.push(piece) for piece in np.split(voice(3), sorted(cuts))]
    np.testing.assert_allclose(np.vstack([*pieces, tracker.finish()]), measure(voice(3)), atol=1e-4)


def test_a_frame_waits_only_four_milliseconds():
    assert len(Prosody().push(voice(1.004))) == 30


@pytest.mark.parametrize(("count", "frames"), [(1, 1), (1600, 3), (16_000, 30), (16_300, 31)])
def test_there_is_a_frame_for_each_thirtieth_of_a_second(count, frames):
    assert len(measure(voice(2)[:count])) == frames


def test_gain_and_steady_noise_hardly_matter():
    clean = Audio.open(SPEECH).samples(16_000)
    noise = np.random.default_rng(0).normal(0, clean.std() / 10, len(clean))
    room = clean + noise / 5
    np.testing.assert_allclose(measure(room / 10), measure(room), atol=0.02)
    # A stress is about 1 above its neighbours, so a tenth of that moves no gesture.
    assert np.abs(measure(clean + noise) - measure(clean))[:, LOUDNESS].mean() < 0.1


def test_silence_hiss_and_hum_are_zeros():
    time = np.arange(80_000) / 16_000
    hiss, hum = np.random.default_rng(0).normal(0, 0.01, len(time)), np.sin(2 * np.pi * 120 * time)
    for background in (0 * time, hiss, 0.05 * hum):
        assert not measure(background)[2:-2].any()


@pytest.mark.parametrize("pitch", [100, 220])
def test_pitch_is_relative_to_the_speaker(pitch):
    features = measure(np.concatenate([voice(5, pitch=pitch), voice(1, pitch=1.3 * pitch)]))
    voiced = features[:, VOICING] > 0.9
    usual, raised = features[60:150][voiced[60:150]], features[150:][voiced[150:]]
    assert abs(usual[:, PITCH].mean()) < 0.15
    assert raised[:, PITCH].mean() > 0.5


def test_onsets_fall_on_the_drum_beats():
    time = np.arange(64_000) / 16_000
    drum = np.random.default_rng(0).normal(size=len(time)) * np.exp(-20 * ((time + 0.25) % 0.5))
    strongest = onset_strength(drum, 30).reshape(-1, 15).argmax(axis=1)
    np.testing.assert_allclose(strongest, 7.5, atol=1)
