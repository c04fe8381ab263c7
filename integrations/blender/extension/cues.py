"""Timeline markers as cues."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from .errors import Problem

_OPTION = re.compile(r"[\s,;]+(\w+)\s*=\s*")


class Cue(NamedTuple):
    name: str
    at: float
    options: dict[str, str | float]

    def __str__(self) -> str:
        options = "".join(f" {key}={value}" for key, value in self.options.items())
        return f"{self.name}@{self.at}{options}"


def cues_among(markers: Iterable[tuple[float, str]], gestures: Collection[str]) -> list[Cue]:
    """Those markers, such as "Thumbs up hand=left", that name a gesture. Others are the user's."""
    cues = []
    for at, text in sorted(markers):
        title, *pairs = _OPTION.split(text.strip().lower())
        if (name := re.sub(r"[ -]+", "_", title)) in gestures:
            try:
                options = dict(map(_option, pairs[::2], pairs[1::2]))
            except ValueError:
                raise Problem(
                    f'The marker "{text}" may add only hand=left, hand=right and strength=0 to 1'
                ) from None
            cues.append(Cue(name, at, options))
    return cues


def _option(key: str, value: str) -> tuple[str, str | float]:
    if key == "hand" and value in ("left", "right"):
        return key, value
    if key == "strength" and 0 <= (strength := float(value.replace(",", "."))) <= 1:
        return key, strength
    raise ValueError(key)
