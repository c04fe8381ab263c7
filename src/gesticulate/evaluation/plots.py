"""The report's figures. Needs the `report` extra."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gesticulate.body.smplx import FPS
from gesticulate.evaluation.movement import MIN_FRAMES, wrist_speed
from gesticulate.evaluation.results import METRICS, NOT_ENOUGH, Evaluation
from gesticulate.evaluation.samples import Samples
from gesticulate.evaluation.timing import Sound
from gesticulate.evaluation.trace import Trace
from gesticulate.motion import Motion

COLUMNS, WIDTH = 3, 11
SPREAD = ("wrist_speed", "jerk", "finger_speed")
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a file's name may hold dollar signs
    "figure.constrained_layout.h_pad": 0.1,
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "savefig.dpi": 150,
}


def scores(evaluation: Evaluation) -> Figure:
    """A panel for each metric, with each set's value and interval."""
    metrics, count = evaluation.metrics, len(evaluation.sets)
    rows = math.ceil(len(metrics) / COLUMNS)
    figure = Figure((WIDTH, rows * (0.9 + 0.22 * count)), layout="constrained")
    for place, (key, metric) in enumerate(metrics.items()):
        axes = figure.add_subplot(rows, COLUMNS, place + 1, title=str(metric))
        axes.axvline(0, color="0.8", linewidth=0.8)
        for row, score in enumerate(scores.get(key) for scores in evaluation.sets.values()):
            if score and score.value is not None:
                axes.plot(score.value, row, "o", color=f"C{row}")
                if score.low is not None and score.high is not None:
                    axes.hlines(row, score.low, score.high, f"C{row}")
            elif score:
                across = axes.get_yaxis_transform()
                axes.text(0.5, row, NOT_ENOUGH, transform=across, color="0.5", va="center")
        names = [*evaluation.sets] if place % COLUMNS == 0 else [""] * count
        axes.set_yticks(range(count), names)
        axes.locator_params("x", nbins=5)
        axes.set_ylim(count - 0.5, -0.5)
    return figure


def distributions(samples: Mapping[str, Samples]) -> Figure:
    """How each frame's pace is spread, which a mean hides: holds and strokes, or even wandering."""
    figure = Figure((WIDTH, 2.8), layout="constrained")
    for place, key in enumerate(SPREAD, 1):
        axes = figure.add_subplot(1, len(SPREAD), place, xlabel=str(METRICS[key]))
        for index, (name, own) in enumerate(samples.items()):
            if series := own.series.get(key):
                shares = np.linspace(0, 99, 199)
                levels = np.percentile(np.concat([each.values for each in series]), shares)
                axes.plot(levels, shares, color=f"C{index}", label=name)
    figure.axes[0].set_ylabel("Frames below (%)")
    _legend(figure.axes[0])
    return figure


def timeline(motions: Mapping[str, Motion]) -> Figure:
    """Each clip's wrist speed, over the level of its sound."""
    figure = Figure((WIDTH, 0.6 + 1.1 * len(motions)), layout="constrained")
    panels = figure.subplots(len(motions), sharex=True, sharey=True, squeeze=False)[:, 0]
    for index, (axes, (name, motion)) in enumerate(zip(panels, motions.items(), strict=True)):
        if motion.audio:
            level = Sound.of(motion.audio, len(motion)).level
            time, height = np.arange(len(level)) / FPS, level / (level.max() or 1)
            axes.fill_between(time, height, color="0.88", transform=axes.get_xaxis_transform())
        if len(motion) >= MIN_FRAMES:
            axes.plot(np.arange(len(motion)) / FPS, wrist_speed(Trace(motion)), color=f"C{index}")
        axes.set_title(name, loc="left")
        axes.margins(x=0)
    panels[0].set_ylim(bottom=0)
    panels[-1].set_xlabel("Seconds")
    figure.supylabel(str(METRICS["wrist_speed"]), size=9)
    return figure


def _legend(axes: Axes) -> None:
    """Labels are passed, since matplotlib would hide one that starts with an underscore."""
    if axes.lines:
        axes.legend(axes.lines, [str(line.get_label()) for line in axes.lines], frameon=False)
