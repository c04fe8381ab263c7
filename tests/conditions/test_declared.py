import numpy as np
import pytest
from synthetic import voice
from tiny import SMALL, write_corpus

import gesticulate
from gesticulate.conditions import CONDITIONS, MEASURED
from gesticulate.conditions.condition import Measured
from gesticulate.conditions.features import Features
from gesticulate.presets import find_preset
from gesticulate.runtime.torch_denoiser import TorchDenoiser
from gesticulate.training import loop


class Elapsed(Measured):
    name = "elapsed"

    def recipe(self, preset):
        return "seconds"

    def measure(self, analysis, preset):
        return np.arange(analysis.frames, dtype="f4")[:, None] / 30


def test_a_condition_needs_only_its_declaration_and_a_preset(tmp_path, monkeypatch):
    for table in (CONDITIONS, MEASURED):
        monkeypatch.setitem(table, "elapsed", Elapsed())
    shown = []

    def load_without_exporting(network, manifest, normalisation, output):
        def denoise(noisy, time, conditions):
            shown.append(conditions["elapsed"])
            return TorchDenoiser(network)(noisy, time, conditions)

        gesticulate.Model(manifest, denoise, normalisation, "cpu").generate((voice(2), 16_000))

    monkeypatch.setattr(loop, "export", load_without_exporting)
    settings = SMALL | {"more": ["elapsed"], "iterations": 1}
    gesticulate.prepare([write_corpus(tmp_path / "takes")], tmp_path / "data", set=settings)
    gesticulate.train(tmp_path / "data", tmp_path / "model", set=settings)
    assert shown[0][0, 30, 0] == 1


def test_a_preset_cannot_name_a_condition_that_is_not_declared():
    with pytest.raises(gesticulate.GesticulateError, match="unknown condition 'weather'"):
        Features(find_preset("compact").changed({"more": ["weather"]}))


def test_a_features_name_changes_only_with_what_it_depends_on():
    def names(**changes):
        return Features(find_preset("compact").changed(changes)).names

    assert names(plant_feet=False, width=8, frames=64) == names()
    changed = names(kinematics=True)
    assert {role for role, name in names().items() if changed[role] != name} == {"channels"}
