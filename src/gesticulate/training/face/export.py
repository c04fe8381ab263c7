"""The trained phone network as the graph that `audio.phones` runs."""

import logging
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from gesticulate.audio.phones import BINS, DELAYS, PER_FRAME, SOUNDS
from gesticulate.files import whole
from gesticulate.training.face.network import PhoneNetwork, bin_hertz, mel_filters


class _Deployed(nn.Module):
    def __init__(self, network: PhoneNetwork) -> None:
        super().__init__()
        self.network, self.filters = network, nn.Buffer(mel_filters(bin_hertz()))

    def forward(self, magnitudes: Tensor, state: list[Tensor]) -> tuple[Tensor, ...]:
        power = (magnitudes * magnitudes) @ self.filters
        features, state = self.network(power, state)
        logits = self.network.sounds(features)[0].T.reshape(-1, len(DELAYS), len(SOUNDS))
        return logits.softmax(2)[..., 1:].flatten(1), *state


def export(network: PhoneNetwork, path: Path) -> None:
    state = network.cpu().eval().start(1)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Deployed(network).eval(),
            (torch.ones(1, 50, PER_FRAME, BINS), state),
            dynamic_shapes=({1: torch.export.Dim.DYNAMIC}, [None] * len(state)),
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        part.ClearField("metadata_props")  # they name the source's paths
    with whole(path) as draft:
        onnx.save(model, draft)
