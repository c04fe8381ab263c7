"""One seed's pass through the experiments: it trains, samples and scores what they ask for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from columns import COST, JUDGES, Recordings, judges_loss, measure
from lab import Lab
from performer import Performer, Prompt

from gesticulate.evaluation.encoder import Encoder

type Row = Mapping[str, float]
type Table = Mapping[str, Row]

FEW_STEPS = 50
"""With more, one draw is all that is affordable."""


@dataclass(frozen=True, eq=False)
class Trial:
    lab: Lab
    seed: int
    encoder: Encoder
    bank: Path | None = None

    def performer(self, run: str, prompt: Prompt = "true", **changes: Any) -> Performer:
        model, data = self.lab.model(run, self.seed), self.lab.data(run)
        return Performer(model, data, changes, prompt, self.bank, self.lab.device)

    def draws(self, performer: Performer) -> range:
        """Seeds for sampling. Every row of a trial has the same, and no other trial has them."""
        count = self.lab.size.draws
        few = performer.preset.diffusion.steps <= FEW_STEPS
        return range(self.seed * count, self.seed * count + (count if few else 1))

    def held_out(self, run: str) -> Recordings:
        data = self.lab.data(run)
        if data.folder not in self._held_out:
            self._held_out[data.folder] = Recordings.of(data, "test")
        return self._held_out[data.folder]

    def score(self, run: str, prompt: Prompt = "true", **changes: Any) -> Row:
        """Each draw is scored alone, since a Fréchet distance falls with the amount of motion."""
        performer, real, rows = self.performer(run, prompt, **changes), self.held_out(run), []
        for draw in self.draws(performer):
            traces, costs = zip(*(performer.perform(t, draw) for t in real.takes), strict=True)
            row = measure(traces, real.sounds, real.traces, self.encoder)
            rows.append(row | {COST: 1000 * sum(costs) / sum(map(len, traces))})
        return mean(rows) | {JUDGES: judges_loss(performer.model)}

    @cached_property
    def _held_out(self) -> dict[Path, Recordings]:
        return {}


def mean(rows: Iterable[Row]) -> dict[str, float]:
    rows = list(rows)
    return {column: fmean(row[column] for row in rows) for column in rows[0]}


def only(columns: Iterable[str], table: Table) -> Table:
    columns = list(columns)
    return {name: {column: row[column] for column in columns} for name, row in table.items()}
