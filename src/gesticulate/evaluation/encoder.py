"""The encoder whose features FGD compares, and its folder. Nothing in that is code or a pickle.

encoder.json         the format's version, and what it was trained on
weights.safetensors  the layers, and the normalisation of their input and output
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors import SafetensorError
from safetensors.numpy import load, save

from gesticulate.arrays import Array, Floats, spans
from gesticulate.body.rotations import matrix_to_sixd
from gesticulate.body.smplx import BODY, FINGERS
from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.evaluation.likeness import Moments, frechet, require_seconds
from gesticulate.evaluation.trace import Trace, turning
from gesticulate.files import PathLike, explained
from gesticulate.records import Record

SHIPPED = Path(__file__).parents[1] / "assets" / "encoders" / "small"
WEIGHTS = "weights.safetensors"

JOINTS = BODY[1:] + FINGERS
CHANNELS, FEATURES = 8, 32
"""For each joint of a frame, and for each window."""
WINDOW, HOP = 16, 4
WIDTHS = (len(JOINTS) * CHANNELS, 96, 96, 96, FEATURES)
STRIDES = (1, 4, 4, 1)
"""Each layer joins this many neighbours in time: a convolution whose kernel is its stride."""
LAYERS = {
    f"layer{index}": (stride * before, after)
    for index, (stride, (before, after)) in enumerate(zip(STRIDES, pairwise(WIDTHS), strict=True))
}
_SHAPES = {
    **{f"{name}.weight": shape for name, shape in LAYERS.items()},
    **{f"{name}.bias": shape[1:] for name, shape in LAYERS.items()},
    **dict.fromkeys(["input.mean", "input.scale"], (len(JOINTS), CHANNELS)),
    **dict.fromkeys(["output.mean", "output.scale"], (FEATURES,)),
}


class EncoderRecord(Record):
    FILE = "encoder.json"
    KIND = "an FGD encoder"
    FORMAT = 1

    trained_on: list[str]


def channels(turns: Floats) -> Floats:
    """(frames, `JOINTS`, `CHANNELS`): 6D rotations, and the roots of their speed and acceleration.

    On rotations alone, an autoencoder learns to drop jitter, and its FGD then overlooks it.
    """
    turns = turns[:, JOINTS]
    pace = np.sqrt(np.stack([turning(turns), turning(turns, 2)], axis=-1))
    return np.concat([matrix_to_sixd(turns), pace], axis=-1)


def encode(weights: Mapping[str, Array], windows: Array) -> Array:
    """From normalised `channels` of `WINDOW` frames to (windows, `FEATURES`), in numpy or torch."""
    hidden = windows
    for index, (name, (width, _)) in enumerate(LAYERS.items()):
        hidden = (hidden.clip(0) if index else hidden).reshape(-1, width)
        hidden = hidden @ weights[f"{name}.weight"] + weights[f"{name}.bias"]
    return hidden


class Encoding(Protocol):
    """What FGD needs of an encoder."""

    @property
    def name(self) -> str: ...

    def features(self, trace: Trace) -> Floats: ...


def load_encoder(path: PathLike | None) -> Encoding:
    """The shipped one, a folder of our own kind, or the file of BEAT2's benchmark."""
    if path is None or not Path(path).is_file():
        return Encoder.load(path)
    with needs_extra("train"):
        from gesticulate.evaluation.benchmark_encoder import BenchmarkEncoder
    return BenchmarkEncoder.load(Path(path))


@dataclass(frozen=True, eq=False)
class Encoder:
    name: str
    """The folder's name and a hash of the weights. Distances compare only under one name."""
    weights: Mapping[str, Floats]

    @staticmethod
    def load(folder: PathLike | None = None) -> Encoder:
        """Read an encoder's folder, or the shipped encoder if none is given."""
        folder = Path(folder or SHIPPED)
        EncoderRecord.read(folder)
        with explained("read", folder / WEIGHTS):
            data = (folder / WEIGHTS).read_bytes()
        try:
            weights = {name: values.astype(np.float32) for name, values in load(data).items()}
        except (SafetensorError, KeyError) as error:
            raise GesticulateError(f"{folder / WEIGHTS} is damaged") from error
        if {name: v.shape for name, v in weights.items() if np.isfinite(v).all()} != _SHAPES:
            raise GesticulateError(f"{folder / WEIGHTS} is damaged")
        return Encoder(f"{folder.resolve().name}-{hashlib.sha256(data).hexdigest()[:8]}", weights)

    def write(self, folder: Path, trained_on: list[str]) -> None:
        folder.mkdir()
        halved = {name: values.astype(np.float16) for name, values in self.weights.items()}
        (folder / WEIGHTS).write_bytes(save(halved))
        EncoderRecord(format=EncoderRecord.FORMAT, trained_on=trained_on).write(folder)

    def features(self, trace: Trace) -> Floats:
        """(windows, `FEATURES`), for a window every `HOP` frames."""
        trace.require(WINDOW)
        frames = (channels(trace.turns) - self.weights["input.mean"]) / self.weights["input.scale"]
        windows = np.moveaxis(sliding_window_view(frames, WINDOW, axis=0)[::HOP], -1, 1)
        codes = np.concat([encode(self.weights, windows[s]) for s in spans(len(windows), 256)])
        return (codes - self.weights["output.mean"]) / self.weights["output.scale"]

    def fgd(self, traces: Iterable[Trace], real: Iterable[Trace]) -> float:
        """The Fréchet gesture distance between two sets of clips."""
        sides = [list(traces), list(real)]
        require_seconds(*(sum(map(len, side)) for side in sides))
        rows = (np.concat([self.features(trace) for trace in side]) for side in sides)
        return float(frechet(*map(Moments.of, rows)))
