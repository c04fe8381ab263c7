"""The phone network's training loop."""

from collections import deque

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, pad

from gesticulate.audio.phones import DELAYS, SOUNDS
from gesticulate.progress import Progress
from gesticulate.training.face.network import PhoneNetwork
from gesticulate.training.face.recordings import SOUND_OF, UNKNOWN
from gesticulate.training.face.variation import Variations

LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.05
REUSED, REMEMBERED = 3, 300
"""Varying speech costs more than learning from it, so each step adds to its new draw so many of
the last so many."""
_DELAY_WEIGHTS = 0.15, 0.25, 1, 1, 0.5, 0.5, 0.5, 1  # streams use 0 and 1 most, and files the last
_PHONE_DELAY, _PHONE_WEIGHT = 3, 0.3
_WARM_UP = 0.03


def fit(network: PhoneNetwork, variations: Variations, steps: int, progress: Progress) -> None:
    optimiser = torch.optim.AdamW(
        network.train().parameters(), weight_decay=WEIGHT_DECAY, betas=(0.9, 0.98), fused=True
    )
    draws: deque[tuple[Tensor, Tensor]] = deque(maxlen=REMEMBERED)
    for step in range(steps):
        share = step / steps
        rate = min(share / _WARM_UP + 0.01, (1 - share) / (1 - _WARM_UP))
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * rate
        draws.append(variations.draw())
        chosen = [draws[index] for index in [*torch.randint(len(draws), (REUSED,)).tolist(), -1]]
        optimiser.zero_grad()
        _loss(network, *map(torch.cat, zip(*chosen, strict=True))).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        progress("Training", (step + 1) / steps)
    network.eval()


def _loss(network: PhoneNetwork, power: Tensor, phones: Tensor) -> Tensor:
    features, _ = network(power, network.start(len(power)))
    sound_of, weights = (
        phones.new_tensor([*SOUND_OF.values(), UNKNOWN]),
        power.new_tensor(_DELAY_WEIGHTS),
    )
    sounds = torch.stack([_delayed(sound_of[phones], delay) for delay in DELAYS], 1)
    logits = network.sounds(features).unflatten(1, (len(DELAYS), len(SOUNDS))).transpose(1, 2)
    errors = cross_entropy(logits, sounds, ignore_index=UNKNOWN, reduction="none")
    phones = _delayed(phones, _PHONE_DELAY)
    finer = cross_entropy(network.phones(features), phones, ignore_index=UNKNOWN)
    return errors.mean((0, 2)) @ weights / weights.sum() + _PHONE_WEIGHT * finer


def _delayed(labels: Tensor, frames: int) -> Tensor:
    return pad(labels, (frames, -frames), value=UNKNOWN)
