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
from gesticulate.body.smplx import FPS
from gesticulate.corpora.prepared import Prepared, Take
from gesticulate.cues.bank import Bank
from gesticulate.cues.integration import Integration
from gesticulate.evaluation.trace import Trace
from gesticulate.files import whole
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.denoiser import Denoiser, OnnxDenoiser
from gesticulate.runtime.features import Features
from gesticulate.runtime.folder import ModelFolder
from gesticulate.runtime.manner import manner
from gesticulate.runtime.sampling import Sampling
from gesticulate.runtime.synthesis import Synthesis
from gesticulate.runtime.torch_denoiser import TorchDenoiser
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
            sampling, features = self._sampling(seed, cues), self._features(take)
            began = time.process_time()
            motion = Synthesis(*self._spaces).run(sampling, features, take.frames, None)
            cost = time.process_time() - began
            path.parent.mkdir(parents=True, exist_ok=True)
            with whole(path) as draft:
                np.savez(draft, poses=motion.poses, trans=motion.trans, model="smplx", cost=cost)
        with np.load(path) as kept:
            return Rendition(Trace(Motion(kept["poses"], kept["trans"])), float(kept["cost"]))

    def _sampling(self, seed: int, cues: Sequence[Cue]) -> Sampling:
        edit = None
        if cues:
            edit = Integration(Bank.open(self.bank), self.preset, *self._spaces)
            for cue in cues:
                edit.add(cue)
        return Sampling(self.preset, self._denoiser, np.random.default_rng(seed), edit=edit)

    def _features(self, take: Take) -> Mapping[str, Floats]:
        manifest, names = self._folder.manifest, self._encoders.names
        features = manner(manifest, take.style if take.style in manifest.styles else None)
        for role in names.keys() & manifest.widths.keys():
            features[role] = self.data.feature(take, names[role])
        if self.prompt == "empty":
            features["sentence"] = self._encoders.of_words([], take.frames / FPS)["sentence"]
        if self.prompt == "wrong":  # what the speaker said half a take away
            sentences = features["sentence"]
            features["sentence"] = np.roll(sentences, len(sentences) // 2, axis=0)
        return features

    @cached_property
    def _folder(self) -> ModelFolder:
        return ModelFolder.read(self.model)

    @cached_property
    def _encoders(self) -> Features:
        return Features(self.preset, self.device)

    @cached_property
    def _denoiser(self) -> Denoiser:
        if self.device == "cpu":
            return OnnxDenoiser(self._folder)
        return TorchDenoiser.load(self._folder, self.device)

    @property
    def _spaces(self) -> tuple[Representation, Normalisation]:
        return Representation(self.preset.channels), self._folder.normalisation
