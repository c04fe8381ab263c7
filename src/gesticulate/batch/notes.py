"""A director's notes on one line, as they are typed in a table or a script."""

import re
from collections.abc import Mapping
from typing import Any

from gesticulate.cues.cue import Cue
from gesticulate.cues.points import parse_looks
from gesticulate.errors import GesticulateError, unknown

NOTES = "mood", "energy", "style", "seed", "look_at", "cues"
_BETWEEN_CUES = re.compile(r"[;,|\s]+(?=[^\s;,|@=]+\s*@)")


def parse_notes(notes: Mapping[str, str]) -> dict[str, Any]:
    """From text for some of `NOTES`, the values of those `Options`."""
    values: dict[str, Any] = {}
    for name, text in notes.items():
        match name:
            case "mood" | "style":
                values[name] = text
            case "energy":
                values[name] = _number(text, name)
            case "seed":
                number = _number(text, name)
                values[name] = int(number) if number.is_integer() else number
            case "look_at":
                values[name] = parse_looks(_looks(text))
            case "cues":
                values[name] = tuple(map(Cue.parse, _BETWEEN_CUES.split(text.strip(" ;,|"))))
            case _:
                raise unknown("note", name, NOTES)
    return values


def _looks(text: str) -> list[str]:
    """Semicolons part several looks, unless they part the three numbers of one."""
    parts = [part for part in re.split(r"[;|\n]", text) if part.strip()]
    return parts if all(len(re.findall(r"[\d.]+", part)) >= 3 for part in parts) else [text]


def _number(text: str, name: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise GesticulateError(f"{name} must be a number, not {text!r}") from None
