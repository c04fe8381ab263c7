"""What `evaluate` returns, and its forms as text."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import NamedTuple

FORMAT = 1
"""The version of the JSON layout."""
NOT_ENOUGH = "not enough data"
CROSS_IDENTITY = "fgd_to_"
"""The prefix of the key for the FGD to one real set, whose name follows."""


class Metric(NamedTuple):
    label: str
    unit: str = ""
    decimals: int = 2

    def __str__(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


METRICS = {
    "fgd": Metric("FGD"),
    "kinematic_distance": Metric("Kinematic distance"),
    "beat_consistency": Metric("Beat consistency", decimals=3),
    "beat_consistency_shifted": Metric("Beat consistency, audio shifted", decimals=3),
    "beat_gain": Metric("Beat consistency, own less shifted", decimals=3),
    "sync": Metric("Sync"),
    "diversity": Metric("Diversity", "m", 1),
    "jerk": Metric("Jerk", "m/s^3", 1),
    "acceleration": Metric("Acceleration", "m/s^2"),
    "wrist_speed": Metric("Wrist speed", "m/s"),
    "finger_speed": Metric("Finger speed", "deg/s", 1),
    "foot_sliding": Metric("Foot sliding", "cm/s"),
    "drift": Metric("Drift", "cm", 1),
    "training_distance": Metric("Distance to training data", "cm", 1),
    "mpjpe": Metric("MPJPE to base", "cm", 1),
    "mpjpe_active_to_source": Metric("MPJPE, active joints to source", "cm", 1),
    "mpjpe_active_to_base": Metric("MPJPE, active joints to base", "cm", 1),
    "mpjpe_other_to_source": Metric("MPJPE, other joints to source", "cm", 1),
    "mpjpe_other_to_base": Metric("MPJPE, other joints to base", "cm", 1),
}


@dataclass(frozen=True)
class Score:
    value: float | None
    """None if there was not enough data; `note` then says what is needed."""
    low: float | None
    high: float | None
    """The 95% interval. None if there was too little to resample."""
    clips: int
    """How many clips had enough data for it."""
    note: str | None = None

    @staticmethod
    def lacking(reason: str) -> Score:
        return Score(None, None, None, 0, f"{NOT_ENOUGH}: {reason}")

    def text(self, decimals: int = 2) -> str:
        if self.value is None:
            return NOT_ENOUGH
        if self.low is None:
            return f"{self.value:z.{decimals}f}"
        return f"{self.value:z.{decimals}f} [{self.low:z.{decimals}f}, {self.high:z.{decimals}f}]"


@dataclass(frozen=True)
class Scores(Mapping[str, Score]):
    """The scores of one set of clips, by the metric's key."""

    clips: int
    seconds: float
    metrics: dict[str, Score]

    def __getitem__(self, metric: str) -> Score:
        return self.metrics[metric]

    def __iter__(self) -> Iterator[str]:
        return iter(self.metrics)

    def __len__(self) -> int:
        return len(self.metrics)


@dataclass(frozen=True)
class Evaluation:
    """`evaluation["ours"]["jerk"]` is a `Score`."""

    sets: dict[str, Scores]
    encoder: str | None
    """The name of FGD's encoder, if there is an FGD."""
    warnings: list[str]

    def __getitem__(self, name: str) -> Scores:
        return self.sets[name]

    def __str__(self) -> str:
        return "\n".join([self.table(), *(f"warning: {line}" for line in self.warnings)])

    @property
    def metrics(self) -> dict[str, Metric]:
        """The metrics that any set has, in the table's order. Each FGD names its encoder."""
        found = dict.fromkeys(key for scores in self.sets.values() for key in scores)
        fgd = METRICS["fgd"]._replace(unit=f"encoder {self.encoder}")
        crossed = {
            key: fgd._replace(label=f"FGD to {key.removeprefix(CROSS_IDENTITY)}")
            for key in sorted(found.keys() - METRICS.keys())
        }
        known = {"fgd": fgd} | crossed | {k: v for k, v in METRICS.items() if k != "fgd"}
        return {key: metric for key, metric in known.items() if key in found}

    def rows(self) -> list[list[str]]:
        """The table's cells, with its head first: a column for each set."""
        sets = self.sets.values()
        rows = [
            ["", *self.sets],
            ["Clips, seconds", *(f"{s.clips}, {s.seconds:.1f}" for s in sets)],
        ]
        for key, metric in self.metrics.items():
            cells = (scores[key].text(metric.decimals) if key in scores else "" for scores in sets)
            rows.append([str(metric), *cells])
        return rows

    def notes(self) -> list[str]:
        """The table's footnotes: what the brackets mean, and where data was short."""
        notes: dict[tuple[str, str], list[str]] = {}
        for name, scores in self.sets.items():
            for key in filter(scores.__contains__, self.metrics):
                score = scores[key]
                if score.note or score.clips < scores.clips:
                    note = score.note or f"from {score.clips} of its {scores.clips} clips"
                    notes.setdefault((name, note), []).append(key)
        general = ["Brackets hold 95% bootstrap intervals, where there is enough to resample."]
        if self.encoder:
            general.append("FGD compares only under one encoder. Published figures use BEAT2's.")
        return general + [f"{name}: {', '.join(k)}: {note}." for (name, note), k in notes.items()]

    def table(self) -> str:
        rows = self.rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("   ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows)
        return "\n".join([*lines, "", *self.notes()])

    def markdown(self) -> str:
        """The table alone, without its notes."""
        head, *rows = ([cell.replace("|", r"\|") for cell in row] for row in self.rows())
        return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])

    def json(self) -> str:
        metrics = self.metrics
        sets = {
            name: {
                "clips": scores.clips,
                "seconds": scores.seconds,
                "metrics": {key: asdict(scores[key]) for key in metrics if key in scores},
            }
            for name, scores in self.sets.items()
        }
        head = {"format": FORMAT, "encoder": self.encoder, "warnings": self.warnings}
        return json.dumps(head | {"sets": sets}, indent=2)
