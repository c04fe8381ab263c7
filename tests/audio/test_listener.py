import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gesticulate.audio.listener import AROUSAL, PROSODY, Listener, listen
from gesticulate.audio.source import Audio
from gesticulate.files import DEMO_SPEECH

SPEECH = Audio.open(DEMO_SPEECH).samples(16_000)[:128_000]
TIME = np.arange(len(SPEECH)) / 16_000
NOT_SPEECH = {
    "a hum after silence": (TIME > 1)
    * sum(np.sin(100 * np.pi * k * TIME) / k for k in range(1, 9)),
    "a metronome": np.sin(2000 * np.pi * TIME) * (TIME % 0.5 < 0.025),
    "a plucked scale": np.exp(-6 * (TIME % 0.4))
    * sum(np.sin(440 * np.pi * k * 2 ** (TIME // 0.4 % 8 / 7) * TIME) / k**2 for k in range(1, 6)),
}


def let_through(samples):
    """The share of the loudness that is taken for speech."""
    speech, all_of_it = (listen([samples.astype("f4")], only)[:, PROSODY] for only in (True, False))
    return speech[:, 0].sum() / all_of_it[:, 0].sum()


@settings(max_examples=5)
@given(st.lists(st.integers(0, 32_000), max_size=12))
def test_what_is_heard_does_not_depend_on_the_cuts(cuts):
    pieces = np.split(SPEECH[:32_000], sorted(cuts))
    np.testing.assert_allclose(listen(pieces), listen([SPEECH[:32_000]]), atol=1e-4)


def test_a_copy_goes_on_by_itself():
    listener = Listener()
    first = listener.push(SPEECH[:9000])
    listener.copy().push(SPEECH[50_000:60_000])
    rest = listener.push(SPEECH[9000:20_000]), listener.interpret(listener.measure(None))
    np.testing.assert_allclose(np.vstack([first, *rest]), listen([SPEECH[:20_000]]), atol=1e-4)


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_other_sounds_are_no_voice_but_speech_over_them_is(name):
    sound = NOT_SPEECH[name] * SPEECH.std() / NOT_SPEECH[name].std()
    assert let_through(sound) < 0.1
    assert let_through(SPEECH + sound / 3) > 0.85


def test_a_whisper_is_speech():
    frames = np.lib.stride_tricks.sliding_window_view(SPEECH, 96)[::48] * np.hanning(96)
    rng = np.random.default_rng(0)
    spectra = np.abs(np.fft.rfft(frames)) * np.exp(2j * np.pi * rng.random((len(frames), 49)))
    spectra[:, :2] = 0
    breath = np.fft.irfft(spectra) * np.hanning(96)
    assert let_through((breath[1:, :48] + breath[:-1, 48:]).ravel()) > 0.85


def test_arousal_follows_effort_and_not_the_level():
    def arousal(samples):
        return listen([samples.astype("f4")])[-60:, AROUSAL].mean()

    strained, slack = np.diff(SPEECH), np.convolve(SPEECH, np.hanning(40), "same")
    assert arousal(SPEECH / 30) == pytest.approx(arousal(SPEECH), abs=0.02)
    assert arousal(slack) + 0.2 < arousal(SPEECH) < arousal(strained) - 0.1
