"""Each sound's mouth shape, and how fast shapes change, from an animator's work (FACEGOOD).

Each of its shapes is fitted as a sum over sounds, spread over time, by alternating least squares.
It never shuts the lips with a shape of its own, so the fit starts from a table that does.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.audio.listener import listen
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.face.sets import VISEME_SHAPES
from gesticulate.face.track import BLENDSHAPES, VISEMES
from gesticulate.face.voice import AROUND, SPOKEN, Voice
from gesticulate.files import whole

FITTED = {
    ("jawOpen",): ("jawOpen",),
    ("mouthFunnel", "mouthPucker"): ("mouthFunnel", "mouthPucker", "mouth_oh_c", "mouth_oo_c"),
    ("mouthLowerDownLeft", "mouthLowerDownRight"): ("mouthLowerDownLeft",),
    ("mouthUpperUpLeft", "mouthUpperUpRight"): ("mouthUpperUpLeft",),
}
"""Our shapes, and those of the animator's that stand for them together. The jaw and the rounding
of the lips come first."""
TRUST = 0.02
"""In the table, as a share of all frames: a sound that fills fewer is mostly left as it was."""


def fit_shapes(takes: Sequence[Path], output: Path) -> None:
    """Write the file that `face.mouth` reads, from `.npz` takes with a `.flac` beside each."""
    sounds, animated = (np.concatenate(each) for each in zip(*map(_read, takes), strict=True))
    table = VISEME_SHAPES[[VISEMES.index(name.replace("uh", "aa")) for name in SPOKEN]]
    table[SPOKEN.index("uh")] *= 0.6
    spreads = []
    for names, target in zip(FITTED, animated.T, strict=True):
        columns = [BLENDSHAPES.index(name) for name in names]
        usual = table[:, columns].sum(axis=1)
        levels, kernel = _fit(sounds, target, usual)
        shares = (table[:, columns] + 0.01) / (usual[:, None] + 0.01 * len(columns))
        table[:, columns] = levels[:, None] * shares
        spreads.append(float(np.sqrt(np.cov(AROUND, aweights=kernel, ddof=0))))
    shapes = {
        sound: {name: round(w, 2) for name, w in zip(BLENDSHAPES, row, strict=True) if w > 0.015}
        for sound, row in zip(SPOKEN, table.clip(0, 1).tolist(), strict=True)
    }
    spread = {"jaw": round(spreads[0], 2), "lips": round(spreads[1], 2)}
    with whole(output) as draft:
        draft.write_text(json.dumps({"spread": spread, "shapes": shapes}, indent=1) + "\n")


def _fit(sounds: Floats, target: Floats, usual: Floats) -> tuple[Floats, Floats]:
    """Each sound's level, and the weights of the frames `AROUND`, which add up to 1."""
    levels, kernel = usual, np.full(len(AROUND), 1 / len(AROUND))
    target = target * (kernel @ sounds @ usual).mean() / target.mean()  # rigs differ in scale
    for _ in range(5):
        kernel = np.linalg.lstsq(sounds @ levels, target)[0].clip(0)
        kernel /= kernel.sum()
        mixed, pull = kernel @ sounds, TRUST * len(target) * np.eye(len(usual))
        levels = np.linalg.solve(mixed.T @ mixed + pull, mixed.T @ target + pull @ usual).clip(0)
    return levels, kernel


def _read(take: Path) -> tuple[Floats, Floats]:
    heard = listen(Audio.open(take.with_suffix(".flac")).blocks(RATE))
    with np.load(take) as file:
        weights = np.hstack([file["weights"], file["extra_weights"]])[: len(heard)].astype(float)
        tracks = dict(zip([*file["names"], *file["extra_names"]], weights.T, strict=True))
    summed = np.column_stack([sum(tracks[name] for name in names) for names in FITTED.values()])
    sounds = Voice.at(heard, np.arange(len(summed)), len(heard) - 1).sounds
    # Takes use each shape to a different depth.
    return sounds, summed / np.maximum(np.percentile(summed, 97, axis=0), 0.05)
