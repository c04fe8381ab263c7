"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from gesticulate.errors import GesticulateError

Avatar = Annotated[
    Path | None, Option(metavar="FILE", help="Put it on this GLB, glTF, VRM, FBX or BVH character.")
]
AnimationOnly = Annotated[bool, Option("--animation-only", help="Leave the meshes out.")]
CloseUp = Annotated[bool, Option("--close-up", help="In a video or a page, frame the face.")]
Fps = Annotated[float | None, Option(metavar="N", help="Frames a second to write, if not 30.")]
Exclude = Annotated[
    list[str] | None,
    Option(
        metavar="PARTS", help="Write no tracks for: face, lips, eyes, head, arms, legs and more."
    ),
]
Map = Annotated[
    Path | None, Option(metavar="FILE", help="JSON that names the character's joints or morphs.")
]
ModelName = Annotated[
    str | None, Option(metavar="NAME|DIR|HUB_ID", help="A model, if not the shipped.")
]
OwnBank = Annotated[Path | None, Option(metavar="DIR", help="Your own gestures, or SeG's.")]
CueFile = Annotated[Path | None, Option(metavar="FILE", help="Cues, one a line.")]
Speakers = Annotated[
    list[str] | None, Option(metavar="LIST", help="Only these of BEAT's, as in 2,wayne.")
]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same motion.")]
PresetName = Annotated[
    str | None,
    Option(metavar="NAME", help="compact (the default), dance, didiffges, signature, and more."),
]
Set = Annotated[
    list[str] | None,
    Option(metavar="KEY=VALUE", help="Change a setting; repeatable."),
]


def parse_settings(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise GesticulateError(f"--set takes KEY=VALUE, not {assignment!r}")
        settings[key.strip()] = value.strip()
    return settings
