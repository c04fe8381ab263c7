from pathlib import Path
from typing import Annotated

from typer import Option

from gesticulate.cli import options as shared
from gesticulate.cli.display import progress_bar
from gesticulate.files import protect_inputs


def idle(
    output: Annotated[Path, Option("--output", "-o", help="Any file that generate writes.")],
    seconds: Annotated[float, Option(metavar="N", help="How long it lasts.")] = 10,
    listening: Annotated[
        bool, Option("--listening", help="Attend to a speaker in front, and nod.")
    ] = False,
    seed: shared.Seed = 0,
    pose: Annotated[str | None, Option(metavar="sit|MOTION", help="A base pose.")] = None,
    model: shared.ModelName = None,
    avatar: shared.Avatar = None,
    animation_only: shared.AnimationOnly = False,
    fps: shared.Fps = None,
    exclude: shared.Exclude = None,
    map: shared.Map = None,
) -> None:
    """Make a clip without speech that loops."""
    from gesticulate.runtime.model import load

    protect_inputs([output], [pose])
    motion = load(model).idle(seconds, listening=listening, seed=seed, pose=pose)
    with progress_bar() as progress:
        motion.save(
            output,
            avatar=avatar,
            animation_only=animation_only,
            fps=fps,
            exclude=exclude,
            map=map,
            progress=progress,
        )
