from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from gesticulate.cli.display import progress_bar
from gesticulate.cli.options import PresetName, Set, Speakers, parse_settings

if TYPE_CHECKING:
    from gesticulate.corpora.prepare import Report

NAMES_SHOWN = 5

app = Typer(help="Get corpora ready for training.", rich_markup_mode=None)


@app.command()
def prepare(
    corpora: Annotated[list[Path], Argument(metavar="CORPUS...", help="Folders to read.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder to write, or to resume.")],
    preset: PresetName = None,
    set: Set = None,
    speakers: Speakers = None,
    additional: Annotated[
        bool, Option("--additional", help="Train on BEAT2's additional split too.")
    ] = False,
    device: Annotated[str, Option(metavar="NAME", help="Where encoders run: cpu or cuda.")] = "cpu",
) -> None:
    """Convert BEAT2, BEAT, ZeroEGGS, AIST++, AMASS or a plain folder to what `train` reads."""
    from gesticulate.corpora.prepare import prepare

    with progress_bar() as progress:
        report = prepare(
            corpora,
            output,
            preset=preset,
            set=parse_settings(set),
            speakers=speakers,
            additional=additional,
            device=device,
            progress=progress,
        )
    _show(report)


def _show(report: Report) -> None:
    from gesticulate.body.smplx import FPS
    from gesticulate.corpora.recording import printable

    by_reason = defaultdict(list)
    for name, reason in report.skipped:
        by_reason[reason].append(name)
    for reason, names in by_reason.items():
        more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
        print(printable(f"skipped {', '.join(names[:NAMES_SHOWN])}{more}: {reason}"))
    kinds = {(True, True): "motion and sound", (True, False): "motion", (False, True): "sound"}
    for split in ("train", "val", "test"):
        for has, kind in kinds.items():
            takes = [
                t for t in report.takes if (t.split, t.has_motion, t.has_audio) == (split, *has)
            ]
            if takes:
                count = f"{len(takes)} take{'s' * (len(takes) > 1)}"
                minutes = sum(take.frames for take in takes) / FPS / 60
                print(f"{split}: {count} of {kind}, {minutes:.1f} min")
    styles = defaultdict(list)
    for take in report.takes:
        styles[take.style].append(take.frames)
    for style in sorted(filter(None, styles)):
        hours = sum(styles[style]) / FPS / 3600
        print(printable(f"{style}: {len(styles[style])} kept, {hours:.2f} h"))
