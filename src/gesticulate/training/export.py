"""From a torch denoiser to a model folder."""

import logging
import warnings
from collections.abc import Container, Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
import onnx
import onnxscript  # noqa: F401  (torch's exporter needs it: better to miss it before training)
import torch

from gesticulate.arrays import Floats
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.conditions import CONDITIONS
from gesticulate.errors import GesticulateError
from gesticulate.files import DEMO_SPEECH, PathLike, check_vacant, whole
from gesticulate.nets.denoiser import Denoiser
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.denoiser import OnnxDenoiser
from gesticulate.runtime.folder import WEIGHTS, Manifest, ModelFolder
from gesticulate.runtime.model import Model
from gesticulate.runtime.torch_denoiser import TorchDenoiser
from gesticulate.training.quantisation import quantised

SMALLEST_QUANTISED = 1_000_000
"""Parameters. A smaller network spends too little of its time on matrix products."""
TOLERANCE = 0.1
"""The most that integers may change a prediction, as a share of its spread."""


def export(denoiser: Denoiser, model: Manifest, normalisation: Normalisation, output: Path) -> None:
    with whole(output) as draft:
        _folder(denoiser.cpu().eval(), model, normalisation, integers=True).write(draft)


def export_again(model: PathLike, output: PathLike, *, integers: bool = True) -> None:
    """Copy a model, with the graph that this version makes; without `integers`, one in float32."""
    check_vacant(Path(output))
    old = ModelFolder.read(model)
    denoiser = TorchDenoiser.load(old, "cpu").network
    with whole(Path(output)) as draft:
        _folder(denoiser, old.manifest, old.normalisation, integers).write(draft)


def _folder(
    denoiser: Denoiser, model: Manifest, normalisation: Normalisation, integers: bool
) -> ModelFolder:
    parameters = {name: value.detach().numpy() for name, value in denoiser.named_parameters()}

    def folder_of(network: Denoiser) -> ModelFolder:
        graph = _stripped(_trace(network, model, len(normalisation.mean)), parameters)
        return ModelFolder(model, parameters, normalisation, graph.SerializeToString())

    def perform(network: Denoiser) -> None:
        _rehearse(Model(model, TorchDenoiser(network), normalisation, "cpu"))

    size = sum(value.size for value in parameters.values())
    if integers and size >= SMALLEST_QUANTISED and _can_rehearse(model):
        folder = folder_of(quantised(denoiser, perform))
        if rounding_error(folder, denoiser) <= TOLERANCE:
            return folder
    return folder_of(denoiser)


def _can_rehearse(model: Manifest) -> bool:
    """Whether the bundled voice is all that it needs, and like what it will hear."""
    return model.hears_prosody_alone and model.preset.network.backbone == "convolution"


def _rehearse(model: Model) -> None:
    """Speech and silence, in every manner, from files and live."""
    voice = np.pad(Audio.open(DEMO_SPEECH).samples(RATE)[: 8 * RATE], (0, 2 * RATE))
    styles: list[str | None] = [*model.styles[:8]] or [None]
    for seed, (style, energy) in enumerate(product(styles, (0, 2) if model.has_energy else (1, 1))):
        model.generate(
            (voice, RATE), seed=seed, style=style, energy=energy, rest_ends=seed % 4 == 1
        )
    with suppress(GesticulateError):  # not every model can stream
        model.generate((voice, RATE), seed=0, lookahead=0.8)


def rounding_error(folder: ModelFolder, denoiser: Denoiser) -> float:
    """How far the folder's graph is from the torch network, at the worst step of a recording."""
    exact, rounded, errors = TorchDenoiser(denoiser), OnnxDenoiser(folder), []

    def both(noisy: Floats, time: Floats, conditions: Mapping[str, Floats]) -> Floats:
        clean = exact(noisy, time, conditions)
        errors.append(np.std(rounded(noisy, time, conditions) - clean) / (np.std(clean) + 1e-9))
        return clean

    Model(folder.manifest, both, folder.normalisation, "cpu").generate(DEMO_SPEECH, seed=100)
    return float(np.max(errors))


def _trace(denoiser: Denoiser, model: Manifest, channels: int) -> onnx.ModelProto:
    """For any batch and any length that the network folds evenly: streams use shorter windows."""
    frames, multiple = model.preset.windows.frames, model.preset.network.frame_multiple
    batch, folds = torch.export.Dim("batch"), torch.export.Dim("folds")
    by_window, by_frame = {0: batch}, {0: batch, 1: multiple * folds if multiple > 1 else folds}
    conditions, shapes = {}, {}
    for name, width in model.widths.items():
        conditions[name] = torch.zeros(CONDITIONS[name].shape(2, frames, width))
        shapes[name] = by_frame if CONDITIONS[name].per_frame else by_window

    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        # Unoptimised, so that parameters keep their names; onnxruntime optimises as it loads.
        program = torch.onnx.export(
            denoiser,
            (torch.zeros(2, frames, channels), torch.zeros(2)),
            kwargs={"conditions": conditions},
            input_names=["noisy", "time", *conditions],
            dynamic_shapes={"noisy": by_frame, "time": by_window, "conditions": shapes},
            optimize=False,
            verbose=False,
        )
    assert program is not None
    return program.model_proto


def _stripped(model: onnx.ModelProto, parameters: Container[str]) -> onnx.ModelProto:
    """Without the parameters' values, and the exporter's notes, which name the source's paths."""
    graph = model.graph
    for tensor in graph.initializer:
        if tensor.name in parameters:
            onnx.external_data_helper.set_external_data(tensor, WEIGHTS)
            tensor.ClearField("raw_data")
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        part.ClearField("metadata_props")
    return model
