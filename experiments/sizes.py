"""How large to make the papers' presets, and how long to train them."""

from collections.abc import Mapping
from dataclasses import dataclass

from runs import Changes


@dataclass(frozen=True)
class Size:
    changes: Mapping[str, Changes]
    """To each preset. One with none is as published."""
    iterations: Mapping[str, Mapping[str, int]]
    """For each preset, of each stage."""
    draws: int
    """Motions for each held-out take, where sampling takes few steps."""
    vq_width: int
    vq_iterations: int


_CPU = {
    "width": 128,
    "layers": 3,
    "heads": 4,
    "expansion": 2,
    "condition_width": 32,
    "network.dropout": 0,
    "batch_size": 16,
    "optimiser": "muon",
    "learning_rate": 3e-3,
    "cool_down": 0.4,
    "ema": 0.995,
    "checkpoint_every": 250,
}
CPU_DIDIFFGES = _CPU | {
    "audio_encoder": "facebook/wav2vec2-base-960h",
    "root_width": 64,
    "root_layers": 1,
    "discriminator_width": 64,
    "discriminator_learning_rate": 1e-3,
    "guidance": 1,  # on minutes of data the conditions say too little to be worth amplifying
}
CPU_SIGNATURE = _CPU | {"text_encoder": "sentence-transformers/all-MiniLM-L6-v2", "steps": 20}
HURRIED = {"shift": 4, "frames_per_token": 2}
"""Without these, a very short run settles on the mean pose."""

_UNDER_A_MINUTE = HURRIED | {
    "width": 96,
    "layers": 2,
    "heads": 2,
    "condition_width": 16,
    "batch_size": 8,
    "learning_rate": 1e-2,
    "ema": 0.99,
    "checkpoint_every": 200,
}
_SMALL_DIDIFFGES = {
    "kinematics": False,
    "audio_encoder": "prosody",
    "root_width": 32,
    "frames": 32,
    "overlap": 4,
    "velocity": 10,
    "discriminator_width": 32,
    "r1": 0,
}

SIZES = {
    "small": Size(
        changes={
            "didiffges": CPU_DIDIFFGES | _UNDER_A_MINUTE | _SMALL_DIDIFFGES,
            "signature": CPU_SIGNATURE | _UNDER_A_MINUTE | {"frames": 48, "overlap": 12},
        },
        iterations={
            "didiffges": {"training": 800, "ablation": 400, "tuning": 300},
            "signature": {"training": 500, "tuning": 500},
        },
        draws=3,
        vq_width=64,
        vq_iterations=800,
    ),
    "published": Size(
        changes={},
        iterations={
            "didiffges": {"training": 400_000, "ablation": 400_000, "tuning": 40_000},
            "signature": {"training": 200_000, "tuning": 15_000},
        },
        draws=1,
        vq_width=512,
        vq_iterations=100_000,
    ),
}
