"""The denoiser's torch back end, for GPUs and for a network that is still in training."""

from collections.abc import Mapping

import numpy as np
import torch

from gesticulate.arrays import Floats
from gesticulate.devices import torch_device
from gesticulate.errors import GesticulateError
from gesticulate.nets.denoiser import Denoiser
from gesticulate.runtime.folder import WEIGHTS, ModelFolder


class TorchDenoiser:
    def __init__(self, network: Denoiser) -> None:
        self.network = network.eval()
        self._device = next(network.parameters()).device

    @staticmethod
    def load(folder: ModelFolder, device: str) -> TorchDenoiser:
        place = torch_device(device)
        network = Denoiser(folder.manifest.preset, folder.manifest.widths)
        try:
            network.load_state_dict({k: torch.from_numpy(v) for k, v in folder.parameters.items()})
        except RuntimeError as error:
            raise GesticulateError(f"the model's {WEIGHTS} does not fit its settings") from error
        return TorchDenoiser(network.to(place))

    @torch.inference_mode()
    def __call__(self, noisy: Floats, time: Floats, conditions: Mapping[str, Floats]) -> Floats:
        given = {name: self._tensor(values) for name, values in conditions.items()}
        return self.network(self._tensor(noisy), self._tensor(time), given).cpu().numpy()

    def _tensor(self, values: Floats) -> torch.Tensor:
        return torch.from_numpy(np.array(values, np.float32)).to(self._device)
