from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from gesticulate.cli.display import complain, progress_bar
from gesticulate.cli.options import CueFile, ModelName, OwnBank, Seed, Set, Speakers, parse_settings


class Command(TyperCommand):
    """Gives `--real a b` both paths, as a shell's `takes/*.npz` needs; click would give it one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled: list[str] = []
        option = None
        for arg in args:
            if arg.startswith("-"):
                option = arg if arg in ("--audio", "--real", "--train", "--base") else None
            elif option and spelled[-1] != option:
                spelled.append(option)
            spelled.append(arg)
        return super().parse_args(ctx, spelled)


def _paths(help: str) -> Any:
    return Option(metavar="PATH...", help=help)


def evaluate(
    motion: Annotated[
        list[Path] | None,
        Argument(metavar="MOTION...", help="Each folder is a column; files together are one."),
    ] = None,
    audio: Annotated[list[Path] | None, _paths("Sound, paired with motion by name.")] = None,
    real: Annotated[list[Path] | None, _paths("Real motion, for FGD; a folder a speaker.")] = None,
    train: Annotated[list[Path] | None, _paths("The training data, to detect replay.")] = None,
    base: Annotated[list[Path] | None, _paths("The motion without its cues, for MPJPE.")] = None,
    cue: Annotated[
        list[str] | None, Option(metavar="NAME@SECONDS", help="A cued gesture; repeatable.")
    ] = None,
    cues: CueFile = None,
    bank: OwnBank = None,
    each: Annotated[bool, Option("--each", help="Give each clip a column.")] = False,
    encoder: Annotated[
        Path | None, Option(metavar="PATH", help="For FGD: from `train-encoder`, or BEAT2's.")
    ] = None,
    model: ModelName = None,
    data: Annotated[
        Path | None, Option(metavar="DIR", help="Score the model on this corpus's test split.")
    ] = None,
    speakers: Speakers = None,
    seed: Seed = 0,
    device: Annotated[str, Option(metavar="NAME", help="Where the model runs.")] = "cpu",
    set: Set = None,
    save: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the model's motion, for BEAT2's tools.")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="DIR", help="Write a page with plots and video.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON in place of the table.")] = False,
) -> None:
    """Score motion, or a model on a corpus."""
    from gesticulate.cues.cue import read_cues
    from gesticulate.evaluation.run import evaluate

    with progress_bar() as progress:
        evaluation = evaluate(
            motion or (),
            audio=audio or (),
            real=real or (),
            train=train or (),
            base=base or (),
            cues=[*(read_cues(cues) if cues else ()), *(cue or ())],
            bank=bank,
            each=each,
            encoder=encoder,
            model=model,
            data=data,
            speakers=speakers,
            seed=seed,
            device=device,
            set=parse_settings(set),
            save=save,
            report=report,
            progress=progress,
        )
    print(evaluation.json() if json else evaluation.table(), flush=True)
    for warning in evaluation.warnings:
        complain(warning, "warning")
