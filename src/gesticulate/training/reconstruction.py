"""The explicit losses: how far the predicted clean motion is from the real one."""

import torch
import torch.nn.functional as F
from torch import Tensor

from gesticulate.body.smplx import FEET
from gesticulate.representation.channels import PLANTED, Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.settings import Preset


class Reconstruction:
    def __init__(self, preset: Preset, normalisation: Normalisation) -> None:
        self._weights, self._normalisation = preset.objective, normalisation
        self._layout = Representation(preset.channels)

    def __call__(self, predicted: Tensor, x0: Tensor, silent: Tensor) -> dict[str, Tensor]:
        """Weighted terms, from normalised channels and each window's share of silence."""
        weights, layout = self._weights, self._layout
        emphasis = 1 + weights.silence * silent**2
        losses = {"channels": (emphasis * self._motion_error(predicted - x0)).mean()}
        if weights.position or weights.foot:
            generated, real = self._normalisation.undo(predicted), self._normalisation.undo(x0)
            positions, real_positions = (
                layout.body_positions(generated),
                layout.body_positions(real),
            )
        if weights.position:
            error = (positions - real_positions).flatten(2)
            losses["position"] = weights.position * (emphasis * self._motion_error(error)).mean()
        if weights.foot:
            sliding = self._foot_moves(generated, positions).square().sum(dim=-1)
            if not weights.foot_squared:
                sliding = (sliding + 1e-12).sqrt()
            losses["foot"] = weights.foot * (self._contacts(real, real_positions) * sliding).mean()
        return {name: weights.reconstruction * loss for name, loss in losses.items()}

    def _motion_error(self, error: Tensor) -> Tensor:
        """For each window, the size of the error and of its changes from frame to frame."""
        total = self._size(error)
        for weight in (self._weights.velocity, self._weights.acceleration):
            error = error.diff(dim=1)
            if weight:
                total = total + weight * self._size(error)
        return total

    def _size(self, error: Tensor) -> Tensor:
        if self._weights.distance == "huber":
            return F.huber_loss(error, torch.zeros_like(error), reduction="none").mean(dim=(1, 2))
        return (error * error).mean(dim=(1, 2))

    def _foot_moves(self, channels: Tensor, positions: Tensor) -> Tensor:
        """Through the world from each frame to the next, (batch, frames - 1, 4, 3)."""
        return positions[:, :, FEET].diff(dim=1) + self._layout.root_moves(channels)[:, :, None]

    def _contacts(self, real: Tensor, positions: Tensor) -> Tensor:
        if self._weights.contact == "still":
            return real[:, 1:, self._layout.contacts].clamp(0, 1)
        return self._foot_moves(real, positions)[..., 1].abs() < PLANTED / self._layout.fps
