"""What users stored with an earlier release still opens. Each wrote a folder in `stored`."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from synthetic import swaying, voice

import gesticulate
from gesticulate import GesticulateError, Motion
from gesticulate.body.smplx import FACE
from gesticulate.cues.joints import LEGS
from gesticulate.evaluation.encoder import Encoder
from gesticulate.training.checkpoint import Checkpoint
from gesticulate.training.personal import report

SPEECH = voice(1), 16_000


@pytest.fixture(params=[1, 2, 3])
def stored(request, tmp_path):
    """A later format's folder holds only what changed."""
    for version in range(1, request.param + 1):
        source = Path(__file__).parent / f"stored/format-{version}"
        shutil.copytree(source, tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_a_model_and_a_bank_give_the_motion_that_they_gave(stored):
    model = gesticulate.load(stored / "model")
    motion = model.generate(SPEECH, seed=0, cues=["curl@0.5"], bank=stored / "bank")
    # The legs are planted, and the face is added, after the network; neither is stored.
    now, then = (
        np.delete(poses.reshape(len(poses), -1, 3), LEGS + FACE, axis=1)
        for poses in (motion.poses[::5], np.load(stored / "poses.npy"))
    )
    np.testing.assert_allclose(now, then, atol=2e-3)


@pytest.mark.parametrize("stored", [1], indirect=True)
def test_a_model_takes_the_controls_that_need_no_training_and_names_the_others(stored):
    model = gesticulate.load(stored / "model")
    assert len(model.generate(SPEECH, lookahead=0.1)) == 30
    looping = model.generate(SPEECH, rest_ends=True)
    np.testing.assert_allclose(looping.poses[0], looping.poses[-1], atol=1e-3)
    with pytest.raises(GesticulateError, match="not trained to change its energy"):
        model.generate(SPEECH, energy=2)


def test_a_checkpoint_resumes_on_its_data_and_a_model_is_tuned_on_it(stored):
    gesticulate.train(stored / "data", stored / "unfinished", resume=True)
    gesticulate.train(stored / "data", stored / "tuned", init=stored / "model", iterations=1)
    resumed, whole, tuned = (
        gesticulate.load(stored / name).generate(SPEECH).poses
        for name in ("unfinished", "model", "tuned")
    )
    np.testing.assert_allclose(resumed, whole, atol=0.02)
    np.testing.assert_allclose(tuned, whole, atol=0.02)


@pytest.mark.parametrize("stored", [3], indirect=True)
def test_an_interrupted_personal_run_goes_on_from_where_it_was(stored, monkeypatch):
    monkeypatch.setattr(report, "VIDEO_SECONDS", 0.1)
    monkeypatch.setattr(report, "SEEDS", 1)
    (takes := stored / "takes").mkdir()
    Motion.from_animation(swaying(30 * 32)).save(takes / "a.npz")
    soundfile.write(takes / "a.wav", voice(32), 16_000)
    assert Checkpoint.find(stored / "me.run/model").iterations_done == 3
    shown = []
    gesticulate.personalize(
        takes, stored / "me", from_scratch=True, progress=lambda *report: shown.append(report)
    )
    assert [round(6 * done) for stage, done in shown if stage == "Training"] == [4, 5, 6]
    assert gesticulate.load(stored / "me").preset.network.width == 8


@pytest.mark.parametrize("stored", [3], indirect=True)
def test_a_clip_and_an_encoder_open_as_they_were(stored):
    np.testing.assert_array_equal(
        Motion.load(stored / "clip.npz").poses, np.load(stored / "poses.npy")
    )
    assert Encoder.load(stored / "encoder").name == "encoder-7d6ec21d"
