from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gesticulate.cli.display import progress_bar
from gesticulate.cli.options import Set, parse_settings


def personalize(
    folder: Annotated[
        Path, Argument(metavar="FOLDER", help="Takes: each a motion file and audio of its name.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The new model's folder.")],
    init: Annotated[
        str | None, Option(metavar="MODEL", help="Start from this, not the shipped model.")
    ] = None,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Make the weights from FOLDER alone.")
    ] = False,
    iterations: Annotated[int | None, Option(metavar="N", help="Training steps.")] = None,
    terms: Annotated[str, Option(metavar="TEXT", help="What your takes allow.")] = "",
    resume: Annotated[
        bool, Option("--resume/--restart", help="Go on from an interrupted run, or discard it.")
    ] = True,
    set: Set = None,
) -> None:
    """Make a model that moves as you do, from a minute of your motion and voice."""
    from gesticulate.corpora.recording import printable
    from gesticulate.training.personal import personalize
    from gesticulate.training.personal.report import VIDEO

    with progress_bar() as progress:
        report = personalize(
            folder,
            output,
            init=init,
            from_scratch=from_scratch,
            iterations=iterations,
            terms=terms,
            resume=resume,
            set=parse_settings(set),
            progress=progress,
        )
    for line in [*str(report).splitlines(), f"See it in {output / VIDEO}"]:
        print(printable(line))
