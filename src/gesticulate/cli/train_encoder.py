from pathlib import Path
from typing import Annotated

from typer import Option

from gesticulate.cli.display import progress_bar


def train_encoder(
    data: Annotated[Path, Option(metavar="DIR", help="A folder from `data prepare`.")],
    output: Annotated[Path, Option("--output", "-o", help="The new encoder's folder.")],
    iterations: Annotated[int | None, Option(metavar="N", help="Training steps.")] = None,
) -> None:
    """Train an encoder for the FGD of `evaluate`."""
    from gesticulate.training.fgd_encoder import train_encoder

    with progress_bar() as progress:
        train_encoder(data, output, iterations=iterations, progress=progress)
