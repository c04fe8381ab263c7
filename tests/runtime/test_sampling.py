"""The runtime's sampling, around a stand-in denoiser that records what it is shown."""

import numpy as np
import pytest

from gesticulate.constraints.joins import following
from gesticulate.presets import find_preset
from gesticulate.runtime.sampling import Sampling


def run(name, features, frames, past=0, **settings):
    calls = []

    def echo_the_speech(noisy, time, conditions):
        calls.append({"noisy": noisy.copy(), **conditions})
        return conditions["speech"] * conditions["heard"]

    preset = find_preset(name).changed({"steps": 2, "guidance": 1} | settings)
    sampling = Sampling(preset, echo_the_speech, 1, np.random.default_rng(0))
    joins = [following(np.zeros((past, 1), "f4"), preset)]
    return sampling.run(features, range(-past, frames), joins), calls


def ramp(frames):
    return np.arange(1, frames + 1, dtype="f4")[:, None]


@pytest.mark.parametrize("name", ["compact", "didiffges", "signature"])
@pytest.mark.parametrize("past", [0, 8])
def test_each_frame_is_made_from_its_own_sound(name, past):
    clean, _ = run(name, {"speech": ramp(500)}, 500, past)
    np.testing.assert_allclose(clean[past + 12 :], ramp(500)[12:], rtol=1e-5)
    assert not clean[:past].any()


def test_handshake_windows_go_in_one_batch_and_share_their_noise():
    sentences = np.arange(20, dtype="f4")[:, None]
    _, calls = run("signature", {"speech": ramp(500), "sentence": sentences}, 500)
    assert [call["noisy"].shape for call in calls] == [(3, 196, 1)] * 2
    np.testing.assert_array_equal(calls[0]["noisy"][0, -30:], calls[0]["noisy"][1, :30])
    assert calls[0]["sentence"].ravel().tolist() == [3, 8, 14]


def test_chained_windows_are_seeded_with_the_last_ones_end():
    _, calls = run("didiffges", {"speech": ramp(168)}, 168)
    assert [int(call["known"].sum()) for call in calls] == [0, 0, 8, 8]
    np.testing.assert_allclose(calls[2]["noisy"][0, :8], ramp(88)[80:], rtol=1e-5)
    assert not np.array_equal(calls[0]["latent"], calls[1]["latent"])


def test_guidance_pushes_away_from_the_unconditional_prediction():
    features = {"speech": ramp(50), "style": np.ones(2, "f4")}
    clean, calls = run("didiffges", features, 50, guidance=3.5)
    np.testing.assert_allclose(clean, 3.5 * ramp(50), rtol=1e-5)
    assert [call["style"].any() for call in calls] == [True, False, True, False]
