"""A trained model's motion for takes of prepared data, each made once and kept."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from lab import fingerprint
from runs import Changes

from gesticulate import Cue, Motion
from gesticulate.arrays import Floats
from gesticulate.conditions.encoders import text_encoder
from gesticulate.conditions.features import Features
from gesticulate.corpora.prepared import Prepared, Take
from gesticulate.cues.bank import Bank
from gesticulate.evaluation.trace import Trace
from gesticulate.files import whole
from gesticulate.runtime.folder import ModelFolder
from gesticulate.runtime.model import Model, load
from gesticulate.settings import Preset

type Prompt = Literal["true", "empty", "wrong"]


class Rendition(NamedTuple):
    trace: Trace
    cpu_seconds: float


@dataclass(frozen=True, eq=False)
class Performer:
    model: Path
    data: Prepared
    changes: Changes
    """To the settings that need no training."""
    prompt: Prompt
    bank: Path | None
    device: str

    @cached_property
    def preset(self) -> Preset:
        return self._folder.manifest.preset.changed(self.changes)

    def perform(self, take: Take, seed: int, cues: Sequence[Cue] = ()) -> Rendition:
        gestures = [str(self.bank), *map(str, cues)] if cues else []
        recipe = self.preset.flat(), self.prompt, gestures, take.key
        name = f"{Path(take.name).name}-{seed}-{fingerprint(recipe)}.npz"
        path = self.model.parents[1] / "motions" / self.model.name / name
        if not path.exists():
            features, style = self._features(take), take.style
            options = {"seed": seed, "cues": cues, "bank": self._bank, "set": self.changes}
            options["style"] = style if style in self._model.styles else None
            began = time.process_time()
            motion = self._model.from_features(features, take.frames, **options)
            cost = time.process_time() - began
            path.parent.mkdir(parents=True, exist_ok=True)
            with whole(path) as draft:
                np.savez(draft, poses=motion.poses, trans=motion.trans, model="smplx", cost=cost)
        with np.load(path) as kept:
            return Rendition(Trace(Motion(kept["poses"], kept["trans"])), float(kept["cost"]))

    def _features(self, take: Take) -> Mapping[str, Floats]:
        names = Features(self.preset).names
        roles = names.keys() & self._folder.manifest.widths.keys()
        features = {role: self.data.feature(take, names[role]) for role in roles}
        if self.prompt == "empty":
            nothing = text_encoder(self.preset.conditions.text_encoder, self.device)([""])
            features["sentence"] = nothing
        if self.prompt == "wrong":  # what the speaker said half a take away
            sentences = features["sentence"]
            features["sentence"] = np.roll(sentences, len(sentences) // 2, axis=0)
        return features

    @cached_property
    def _folder(self) -> ModelFolder:
        return ModelFolder.read(self.model)

    @cached_property
    def _model(self) -> Model:
        return load(self.model, device=self.device)

    @cached_property
    def _bank(self) -> Bank:
        return Bank.open(self.bank)
