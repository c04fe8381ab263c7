import os

import numpy as np
import pytest
import torch
from motions import swaying
from scipy.linalg import sqrtm

import gesticulate
from gesticulate import GesticulateError
from gesticulate.evaluation.benchmark_encoder import BenchmarkEncoder, tensor_shapes
from gesticulate.evaluation.trace import Trace


@pytest.fixture
def state():
    torch.manual_seed(0)
    made = {name: torch.randn(shape) / shape[1:2][0] ** 0.5 if len(shape) > 1 else torch.ones(shape)
            for name, shape in tensor_shapes().items()}  # fmt: skip
    return {name: (1.0 * (t > 0) if name.endswith("mask") else t) for name, t in made.items()}


def saved(tmp_path, state):
    whole = {f"module.{name}": value for name, value in state.items()}
    torch.save(
        {"model_state": whole | {"decoder.unused": torch.ones(1)}}, tmp_path / "AESKConv.bin"
    )
    return tmp_path / "AESKConv.bin"


def test_a_clip_is_cropped_and_masked_weights_count_for_nothing(tmp_path, state):
    trace = Trace(swaying(110))
    features = BenchmarkEncoder.load(saved(tmp_path, state)).features(trace)
    assert features.shape == (6, 240)
    name = "encoder.layers.1.0.shortcut"
    state[f"{name}.weight"] += 9 * (1 - state[f"{name}.mask"])
    again = BenchmarkEncoder.load(saved(tmp_path, state)).features(trace.cut(slice(96)))
    np.testing.assert_array_equal(again, features)


def test_evaluate_gives_the_frechet_distance_of_its_features(tmp_path, state):
    rng, path = np.random.default_rng(0), saved(tmp_path, state)
    ours, real = (
        gesticulate.Motion(rng.normal(0, size, (6400, 165)).astype("f4"), np.zeros((6400, 3), "f4"))
        for size in (0.2, 0.3)
    )
    a, b = (BenchmarkEncoder.load(path).features(Trace(m)).astype(float) for m in (ours, real))
    spread = np.cov(a.T) + np.cov(b.T) - 2 * sqrtm(np.cov(a.T) @ np.cov(b.T)).real
    expected = np.square(a.mean(0) - b.mean(0)).sum() + np.trace(spread)
    result = gesticulate.evaluate({"ours": ours}, real=real, encoder=path)
    assert result["ours"]["fgd"].value == pytest.approx(expected, rel=1e-3)


def test_another_shape_is_refused_by_name_and_no_code_is_run(tmp_path, state):
    state["encoder.layers.2.0.shortcut.bias"] = torch.ones(7)
    with pytest.raises(GesticulateError, match=r"layers\.2\.0\.shortcut\.bias should be \(240,\)"):
        BenchmarkEncoder.load(saved(tmp_path, state))

    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(GesticulateError, match="more than tensors"):
        BenchmarkEncoder.load(saved(tmp_path, {"trap": Trap()}))
    assert not (tmp_path / "ran").exists()
