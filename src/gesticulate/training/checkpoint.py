"""The state of an unfinished run, in one file."""

import io
import pickle
from pathlib import Path
from typing import Any

import torch

from gesticulate.errors import GesticulateError
from gesticulate.files import whole
from gesticulate.runtime.folder import Manifest
from gesticulate.settings import ADJUSTABLE, Preset
from gesticulate.training.trainer import Trainer

FORMAT = 1
_FREE = ("training.", *ADJUSTABLE)
"""A run may resume with these changed: to go on for longer, or more gently after diverging."""
_OF_THE_DATA = {"widths", "styles", "trained_on"}


def path_for(output: Path) -> Path:
    return output.resolve().with_name(f"{output.resolve().name}.run") / "checkpoint.pt"


def save(path: Path, model: Manifest, trainer: Trainer, iterations_done: int) -> None:
    state = {
        "format": FORMAT,
        "model": model.model_dump_json(),
        "iterations_done": iterations_done,
        "trainer": trainer.state(),
    }
    torch.save(state, buffer := io.BytesIO())  # into a file, it would garble the system's errors
    with whole(path) as draft:
        draft.write_bytes(buffer.getbuffer())


def settings(output: Path) -> Preset | None:
    """Those of the unfinished run that was to make `output`, if there is one."""
    path = path_for(output)
    return _read(path)[0].preset if path.exists() else None


def restore(path: Path, model: Manifest, trainer: Trainer) -> int:
    """Put the trainer back as it was saved, and return how many iterations were done."""
    saved, state = _read(path)
    then, now = saved.preset.flat(), model.preset.flat()
    fixed = [key for key in now if not key.startswith(_FREE) or key == "training.optimiser"]
    if changed := [f"{key}={then[key]}" for key in fixed if now[key] != then[key]]:
        raise GesticulateError(f"cannot resume: the run started with {', '.join(changed)}")
    if saved.model_dump(include=_OF_THE_DATA) != model.model_dump(include=_OF_THE_DATA):
        raise GesticulateError("cannot resume: the run started with other data")
    trainer.restore(state["trainer"])
    return state["iterations_done"]


def _read(path: Path) -> tuple[Manifest, dict[str, Any]]:
    try:
        state = torch.load(path, "cpu", weights_only=True)
        if state["format"] > FORMAT:
            raise GesticulateError(f"{path} needs a newer version of gesticulate")
    except (RuntimeError, OSError, EOFError, LookupError, pickle.UnpicklingError) as error:
        raise GesticulateError(f"{path} is damaged") from error
    return Manifest.model_validate_json(state["model"]), state
