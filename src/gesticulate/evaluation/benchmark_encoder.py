"""The encoder of BEAT2's benchmark (Liu et al. 2024), from its file `AESKConv_240_100.bin`.

It is four residual blocks of convolutions over time, each masked to neighbouring bones. The file
holds those masks and the pooling of bones too, so the skeleton need not be known here.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F

from gesticulate.arrays import Floats
from gesticulate.body.rotations import matrix_to_sixd
from gesticulate.errors import GesticulateError
from gesticulate.evaluation.trace import Trace
from gesticulate.files import explained

CROP = 32
"""A clip is cut to a whole number of so many frames, and then encoded in one piece."""
_BLOCKS = (330, 330, 210), (210, 210, 120), (120, 240, 240), (240, 240, 240)
"""Each one's channels: in, after its convolutions, and after pooling."""
_GROUPS = 10


def tensor_shapes() -> dict[str, tuple[int, ...]]:
    """Of the tensors that encoding needs, under their names in the file."""
    shapes: dict[str, tuple[int, ...]] = {}
    for index, (given, made, pooled) in enumerate(_BLOCKS):
        own: dict[str, tuple[int, ...]] = {"residual.1.weight": (made,), "residual.1.bias": (made,)}
        for name, kernel in (("residual.0", 4), ("shortcut", 1)):
            own |= dict.fromkeys([f"{name}.weight", f"{name}.mask"], (made, given, kernel))
            own[f"{name}.bias"] = (made,)
        if pooled != made:
            own["common.0.weight"] = pooled, made
        shapes |= {f"encoder.layers.{index}.0.{name}": shape for name, shape in own.items()}
    return shapes


@dataclass(frozen=True, eq=False)
class BenchmarkEncoder:
    name: str
    tensors: Mapping[str, torch.Tensor]

    @staticmethod
    def load(path: Path) -> BenchmarkEncoder:
        with explained("read", path):
            digest = hashlib.sha256(path.read_bytes()).hexdigest()[:8]
        try:
            stored = torch.load(path, "cpu", weights_only=True)
            state = stored.get("model_state", stored).items()
            tensors = {name.removeprefix("module."): value.float() for name, value in state}
        except Exception as error:  # the unpickler's and the archive's share no narrower base
            raise GesticulateError(f"{path} is damaged, or holds more than tensors") from error
        for name, shape in tensor_shapes().items():
            if (found := tuple(tensors[name].shape) if name in tensors else "missing") != shape:
                raise GesticulateError(
                    f"{path} is not BEAT2's encoder: {name} should be {shape}, and is {found}"
                )
        return BenchmarkEncoder(f"{path.stem}-{digest}", tensors)

    def features(self, trace: Trace) -> Floats:
        """240 numbers for every 16 frames."""
        trace.require(CROP)
        sixd = matrix_to_sixd(trace.turns[: len(trace) // CROP * CROP])
        hidden = torch.from_numpy(sixd.reshape(len(sixd), -1)).T[None]
        for index in range(len(_BLOCKS)):
            hidden = self._block(f"encoder.layers.{index}.0.", hidden)
        return hidden[0].T.numpy()

    def _block(self, prefix: str, given: torch.Tensor) -> torch.Tensor:
        own = {name.removeprefix(prefix): tensor for name, tensor in self.tensors.items()}

        def halved(name: str, padding: int) -> torch.Tensor:
            weight = own[f"{name}.weight"] * own[f"{name}.mask"]
            return F.conv1d(given, weight, own[f"{name}.bias"], stride=2, padding=padding)

        scale, shift = own["residual.1.weight"], own["residual.1.bias"]
        made = F.group_norm(halved("residual.0", 1), _GROUPS, scale, shift) + halved("shortcut", 0)
        return torch.tanh(own["common.0.weight"] @ made if "common.0.weight" in own else made)
