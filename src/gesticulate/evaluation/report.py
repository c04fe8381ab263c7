"""A folder with a page of scores, plots and side-by-side video. Needs the `report` extra."""

from collections.abc import Iterable, Mapping
from html import escape
from importlib.resources import files
from itertools import islice
from pathlib import Path
from string import Template

from matplotlib import rc_context

from gesticulate.body.smplx import FPS
from gesticulate.evaluation import plots
from gesticulate.evaluation.clips import LazyClip
from gesticulate.evaluation.pairing import pair
from gesticulate.evaluation.results import Evaluation
from gesticulate.evaluation.samples import Samples
from gesticulate.evaluation.video import MAX_MOTIONS, side_by_side
from gesticulate.files import whole
from gesticulate.motion import Motion
from gesticulate.progress import Progress

SECONDS = 15
"""Of the video and the timeline."""


def write_report(
    folder: Path,
    evaluation: Evaluation,
    clips: Mapping[str, list[LazyClip]],
    samples: Mapping[str, Samples],
    progress: Progress,
) -> None:
    motions = {label: _start(clip) for label, clip in _shown(clips).items()}
    with whole(folder) as draft, rc_context(plots.STYLE):
        draft.mkdir()
        (draft / "index.html").write_text(_page(evaluation), "utf-8")
        (draft / "scores.json").write_text(evaluation.json() + "\n", "utf-8")
        plots.scores(evaluation).savefig(draft / "scores.png")
        plots.distributions(samples).savefig(draft / "distributions.png")
        plots.timeline(motions).savefig(draft / "timeline.png")
        side_by_side(motions, draft / "side-by-side.mp4", progress=progress)


def _shown(clips: Mapping[str, list[LazyClip]]) -> dict[str, LazyClip]:
    """By label, the first clip of the first set, and of each other set the one most like it."""
    first = next(iter(clips.values()))[0].name
    shown = {}
    for name, own in islice(clips.items(), MAX_MOTIONS):
        alike = (c for c in own if 0 in pair([c.name], [first]) + pair([first], [c.name]))
        clip = next(alike, own[0])
        shown[name if len(own) == 1 else f"{name}: {clip.name}"] = clip
    return shown


def _start(clip: LazyClip) -> Motion:
    motion, frames = clip.read(), SECONDS * FPS
    return Motion(motion.poses[:frames], motion.trans[:frames], clip.audio and clip.audio())


def _page(evaluation: Evaluation) -> str:
    def tags(tag: str, texts: Iterable[str]) -> str:
        return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

    head, *rows = evaluation.rows()
    template = (files("gesticulate") / "assets" / "report.html").read_text("utf-8")
    return Template(template).substitute(
        warnings=tags("li", evaluation.warnings),
        head=tags("th", head),
        rows="\n".join(f"<tr>{tags('th', row[:1])}{tags('td', row[1:])}</tr>" for row in rows),
        notes=tags("li", evaluation.notes()),
    )
