import numpy as np
import onnx
import pytest
import torch
from synthetic import voice

import gesticulate
from gesticulate.devices import import_onnxruntime
from gesticulate.nets.denoiser import Denoiser
from gesticulate.runtime.denoiser import OnnxDenoiser
from gesticulate.runtime.folder import ModelFolder
from gesticulate.training import export


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The shipped model cut down to one block, which exports in a fraction of the time."""
    shipped = ModelFolder.read()
    small = {"layers": 1, "root_layers": 0, "condition_layers": 0, "steps": 2}
    changes = {"preset": shipped.manifest.preset.changed(small)}
    manifest = shipped.manifest.model_copy(update=changes)
    torch.manual_seed(0)
    network = Denoiser(manifest.preset, manifest.widths)
    torch.nn.init.normal_(network.pose.head.weight, std=0.02)
    path = tmp_path_factory.mktemp("quantised") / "model"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(export, "SMALLEST_QUANTISED", 0)
        export.export(network, manifest, shipped.normalisation, path)
    return path, network


def test_integers_change_a_prediction_little_and_the_floats_are_kept(exported):
    path, network = exported
    folder = ModelFolder.read(path)
    assert 1e-3 < export.rounding_error(folder, network) < 0.05
    for name, value in network.named_parameters():
        np.testing.assert_array_equal(folder.parameters[name], value.detach().half().numpy())
    assert len(gesticulate.load(path, device="cpu:0").generate((voice(1), 16_000))) == 30


def test_a_wild_neighbour_in_the_batch_changes_nothing(exported):
    folder, rng = ModelFolder.read(exported[0]), np.random.default_rng(0)
    denoiser, shapes = OnnxDenoiser(folder), folder.manifest.widths.items()
    noisy = rng.normal(size=(2, 48, len(folder.normalisation.mean))) * [[[1]], [[50]]]
    by_frame = ("speech", "heard", "known")
    given = {k: rng.random((2, 48, w) if k in by_frame else (2, w)) for k, w in shapes}
    alone = denoiser(noisy[:1], np.ones(1), {name: values[:1] for name, values in given.items()})
    np.testing.assert_array_equal(denoiser(noisy, np.ones(2), given)[:1], alone)


def test_no_pair_of_products_overflows_16_bits_on_a_processor_without_vnni(exported, tmp_path):
    onnxruntime = import_onnxruntime()
    folder, options = ModelFolder.read(exported[0]), onnxruntime.SessionOptions()
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(v) for v in folder.parameters.values()]
    options.add_external_initializers(list(folder.parameters), values)
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(tmp_path / "loaded.onnx")
    onnxruntime.InferenceSession(folder.graph, options)
    graph = onnx.load(tmp_path / "loaded.onnx").graph
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    products = [node for node in graph.node if node.op_type == "MatMulIntegerToFloat"]
    assert len(products) >= 4
    for node in products:
        assert 2 * 255 * np.abs(constants[node.input[1]].astype(int)).max() < 2**15
