"""How a built-in gesture is written down. `assets/gestures/README.md` explains the terms."""

import tomllib
from importlib.resources import files
from typing import Annotated, Any, Literal

from pydantic import Field

from gesticulate.cues.entry import Entry
from gesticulate.records import Settings
from gesticulate.settings import Positive, Weight

type Triple = tuple[float, float, float]


class Arm(Settings):
    """The defaults are the ready pose, from which a gesture starts and to which it returns."""

    wrist: Triple = (26, 104, 19)
    fingers: str = "forward forward down"
    palm: str = "in"
    shape: str = "relaxed"
    shrug: float = 0

    def changed(self, *changes: Arm | None) -> Arm:
        given = [arm.model_dump(exclude_unset=True) for arm in changes if arm]
        return self.model_copy(update={key: arm[key] for arm in given for key in arm})


class Key(Settings):
    """A key pose. Whatever it does not set stays as in the key before."""

    takes: Positive
    lead: Arm | None = None
    other: Arm | None = None
    both: Arm | None = None
    head: Triple | None = None
    trunk: Triple | None = None
    height: float | None = None


class Phases(Settings):
    preparation: tuple[Key, ...] = ()
    stroke: Annotated[tuple[Key, ...], Field(min_length=1)]
    hold: Weight = 0.45
    back: Annotated[Positive, Field(alias="return")] = 0.85


class Recipe(Entry, Phases):
    hand: Literal["left", "right"] = "right"
    crossed: Phases | None = None
    """For the other hand, where a mirror image would mean something else."""


def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads((files("gesticulate") / f"assets/gestures/{name}.toml").read_text("utf-8"))
