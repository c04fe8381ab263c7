from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gesticulate.cli import options as shared
from gesticulate.cli.display import progress_bar


def scene(
    script: Annotated[Path, Argument(metavar="SCRIPT", help="Characters, places and lines.")],
    output: Annotated[
        Path, Option("--output", "-o", help="A .glb, .html or .mp4 file, or a new folder.")
    ],
    format: Annotated[
        str | None, Option(metavar="SUFFIX", help="Write this kind of file for each character.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Another seed, another take.")] = None,
    model: shared.ModelName = None,
) -> None:
    """Act a scene in which several characters take turns."""
    from gesticulate.scene.run import make_scene

    with progress_bar() as progress:
        make_scene(script, output, format=format, seed=seed, model=model, progress=progress)
