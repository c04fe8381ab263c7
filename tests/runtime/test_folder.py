import json
import os
import shutil
import subprocess
import sys

import pytest

import gesticulate
from gesticulate import GesticulateError
from gesticulate.presets import find_preset
from gesticulate.runtime.folder import SHIPPED

SHIPPED_PRESET = "compact-matching"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "compact", tmp_path / "model")


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors", "denoiser.onnx"])
def test_a_damaged_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:300])
    with pytest.raises(GesticulateError, match=f"{name}.* is damaged"):
        gesticulate.load(folder)
    (folder / name).unlink()
    with pytest.raises(GesticulateError, match=name):
        gesticulate.load(folder)


def test_settings_that_do_not_fit_the_graph_are_refused(folder):
    settings = folder / "model.json"
    settings.write_text(settings.read_text().replace('"face": false', '"face": true'))
    with pytest.raises(GesticulateError, match="does not describe"):
        gesticulate.load(folder)


def test_a_users_folder_is_never_mistaken_for_the_shipped_model(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    settings = folder.rename("compact") / "model.json"
    settings.write_text(settings.read_text().replace(f'"{SHIPPED_PRESET}"', '"mine"'))
    names = [gesticulate.load(model).preset.name for model in (None, "./compact", settings.parent)]
    assert names == [SHIPPED_PRESET, "mine", "mine"]
    with pytest.raises(GesticulateError, match="both"):
        gesticulate.load("compact")


def test_the_shipped_model_has_the_presets_settings():
    assert gesticulate.load().preset == find_preset(SHIPPED_PRESET)


def test_a_folder_from_a_later_version_says_so(folder):
    (folder / "model.json").write_text(json.dumps({"format": 99, "something": "new"}))
    with pytest.raises(GesticulateError, match="newer version"):
        gesticulate.load(folder)


def test_a_mistyped_name_or_folder_is_not_looked_for_on_the_hub(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    for name in ("compcat", "model/best"):
        with pytest.raises(GesticulateError, match=r"unknown model .* try .*compact"):
            gesticulate.load(name)


def test_a_hub_id_loads_from_the_hubs_cache(folder, tmp_path):
    repository, commit = tmp_path / "hub/models--studio--talker", "a" * 40
    shutil.copytree(folder, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    script = "import gesticulate; print(gesticulate.load('studio/talker').preset.name)"
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    name = subprocess.check_output([sys.executable, "-c", script], env=offline, text=True)
    assert name.strip() == SHIPPED_PRESET


def test_a_device_that_is_not_there_is_named():
    with pytest.raises(GesticulateError, match="no device 'cuda:99'"):
        gesticulate.load(device="cuda:99")
