from pathlib import Path
from typing import Annotated

from typer import Option

from gesticulate.cli.display import progress_bar
from gesticulate.cli.options import PresetName, Set, parse_settings


def train(
    data: Annotated[Path, Option(metavar="DIR", help="A folder from `data prepare`.")],
    output: Annotated[Path, Option("--output", "-o", help="The new model's folder.")],
    preset: PresetName = None,
    iterations: Annotated[int | None, Option(metavar="N", help="Training steps.")] = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="Windows in a step.")] = None,
    init: Annotated[str | None, Option(metavar="MODEL", help="Fine-tune this model.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint.")] = False,
    terms: Annotated[str, Option(metavar="TEXT", help="What the data allows.")] = "",
    set: Set = None,
) -> None:
    """Train a model."""
    from gesticulate.training import train

    with progress_bar() as progress:
        train(
            data,
            output,
            preset=preset,
            iterations=iterations,
            batch_size=batch_size,
            init=init,
            resume=resume,
            terms=terms,
            set=parse_settings(set),
            progress=progress,
        )
