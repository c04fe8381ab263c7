"""The state of an unfinished run, in one file."""

import io
import json
import pickle
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors.numpy import load_file

from gesticulate.errors import GesticulateError
from gesticulate.files import whole
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.folder import SHIPPED, Manifest
from gesticulate.settings import ADJUSTABLE

FORMAT = 2
_FREE = ("training.", *ADJUSTABLE)
"""A run may resume with these changed: to go on for longer, or more gently after diverging."""


def path_for(output: Path) -> Path:
    """Where the run that makes the model `output` keeps its checkpoint."""
    return output.resolve().with_name(f"{output.resolve().name}.run") / "checkpoint.pt"


@dataclass(frozen=True)
class Checkpoint:
    model: Manifest
    normalisation: Normalisation | None
    """Format 1 has none, and takes it again from the data or the model to start from."""
    iterations_done: int
    trainer: list[Any]

    @staticmethod
    def find(output: Path) -> Checkpoint | None:
        """That of the unfinished run that was to make `output`, if there is one."""
        if not (path := path_for(output)).exists():
            return None
        try:
            state = torch.load(path, "cpu", weights_only=True)
            if state["format"] > FORMAT:
                raise GesticulateError(f"{path} needs a newer version of gesticulate")
            model, scaling = Manifest.parse(json.loads(state["model"])), state.get("normalisation")
            normalisation = None if scaling is None else Normalisation(*scaling.numpy())
            return Checkpoint(model, normalisation, state["iterations_done"], state["trainer"])
        except (
            RuntimeError, OSError, EOFError, LookupError, ValueError, pickle.UnpicklingError
        ) as error:  # fmt: skip
            raise GesticulateError(f"{path} is damaged") from error

    def save(self, output: Path) -> None:
        assert self.normalisation
        scaling = self.normalisation.mean, self.normalisation.scale
        state = {
            "format": FORMAT,
            "model": self.model.model_dump_json(),
            "normalisation": torch.stack([torch.tensor(each) for each in scaling]),
            "iterations_done": self.iterations_done,
            "trainer": self.trainer,
        }
        # Saving into a file would garble the system's errors.
        torch.save(state, buffer := io.BytesIO())
        with whole(path_for(output)) as draft:
            draft.write_bytes(buffer.getvalue())

    def after_shipped(self, preset: str | None) -> Checkpoint:
        """With the normalisation of the shipped model that it began from, if it stored none.

        Each release's model was of a `preset` of its own. If that is unknown, 0.3.0's is taken.
        """
        if self.normalisation or self.model.preset.training.renormalise:
            return self
        earlier = load_file(SHIPPED / "normalisations.safetensors")
        name = preset if f"{preset}.mean" in earlier else "compact-matching"
        return replace(
            self, normalisation=Normalisation(earlier[f"{name}.mean"], earlier[f"{name}.scale"])
        )

    def resumed_as(self, model: Manifest, inherited: set[str]) -> Checkpoint:
        """With `model`'s settings, once it is checked to be the run that was begun.

        `inherited` names the takes that only the model to start from saw. A release may change it.
        """
        then, now = self.model.preset.flat(), model.preset.flat()
        fixed = [key for key in now if not key.startswith(_FREE) or key == "training.optimiser"]
        if changed := [f"{key}={then[key]}" for key in fixed if now[key] != then[key]]:
            raise GesticulateError(f"cannot resume: the run started with {', '.join(changed)}")
        before, takes = set(self.model.trained_on), set(model.trained_on)
        same = takes - inherited <= before if inherited else takes == before
        if not same or (self.model.widths, self.model.styles) != (model.widths, model.styles):
            raise GesticulateError("cannot resume: the run started with other data")
        # The optimiser's state follows the order of the stored conditions.
        kept = {"widths": self.model.widths, "trained_on": self.model.trained_on}
        return replace(self, model=model.model_copy(update=kept))
