"""The phone network's training loop."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, pad

from gesticulate.audio.phones import DELAYS, SOUNDS
from gesticulate.training.face.examples import Examples
from gesticulate.training.face.network import PhoneNetwork
from gesticulate.training.face.recordings import SOUND_OF, UNKNOWN

LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.1
_DELAY_WEIGHTS = (
    0.15,
    0.25,
    1,
    1,
    0.5,
    0.5,
    0.5,
    1,
)  # streams use 0 and 1 most, and files the last
_PHONE_DELAY, _PHONE_WEIGHT = 3, 0.3
_WARM_UP = 0.03


def fit(
    network: PhoneNetwork,
    examples: Examples,
    progress: Callable[[int, Tensor], float],
    decay=WEIGHT_DECAY,
) -> None:
    """`progress` is told the steps done and the last loss, and says what share of the run that is."""
    optimiser = torch.optim.AdamW(
        network.parameters(), weight_decay=decay, betas=(0.9, 0.98), fused=True
    )
    step, share = 0, 0.0
    network.train()
    while share < 1:
        rate = LEARNING_RATE * min(share / _WARM_UP + 0.01, (1 - share) / (1 - _WARM_UP))
        optimiser.param_groups[0]["lr"] = rate
        loss = _loss(network, *examples.draw())
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        step += 1
        share = progress(step, loss)
    network.eval()


def _loss(network: PhoneNetwork, power: Tensor, phones: Tensor) -> Tensor:
    features, _ = network(power, network.start(len(power)))
    sound_of, weights = _tables(phones.device)
    sounds = torch.stack([_delayed(sound_of[phones], delay) for delay in DELAYS], 1)
    logits = network.sounds(features).unflatten(1, (len(DELAYS), len(SOUNDS))).transpose(1, 2)
    errors = cross_entropy(logits, sounds, ignore_index=UNKNOWN, reduction="none")
    phones = _delayed(phones, _PHONE_DELAY)
    finer = cross_entropy(network.phones(features), phones, ignore_index=UNKNOWN)
    return errors.mean((0, 2)) @ weights + _PHONE_WEIGHT * finer


@cache
def _tables(device: torch.device) -> tuple[Tensor, Tensor]:
    """Each phone's sound, and each delay's share of the loss."""
    weights = torch.tensor(_DELAY_WEIGHTS, device=device)
    return torch.tensor([*SOUND_OF.values(), UNKNOWN], device=device), weights / weights.sum()


def _delayed(labels: Tensor, frames: int) -> Tensor:
    return pad(labels, (frames, -frames), value=UNKNOWN)
