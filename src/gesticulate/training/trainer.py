"""The networks in training, and one step of it."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn

from gesticulate.errors import GesticulateError
from gesticulate.nets.denoiser import Denoiser
from gesticulate.nets.discriminator import Discriminators
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.folder import Manifest, ModelFolder
from gesticulate.training.examples import Examples
from gesticulate.training.objective import Criterion
from gesticulate.training.optimiser import Optimiser, diverged, update_average

VALIDATION_BATCHES = 4
_PER_CONDITION = ("conditions.embed.", "conditions.local.", "conditions.overall.")


class Trainer:
    def __init__(
        self,
        model: Manifest,
        normalisation: Normalisation,
        init: ModelFolder | None,
        accelerator: Accelerator,
    ) -> None:
        preset, device = model.preset, accelerator.device
        self._settings, self._accelerator = preset.training, accelerator
        mean, scale = (
            torch.tensor(v, device=device) for v in (normalisation.mean, normalisation.scale)
        )

        torch.manual_seed(self._settings.seed)
        self._network = Denoiser(preset, model.widths).to(device)
        if init:
            _inherit(self._network, model, init)
        self.average = copy.deepcopy(self._network).eval()
        teacher = None
        if preset.objective.teacher_steps:
            teacher = accelerator.prepare_model(copy.deepcopy(self.average), evaluation_mode=True)
        self._objective = Criterion(preset, Normalisation(mean, scale), teacher)
        networks: list[nn.Module] = [self._network]
        self._optimisers = [Optimiser(self._network, self._settings, preset.adversarial)]
        self._judges = None
        if preset.adversarial:
            self._judges = Discriminators(preset, model.widths).to(device)
            rate = self._settings.discriminator_learning_rate
            theirs = preset.changed({"optimiser": "adamw", "learning_rate": rate}).training
            networks.append(self._judges)
            self._optimisers.append(Optimiser(self._judges, theirs, adversarial=True))
        self._wrapped = [accelerator.prepare(network) for network in networks] + [None]
        self._parts: list[Any] = [self.average, *networks, *self._optimisers]

    def step(self, examples: Examples, iteration: int) -> dict[str, float]:
        """Learn from one batch, and return each term of the loss."""
        batch = self._batch(examples, iteration, self._accelerator.process_index)
        sides = self._objective(self._wrapped[0], self._wrapped[1], batch)
        terms = sides[0] | sides[1]
        values = self._accelerator.reduce(torch.stack(list(terms.values())).detach(), "mean")
        if not values.isfinite().all():
            raise diverged("loss", iteration)
        for losses, optimiser in zip(sides, self._optimisers, strict=False):
            self._accelerator.backward(sum(losses.values()), inputs=optimiser.parameters)
        for optimiser in self._optimisers:
            optimiser.step(iteration)
        update_average(self.average, self._network, self._settings.ema, iteration)
        return dict(zip(terms, values.tolist(), strict=True))

    def validate(self, examples: Examples) -> float:
        """The averaged network's loss, on the same windows and noise every time."""
        total = 0.0
        for index in range(VALIDATION_BATCHES):
            losses, _ = self._objective(self.average, self._judges, self._batch(examples, index, 0))
            total += sum(loss.item() for name, loss in losses.items() if "fooling" not in name)
        return total / VALIDATION_BATCHES

    def _batch(self, examples: Examples, iteration: int, process: int) -> Mapping[str, Tensor]:
        # Each iteration seeds itself, so a resumed run goes on exactly as an unbroken one would.
        rng = np.random.default_rng([self._settings.seed, iteration, process])
        torch.manual_seed(rng.integers(2**63))
        batch = examples.batch(self._settings.batch_size, rng)
        return {name: torch.from_numpy(v).to(self._accelerator.device) for name, v in batch.items()}

    def state(self) -> list[Any]:
        return [part.state_dict() for part in self._parts]

    def restore(self, state: list[Any]) -> None:
        for part, saved in zip(self._parts, state, strict=True):
            part.load_state_dict(saved)


def _inherit(network: Denoiser, model: Manifest, init: ModelFolder) -> None:
    """Start from `init`'s weights. Conditions that are new, or in a new form, start silent."""
    given = {name: torch.tensor(value) for name, value in init.parameters.items()}
    if styles := init.manifest.styles:
        name = "conditions.overall.style.weight"
        columns = [given[name][:, styles.index(s) if s in styles else 0] for s in model.styles]
        if columns:
            given[name] = torch.stack(columns, dim=1)
        else:  # the default style becomes part of every window
            given["conditions.time.2.bias"] += given[name][:, 0]
    own = dict(network.named_parameters())
    for name in own.keys() | given.keys():
        fits = name in own and name in given and own[name].shape == given[name].shape
        if not fits and not name.startswith(_PER_CONDITION):
            raise GesticulateError("the model to start from has a network of another shape")
    with torch.no_grad():
        for name, parameter in own.items():
            if name in given and given[name].shape == parameter.shape:
                parameter.copy_(given[name])
            elif not name.startswith("conditions.embed."):
                parameter.zero_()
