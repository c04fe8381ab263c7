"""What users stored with an earlier release still opens. Each wrote a folder in `stored`."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from synthetic import voice

import gesticulate
from gesticulate import GesticulateError
from gesticulate.cues.joints import LEGS

SPEECH = voice(1), 16_000


@pytest.fixture(params=[1, 2])
def stored(request, tmp_path):
    """A later format's folder holds only what changed."""
    for version in range(1, request.param + 1):
        source = Path(__file__).parent / f"stored/format-{version}"
        shutil.copytree(source, tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_a_model_and_a_bank_give_the_motion_that_they_gave(stored):
    model = gesticulate.load(stored / "model")
    motion = model.generate(SPEECH, cues=["curl@0.5"], bank=stored / "bank")
    # The legs are planted after the network has made them, and that is not stored.
    now, then = (
        np.delete(poses.reshape(len(poses), -1, 3), LEGS, axis=1)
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
