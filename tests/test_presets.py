import pytest

from gesticulate import GesticulateError
from gesticulate.presets import PRESETS, find_preset, for_tuning
from gesticulate.representation.channels import Representation
from gesticulate.settings import Preset


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_survives_its_json(name):
    preset = find_preset(name)
    assert Preset.model_validate_json(preset.model_dump_json()) == preset


def test_signature_has_the_papers_channels():
    assert Representation(find_preset("signature").channels).count == 337


def test_settings_change_from_text_by_full_or_short_name():
    changed = find_preset("compact").changed({"network.width": "128", "plant_feet": "false"})
    assert (changed.network.width, changed.channels.plant_feet) == (128, False)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"network.widht": 1}, "unknown setting 'network.widht'; try network.width"),
        ({"dropout": 0.1}, "try .*network.dropout"),
        ({"steps": "many"}, "diffusion.steps"),
        ({"learning_rate": "nan"}, "finite"),
        ({"frames": 100}, "multiple of 8"),
        ({"overlap": 100}, "half a window"),
    ],
)
def test_bad_settings_are_named(change, message):
    with pytest.raises(GesticulateError, match=message):
        find_preset("compact").changed(change)


def test_tuning_goes_back_to_learning_from_data_and_keeps_what_was_chosen():
    usual = {"name", "training"}
    untrained = {"speech_only": True, "follows_arousal": True, "eased": True}
    for stage, kept in ("compact-distillation", {}), ("compact-matching", untrained):
        tuning, expected = for_tuning(find_preset(stage)), find_preset("compact").changed(kept)
        assert tuning.model_dump(exclude=usual) == expected.model_dump(exclude=usual)
    dance = for_tuning(find_preset("dance").changed({"matching": 1, "teacher_steps": 1}))
    assert (dance.objective.matching, dance.augmentation.warps) == (0, 60)
