"""Every model that the experiments train, as a row of changes to a preset."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

type Changes = Mapping[str, Any]
type Role = Literal["speech", "second", "motion"]
"""A corpus's part: the speaker, another speaker, or motion alone for pretraining."""


@dataclass(frozen=True)
class Run:
    preset: str
    changes: Changes = field(default_factory=dict)
    data: Role = "speech"
    init: str | None = None
    """The run that this one fine-tunes."""
    stages: tuple[str, ...] = ("training",)
    """It takes as many iterations as the size gives these stages together."""


_PLAIN = {"adversary": "none", "steps": 1000}
_NAIVE = {"discriminators": 1, "reconstruction": 0}
_NO_CLIP_OR_FILM = {"text_encoder": "none", "film": False}
_CLIP_ONLY = {"audio_encoder": "none", "words": False}
_TUNING = ("tuning",)
_ABLATIONS: dict[str, Changes] = {
    **{f"steps-{n}": {"steps": n} for n in (1, 5, 20, 50)},
    **{f"reconstruction-{w}": {"reconstruction": w} for w in (0, 1, 100)},
    "no-afd": {"forward_diffusion": 0},
    "joint": {"root_layers": 0},
    "one-discriminator": {"discriminators": 1},
    "control": {},
}

RUNS = {
    "didiffges": Run("didiffges"),
    "ddpm": Run("didiffges", _PLAIN),
    "ddgan": Run("didiffges", _NAIVE | {"adversary": "ddgan"}),
    "siddm": Run("didiffges", _NAIVE | {"adversary": "siddm"}),
    **{name: Run("didiffges", row, stages=("ablation",)) for name, row in _ABLATIONS.items()},
    "ddpm-then-didiffges": Run("didiffges", init="ddpm", stages=_TUNING),
    "ddpm-then-ddpm": Run("didiffges", _PLAIN, init="ddpm", stages=_TUNING),
    "prior": Run("signature", data="motion"),
    "prior-no-film": Run("signature", _NO_CLIP_OR_FILM, data="motion"),
    "signature": Run("signature", init="prior", stages=_TUNING),
    "second-speaker": Run("signature", data="second", init="prior", stages=_TUNING),
    "no-clip-or-film": Run("signature", _NO_CLIP_OR_FILM, init="prior-no-film", stages=_TUNING),
    "clip-only": Run("signature", _CLIP_ONLY, init="prior", stages=_TUNING),
    "no-prior": Run("signature", stages=_TUNING),
    "no-prior-longer": Run("signature", stages=("training", "tuning")),
}
