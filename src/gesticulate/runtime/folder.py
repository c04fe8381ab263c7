"""The model folder. Nothing in it is code or a pickle.

model.json           the format's version, the preset, and what the model was trained on
weights.safetensors  the denoiser's parameters in half precision, and the normalisation
denoiser.onnx        the denoiser's graph, which takes its parameters from that file by name
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import field_validator
from safetensors import SafetensorError
from safetensors.numpy import load, save

from gesticulate.arrays import Floats
from gesticulate.conditions import CHOSEN, CONDITIONS, MEASURED, STREAMED
from gesticulate.conditions.declared.energy import ENERGY
from gesticulate.conditions.declared.mood import MOOD
from gesticulate.conditions.declared.speech import SPEECH
from gesticulate.errors import GesticulateError, needs_extra, unknown
from gesticulate.files import PathLike, explained
from gesticulate.records import Record
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.representation.space import Space
from gesticulate.settings import Preset

SHIPPED = Path(__file__).parents[1] / "assets" / "models"
DEFAULT_MODEL = "compact"
WEIGHTS, GRAPH = "weights.safetensors", "denoiser.onnx"
_MEAN, _SCALE = "normalisation.mean", "normalisation.scale"


class Manifest(Record):
    FILE = "model.json"
    KIND = "a model"
    FORMAT = 4

    preset: Preset
    widths: dict[str, int]
    """The denoiser's conditions, and how many features each has."""
    styles: list[str]
    """In the order of their one-hot codes. The first is the default."""
    trained_on: list[str]
    """The takes whose motion it has seen."""
    terms: str = ""
    """What its data allows. A model that starts from this one inherits them."""
    rest: tuple[float, ...] = ()
    """The channels of its rest pose. Format 1 has none, and rests in its mean pose."""

    @classmethod
    def upgrade(cls, stored: dict[str, Any], version: int) -> None:
        if version == 3:
            for setting in ("live_past", "live_future"):
                stored["preset"]["windows"].pop(setting, None)

    @field_validator("widths")
    @classmethod
    def _are_declared(cls, widths: dict[str, int]) -> dict[str, int]:
        if others := widths.keys() - CONDITIONS:
            raise ValueError(f"there is no condition {others.pop()!r}")
        return widths

    @property
    def hears_prosody_alone(self) -> bool:
        """Of speech, with no words and no pretrained encoder."""
        heard = self.widths.keys() & MEASURED
        return self.preset.conditions.speech_prosody and {SPEECH.name} <= heard <= STREAMED.keys()

    def space(self, normalisation: Normalisation) -> Space:
        layout, rest = Representation(self.preset.channels), self.rest or normalisation.mean
        if len(rest) != layout.count:
            raise GesticulateError(f"the rest pose in the model's {self.FILE} is damaged")
        return Space.resting_in(np.array(rest), layout, normalisation)

    def encode_manner(self, manner: Mapping[str, Any]) -> dict[str, Floats]:
        """The conditions that the user chooses, from values such as `{"energy": 0.5}`."""
        encoded: dict[str, Floats] = {}
        for name, condition in CHOSEN.items():
            value = manner.get(name, condition.default)
            if name in self.widths:
                code = np.array(condition.encode(value, self.preset, self.styles), np.float32)
                encoded |= {name: code} if len(code) else {}
            elif value != condition.default and not condition.moves_the_face:
                raise GesticulateError(f"this model was not trained to change its {name}")
        return encoded

    def roused(self, manner: dict[str, Floats], arousal: ArrayLike) -> dict[str, Floats]:
        """An encoded `manner`, with an energy that follows the arousal of one or more frames.

        It is unchanged for a model that has no energy, hears music, or was trained on moods.
        """
        hears_speech = self.preset.conditions.sound == "speech"
        if ENERGY.name not in manner or MOOD.name in self.widths or not hears_speech:
            return manner
        return manner | {ENERGY.name: ENERGY.roused(manner[ENERGY.name], arousal)}


@dataclass(frozen=True)
class ModelFolder:
    manifest: Manifest
    parameters: dict[str, Floats]
    normalisation: Normalisation
    graph: bytes
    files: tuple[Path, ...] = ()
    """Those that it was read from."""

    @staticmethod
    def read(model: PathLike | None = None) -> ModelFolder:
        """`model` is a shipped model's name, a folder, or a repository on the Hugging Face Hub."""
        folder = (
            _locate(model) if isinstance(model, str) else Path(model or SHIPPED / DEFAULT_MODEL)
        )
        manifest = Manifest.read(folder)
        try:
            with explained("read", folder / WEIGHTS):
                stored = load((folder / WEIGHTS).read_bytes())
            tensors: dict[str, Floats] = {
                name: value.astype(np.float32) for name, value in stored.items()
            }
            normalisation = Normalisation(tensors.pop(_MEAN), tensors.pop(_SCALE))
        except (SafetensorError, KeyError) as error:
            raise GesticulateError(f"{folder / WEIGHTS} is damaged") from error
        if not all(np.isfinite(values).all() for values in stored.values()):
            raise GesticulateError(
                f"{folder / WEIGHTS} is damaged: it has values that are not finite"
            )
        mean, scale = normalisation.mean, normalisation.scale
        if not mean.shape == scale.shape == (Representation(manifest.preset.channels).count,):
            raise GesticulateError(f"{Manifest.FILE} does not describe {folder / WEIGHTS}")
        if (scale <= 0).any():
            raise GesticulateError(f"{folder / WEIGHTS} is damaged")
        with explained("read", folder / GRAPH):
            graph = (folder / GRAPH).read_bytes()
        files = tuple((folder / name).absolute() for name in (Manifest.FILE, WEIGHTS, GRAPH))
        return ModelFolder(manifest, tensors, normalisation, graph, files)

    def write(self, folder: Path) -> None:
        folder.mkdir()
        tensors = {name: value.astype(np.float16) for name, value in self.parameters.items()}
        tensors |= {_MEAN: self.normalisation.mean, _SCALE: self.normalisation.scale}
        (folder / WEIGHTS).write_bytes(save(tensors))
        (folder / GRAPH).write_bytes(self.graph)
        self.manifest.write(folder)


def _locate(model: str) -> Path:
    shipped = sorted(path.parent.name for path in SHIPPED.glob(f"*/{Manifest.FILE}"))
    own = Path(model, Manifest.FILE).exists()
    # A user's own model keeps its name when a later release ships one that is called the same.
    if model in shipped and (model == DEFAULT_MODEL or not own):
        if own and Path(model).resolve() != SHIPPED / model:
            raise GesticulateError(
                f"{model} is both a shipped model and a folder here; write ./{model} for the folder"
            )
        return SHIPPED / model
    if Path(model).is_dir():
        return Path(model)
    # Beside a folder called runs, runs/best is a slip of the hand and not a repository.
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model) and not Path(model).parent.exists():
        return _download(model)
    raise unknown("model", model, [*shipped, "a model's folder"])


def _download(repository: str) -> Path:
    with needs_extra("hub"):
        from huggingface_hub import snapshot_download
    try:
        return Path(snapshot_download(repository, allow_patterns=[Manifest.FILE, WEIGHTS, GRAPH]))
    except Exception as error:  # the HTTP client's errors share no base with the hub's own
        raise GesticulateError(
            f"{repository} is not a folder, and could not be fetched from the Hugging Face Hub"
        ) from error
