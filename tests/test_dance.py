import shutil

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

import gesticulate
from gesticulate import GesticulateError
from gesticulate.evaluation.movement import foot_sliding, wrist_speed
from gesticulate.evaluation.trace import Trace, rate
from gesticulate.runtime.folder import SHIPPED

RATE = 16_000


@pytest.fixture(scope="module")
def model():
    return gesticulate.load("dance")


@pytest.mark.parametrize("frames_a_beat", [15, 19])
def test_it_dances_to_the_beat_of_plucked_notes_on_planted_feet(model, frames_a_beat):
    beat, since = np.divmod(np.arange(40 * frames_a_beat * RATE // 30) / RATE, frames_a_beat / 30)
    notes = 0.3 * np.sin(2 * np.pi * (330 + 55 * (beat % 3)) * since) * np.exp(-9 * since)
    trace = Trace(model.generate((notes, RATE)))
    speed = gaussian_filter1d(rate(trace.world).mean(axis=1), 1)
    through_a_beat = speed.reshape(-1, frames_a_beat).mean(axis=0)
    assert through_a_beat.argmin() in (frames_a_beat - 1, 0, 1)
    assert through_a_beat.min() < 0.8 * through_a_beat.max()
    assert wrist_speed(trace).mean() > 0.4
    assert foot_sliding(trace).mean() < 5


def test_it_says_that_it_cannot_stream(model):
    with pytest.raises(GesticulateError, match="cannot stream"):
        model.stream()


def test_a_model_of_your_own_called_dance_keeps_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dance").mkdir()
    assert gesticulate.load("dance").preset.conditions.sound == "music"
    shutil.copytree(SHIPPED / "compact", tmp_path / "dance", dirs_exist_ok=True)
    assert gesticulate.load("dance").preset.conditions.sound == "speech"
