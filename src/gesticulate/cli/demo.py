from pathlib import Path
from typing import Annotated

from typer import Option

from gesticulate.cli.display import progress_bar
from gesticulate.cli.options import Seed
from gesticulate.files import DEMO_SPEECH as SPEECH
from gesticulate.files import explained


def demo(
    output: Annotated[Path, Option("--output", "-o", help="The folder to write into.")] = Path(
        "gesticulate-demo"
    ),
    seed: Seed = 0,
) -> None:
    """Gesture to a bundled voice: a page and a video to look at."""
    from gesticulate import load

    with explained("write", output):
        output.mkdir(parents=True, exist_ok=True)
    motion = load().generate(SPEECH, seed=seed)
    for kind, name in [("Page", "demo.html"), ("Video", "demo.mp4")]:
        with progress_bar() as progress:
            motion.save(output / name, progress=progress)
        print(f"{kind}: {(output / name).absolute()}")
