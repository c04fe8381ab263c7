"""Training FGD's encoder, as the first half of an autoencoder."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.smplx import FINGERS, MIRRORED
from gesticulate.corpora.prepared import MOTION, TAKES, Prepared
from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.evaluation import encoder
from gesticulate.evaluation.encoder import CHANNELS, JOINTS, LAYERS, WINDOW, Encoder
from gesticulate.evaluation.trace import Trace
from gesticulate.files import PathLike, check_vacant, whole
from gesticulate.motion import Motion
from gesticulate.progress import Progress, unwatched

if TYPE_CHECKING:
    from torch import Tensor

ITERATIONS, BATCH_SIZE, LEARNING_RATE = 4000, 64, 2e-3
MIN_FRAMES, MAX_FRAMES = 900, 500_000
"""Of a larger corpus, takes are drawn until there is this much."""
FINGER_WEIGHT = 0.5
"""There are more joints in the fingers than in all the rest."""
_SEEN_IN_A_MIRROR = np.array([[1, -1, -1], [-1, 1, 1], [-1, 1, 1]], np.float32)


def train_encoder(
    data: PathLike,
    output: PathLike,
    *,
    iterations: int | None = None,
    progress: Progress = unwatched,
) -> None:
    """Train an encoder on the training split of prepared data, and write the folder `output`."""
    iterations = ITERATIONS if iterations is None else iterations
    if iterations < 1:
        raise GesticulateError(f"iterations must be 1 or more, not {iterations}")
    prepared, rng = Prepared.open(data), np.random.default_rng(0)
    check_vacant(Path(output))
    names, takes = _takes(prepared, rng)
    if sum(map(len, takes)) < 2 * MIN_FRAMES:
        raise GesticulateError(f"{data} has under {MIN_FRAMES} frames of training motion")
    ends = np.cumsum([len(take) for take in takes])
    starts = np.concat(
        [
            np.arange(end - len(take), end - WINDOW + 1)
            for end, take in zip(ends, takes, strict=True)
        ]
    )
    frames = np.concat(takes)
    del takes
    mean, scale = _normalisation(frames)
    frames -= mean
    frames /= scale

    def draw(count: int) -> Floats:
        return frames[rng.choice(starts, count)[:, None] + np.arange(WINDOW)]

    with needs_extra("train"):
        weights = _fit(draw, iterations, progress)
    codes = encoder.encode(weights, draw(4096))
    weights |= {"input.mean": mean, "input.scale": scale}
    weights |= {"output.mean": codes.mean(axis=0), "output.scale": codes.std(axis=0) + 1e-3}
    with whole(Path(output)) as draft:
        Encoder(draft.name, weights).write(draft, sorted(names))


def _takes(prepared: Prepared, rng: np.random.Generator) -> tuple[list[str], list[Floats]]:
    """The names of the takes, and the channels of each and of its mirror image."""
    usable = [t for t in prepared.takes if t.split == "train" and t.has_motion]
    usable = sorted((t for t in usable if t.frames >= WINDOW), key=lambda take: take.name)
    takes: list[Floats] = []
    names, frames = [], 0
    for take in (usable[index] for index in rng.permutation(len(usable))):
        turns = Trace(Motion.load(prepared.folder / TAKES / take.key / MOTION)).turns
        names.append(take.name)
        takes += map(encoder.channels, (turns, turns[:, MIRRORED] * _SEEN_IN_A_MIRROR))
        if (frames := frames + take.frames) >= MAX_FRAMES:
            break
    return names, takes


def _normalisation(frames: Floats) -> tuple[Floats, Floats]:
    """One scale for the rotations and one for each pace, so a joint counts as much as it moves."""
    some = frames[:: 1 + len(frames) // 50_000].astype(np.float64)
    variances = some.var(axis=0).mean(axis=0)
    variances[:6] = variances[:6].mean()
    weight = np.where(np.isin(JOINTS, FINGERS), FINGER_WEIGHT, 1)[:, None]
    scale = np.sqrt(variances + 1e-4) / weight
    return some.mean(axis=0).astype(np.float32), scale.astype(np.float32)


def _fit(draw: Callable[[int], Floats], iterations: int, progress: Progress) -> dict[str, Floats]:
    import torch

    random = torch.Generator().manual_seed(0)

    def layer(name: str, before: int, after: int) -> dict[str, Tensor]:
        weight = torch.randn(before, after, generator=random) / before**0.5
        return {f"{name}.weight": weight, f"{name}.bias": torch.zeros(after)}

    halves: list[dict[str, Tensor]] = [{}, {}]
    for name, shape in LAYERS.items():
        halves[0] |= layer(name, *shape)
        halves[1] |= layer(name, *shape[::-1])
    parameters = [tensor.requires_grad_() for half in halves for tensor in half.values()]
    optimiser = torch.optim.AdamW(parameters, fused=True)
    for done in range(iterations):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(
            1, (done + 1) / 100, 2 - 2 * done / iterations
        )
        windows = torch.from_numpy(draw(BATCH_SIZE))
        rebuilt = _decode(halves[1], encoder.encode(halves[0], windows))
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(rebuilt, windows).backward()
        optimiser.step()
        progress("Training", (done + 1) / iterations)
    return {name: tensor.detach().numpy() for name, tensor in halves[0].items()}


def _decode(weights: dict[str, Tensor], codes: Tensor) -> Tensor:
    """The encoder's layers the other way round."""
    hidden = codes
    for index, (name, (_, width)) in enumerate(reversed(LAYERS.items())):
        hidden = (hidden.relu() if index else hidden).reshape(-1, width)
        hidden = hidden @ weights[f"{name}.weight"] + weights[f"{name}.bias"]
    return hidden.reshape(-1, WINDOW, len(JOINTS), CHANNELS)
