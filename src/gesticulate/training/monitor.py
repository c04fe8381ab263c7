"""What a run shows of itself: TensorBoard curves, and videos of the model so far."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from gesticulate.arrays import Floats
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.corpora.prepared import Prepared
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.folder import Manifest
from gesticulate.runtime.model import Model
from gesticulate.runtime.torch_denoiser import TorchDenoiser
from gesticulate.training.examples import Examples
from gesticulate.training.pool import Pool
from gesticulate.training.trainer import Trainer

VIDEO_SECONDS = 6
VIDEO_STEPS = 20


@contextmanager
def quiet_writer() -> Iterator[None]:
    """TensorBoard's thread raises its error in ours too, so it need not print a traceback."""
    usual = threading.excepthook

    def hook(failure: threading.ExceptHookArgs) -> None:
        if not type(failure.thread).__module__.startswith("tensorboard"):
            usual(failure)

    threading.excepthook = hook
    try:
        yield
    finally:
        threading.excepthook = usual


class Monitor:
    def __init__(
        self,
        folder: Path,
        data: Prepared,
        model: Manifest,
        normalisation: Normalisation,
        first: int,
    ) -> None:
        self._folder, self._data, self._normalisation = folder, data, normalisation
        self._writer = SummaryWriter(str(folder), purge_step=first + 1)
        preset, validation = model.preset, Pool(data, "val", model.preset)
        self._examples = Examples(validation, model) if validation.motions.takes else None
        self._voices = validation if validation.sounds.takes else Pool(data, "train", preset)
        if not preset.adversarial:
            preset = preset.changed({"steps": min(preset.diffusion.steps, VIDEO_STEPS)})
        self._model = model.model_copy(update={"preset": preset})

    def record(self, losses: dict[str, float], done: int) -> None:
        for name, value in losses.items():
            self._writer.add_scalar(f"training/{name}", value, done)

    def inspect(self, trainer: Trainer, done: int) -> None:
        if self._examples:
            self._writer.add_scalar("validation/loss", trainer.validate(self._examples), done)
        if find_spec("av"):  # a machine that only trains need not have it
            self._film(trainer, self._folder / f"sample-{done:07}.mp4")
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()

    def _film(self, trainer: Trainer, path: Path) -> None:
        features: dict[str, Floats] = {}
        audio, frames = None, VIDEO_SECONDS * FPS
        for take in self._voices.sounds.takes[:1]:
            features = {role: self._voices.feature(take, role) for role in self._voices.heard}
            audio = Audio.open((self._data.audio(take)[: VIDEO_SECONDS * RATE], RATE))
        model = Model(self._model, TorchDenoiser(trainer.average), self._normalisation, "cpu")
        model.from_features(features, frames).save(path, audio=audio)
