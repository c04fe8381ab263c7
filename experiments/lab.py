"""A folder of prepared data and trained models, each made once and found again by its recipe."""

import hashlib
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runs import RUNS, Role
from sizes import Size

import gesticulate
from gesticulate import GesticulateError
from gesticulate.conditions.features import Features
from gesticulate.corpora.prepared import Prepared
from gesticulate.presets import find_preset
from gesticulate.progress import Progress, unwatched


@dataclass(frozen=True)
class Corpus:
    folders: list[Path]
    speakers: str | None = None


@dataclass(frozen=True)
class Lab:
    folder: Path
    size: Size
    corpora: Mapping[Role, Corpus]
    device: str = "cpu"
    progress: Progress = unwatched

    def settings(self, run: str, seed: int = 0) -> dict[str, Any]:
        """The run's changes to its preset."""
        row = RUNS[run]
        iterations = sum(self.size.iterations[row.preset][stage] for stage in row.stages)
        changes = self.size.changes.get(row.preset, {})
        return {**changes, **row.changes, "iterations": iterations, "seed": seed}

    def data(self, run: str, role: Role = "speech") -> Prepared:
        """A corpus, with the features that the run needs."""
        row, settings, folder = RUNS[run], self.settings(run), self._data_folder(role)
        needed = Features(find_preset(row.preset).changed(settings)).names.values()
        try:
            if set(needed) <= set((data := Prepared.open(folder)).features):
                return data
        except GesticulateError:  # not begun, or not finished
            folder.parent.mkdir(parents=True, exist_ok=True)
        corpus = self.corpora[role]
        gesticulate.prepare(
            corpus.folders,
            folder,
            preset=row.preset,
            set=settings,
            speakers=corpus.speakers,
            device=self.device,
            progress=self.progress,
        )
        return Prepared.open(folder)

    def model(self, run: str, seed: int = 0) -> Path:
        """The trained model's folder. A run that was interrupted goes on from its checkpoint."""
        row, settings = RUNS[run], self.settings(run, seed)
        init = row.init and self.model(row.init, seed)
        recipe = row.preset, settings, self._data_folder(row.data).name, init and init.name
        models, ending = self.folder / "models", f"-seed{seed}-{fingerprint(recipe)}"
        folder = next(models.glob(f"*{ending}"), models / f"{run}{ending}")
        if not folder.exists():
            data, began = self.data(run, row.data), time.process_time()
            models.mkdir(exist_ok=True)
            gesticulate.train(
                data.folder,
                folder,
                preset=row.preset,
                set=settings,
                init=init,
                resume=True,
                progress=lambda stage, done: self.progress(f"{stage} {run}, seed {seed}", done),
            )
            with (self.folder / "costs.tsv").open("a", encoding="utf-8") as costs:
                print(folder.name, f"{time.process_time() - began:.0f}", sep="\t", file=costs)
        return folder

    def _data_folder(self, role: Role) -> Path:
        if role not in self.corpora:
            raise GesticulateError(f"this experiment needs another corpus: give --{role}")
        corpus = self.corpora[role]
        recipe = [str(folder.resolve()) for folder in corpus.folders], corpus.speakers
        return self.folder / "data" / f"{role}-{fingerprint(recipe)}"


def fingerprint(recipe: object) -> str:
    return hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()[:8]
