import json
import shlex
import shutil

import pytest
from synthetic import swaying
from typer.testing import CliRunner

import gesticulate
from gesticulate import GesticulateError, Motion
from gesticulate.cli import app
from gesticulate.evaluation.encoder import SHIPPED


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "takes").mkdir()
    for seed, name in enumerate(["ours", "takes/a", "takes/b"]):
        Motion.from_animation(swaying(480, seed)).save(f"{name}.npz")


def run(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


def test_an_option_takes_all_the_paths_after_it():
    printed = run("evaluate ours.npz --real takes/a.npz takes/b.npz --json").stdout
    assert printed == run("evaluate --real takes/a.npz --real takes/b.npz --json ours.npz").stdout
    result = json.loads(printed)
    assert {name: s["clips"] for name, s in result["sets"].items()} == {"ours": 1, "real": 2}
    assert result["encoder"].startswith("small-")
    jerk = result["sets"]["real"]["metrics"]["jerk"]
    assert jerk["low"] < jerk["value"] < jerk["high"]


def test_the_table_is_printed_and_warnings_go_apart():
    result = run("evaluate ours.npz takes/a.npz --each --base takes")
    assert result.stdout.split()[:2] == ["ours", "a"]
    assert "MPJPE to base (cm)" in result.stdout
    assert "warning: no base motion pairs with ours.npz\n" in result.stderr


def test_an_encoder_is_trained_and_then_named():
    gesticulate.prepare("takes", "data")
    assert run("train-encoder --data data -o mine --iterations 10").exit_code == 0
    result = gesticulate.evaluate(
        ["takes/a.npz", "ours.npz"], each=True, real="data", encoder="mine"
    )
    assert result.encoder.startswith("mine-")
    assert result["a"]["fgd"].value < result["ours"]["fgd"].value


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("--real takes ours.npz", "name the motion to score, before any option"),
        ("missing.npz", "cannot read missing.npz"),
        ("ours.npz --audio ours.npz", "ours.npz"),
        ("ours.npz --audio takes", "takes has no audio files"),
        ("ours.npz --model compact", "give data too"),
        ("--data takes", "no test take with both motion and audio"),
        ("ours.npz --report takes", "takes already exists"),
        ("ours.npz --report page.html", "a report is a folder"),
        ("ours.npz --cue wafe@1", "unknown gesture 'wafe'"),
        ("ours.npz --encoder takes", "takes is not an FGD encoder"),
        ("ours.npz --encoder cut", "is damaged"),
    ],
)
def test_bad_input_is_explained(tmp_path, arguments, problem):
    shutil.copytree(SHIPPED, "cut")
    (tmp_path / "cut/weights.safetensors").write_bytes(b"\0" * 9)
    with pytest.raises(GesticulateError, match=problem):
        run(f"evaluate {arguments}")
