import json
import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from gesticulate.cli.options import Map, OwnBank

app = Typer(help="List, add and preview gestures.", rich_markup_mode=None)


@app.command("list")
def list_(
    bank: OwnBank = None,
    as_json: Annotated[
        bool, Option("--json", help="With descriptions and examples, as for an LLM's tool.")
    ] = False,
) -> None:
    """Print the gestures that a cue can name."""
    from gesticulate.cues.gestures import list_gestures

    entries = list_gestures(bank=bank)
    if as_json:
        print(json.dumps([entry.model_dump() for entry in entries], indent=2))
        return
    width = max(len(entry.name) for entry in entries)
    for entry in entries:
        text = "".join(c if c.isprintable() else " " for c in entry.meaning or entry.description)
        print(f"{entry.name:{width}}  {textwrap.shorten(text, 100, placeholder='...')}".rstrip())


@app.command()
def add(
    clip: Annotated[Path, Argument(metavar="CLIP", help="Any motion that convert reads.")],
    name: Annotated[str, Option("--name", metavar="NAME", help="What cues will call it.")],
    bank: Annotated[Path, Option(metavar="DIR", help="The bank's folder; made if need be.")],
    start: Annotated[float, Option(metavar="SECONDS", help="Leave out what comes before.")] = 0,
    end: Annotated[float | None, Option(metavar="SECONDS", help="Leave out what follows.")] = None,
    stroke: Annotated[
        float | None,
        Option(metavar="SECONDS", help="The moment of CLIP to land on the word; else the middle."),
    ] = None,
    joints: Annotated[
        list[str] | None,
        Option(
            metavar="PARTS", help="The mask, such as right_arm,trunk; else found from the clip."
        ),
    ] = None,
    strength: Annotated[
        float | None, Option(metavar="0..1", help="In place of the model's.")
    ] = None,
    description: Annotated[str, Option(metavar="TEXT", help="What it looks like.")] = "",
    meaning: Annotated[str, Option(metavar="TEXT", help="When a speaker makes it.")] = "",
    example: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="A sentence, with the gesture's *word* marked; repeatable."),
    ] = None,
    map: Map = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace one of that name.")] = False,
) -> None:
    """Add a motion to a bank of your own."""
    from gesticulate.cues.gestures import add_gesture

    active = add_gesture(
        clip,
        name=name,
        bank=bank,
        start=start,
        end=end,
        stroke=stroke,
        joints=joints or None,
        strength=strength,
        description=description,
        meaning=meaning,
        example=example or (),
        map=map,
        overwrite=overwrite,
    )
    _print_active(active)


@app.command()
def preview(
    name: Annotated[str, Argument(metavar="NAME")],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="A .png of stills with the active joints marked, or a motion file such as "
            ".mp4 or .html, in which they alone move.",
        ),
    ],
    bank: OwnBank = None,
    hand: Annotated[str | None, Option(metavar="SIDE", help="left or right.")] = None,
) -> None:
    """Show a gesture's clip and its active joints."""
    from gesticulate.cues.gestures import preview_gesture

    _print_active(preview_gesture(name, output, bank=bank, hand=hand))


def _print_active(parts: tuple[str, ...]) -> None:
    print("Active joints:", ", ".join(parts))
