"""A scene's script: who stands where, and who says what. docs/directing.md has the format."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path, PureWindowsPath
from typing import Any

from gesticulate.audio.source import Audio
from gesticulate.batch.notes import parse_notes
from gesticulate.errors import GesticulateError, unknown
from gesticulate.files import check_readable, read_text

MOST_CHARACTERS, LONGEST_PAUSE = 12, 60
GAP = 0.4
"""Seconds between turns, unless a pause is written."""
NEAREST, FURTHEST = 0.5, 100
"""Metres between two characters, and from the origin."""
_SETTINGS = "avatar", "at", "facing", "pose", "style", "mood", "energy"


@dataclass(frozen=True)
class Character:
    name: str
    row: int
    avatar: Path | None = None
    place: tuple[float, float] | None = None
    """X and Z."""
    facing: float | None = None
    """Radians from +Z towards +X."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of `Options.parse`."""

    @property
    def stand(self) -> tuple[float, float, float]:
        """X, Z and facing, once the whole script has been read."""
        x, z = self.place or (0, 0)
        return x, z, self.facing or 0


@dataclass(frozen=True)
class Turn:
    speaker: str
    row: int
    audio: Audio
    notes: Mapping[str, Any]
    to: str | None = None
    pause: float = GAP
    """Seconds of silence after it."""


@dataclass(frozen=True)
class Script:
    path: Path
    cast: dict[str, Character]
    """By name, in the order written."""
    turns: list[Turn]

    def fault(self, row: int, problem: object) -> GesticulateError:
        return GesticulateError(f"{self.path}, line {row}: {problem}")

    def named(self, name: str) -> str:
        """A character's name as it was declared."""
        for known in self.cast:
            if known.casefold() == name.strip().casefold():
                return known
        raise unknown("character", name.strip(), self.cast)


def read_script(path: Path) -> Script:
    """Files are found from the script's folder."""
    script = Script(path, {}, [])
    rows = [re.sub(r"(^|\s)#.*", "", row).strip() for row in read_text(path).splitlines()]
    is_character = re.compile(r"character\s", re.IGNORECASE).match
    for number, row in sorted(enumerate(rows, start=1), key=lambda r: not is_character(r[1])):
        try:
            if is_character(row):
                _add_character(script, row.split(maxsplit=1)[1], number)
            elif pause := re.fullmatch(r"pause\s*:?\s*([\d.,]+)\s*s?", row, re.IGNORECASE):
                _add_pause(script, pause[1])
            elif row:
                _add_turn(script, row, number)
        except GesticulateError as error:
            raise script.fault(number, error) from error
    if not script.turns:
        raise GesticulateError(f"{path} has no lines, such as Ann: hello.wav")
    _place(script)
    return script


def _add_character(script: Script, text: str, row: int) -> None:
    name, settings = _head_and_settings(text)
    if not re.fullmatch(r"\w[\w .'-]{0,59}", name := name.removesuffix(":").strip()):
        raise GesticulateError(f"a character needs a short name of letters, not {name!r}")
    if name.casefold() in map(str.casefold, script.cast):
        raise GesticulateError(f"there are two characters called {name}")
    if len(script.cast) == MOST_CHARACTERS:
        raise GesticulateError(f"a scene has at most {MOST_CHARACTERS} characters")
    for key in settings.keys() - _SETTINGS:
        raise unknown("setting of a character", key, _SETTINGS)
    avatar, place, facing, pose = (settings.pop(key, None) for key in _SETTINGS[:4])
    options = parse_notes(settings)
    if pose:
        options["pose"] = pose if pose.lower() == "sit" else _file(script, pose)
    x_and_z = _numbers(place, 2, "at=X,Z in metres", FURTHEST) if place else None
    script.cast[name] = Character(
        name,
        row,
        _file(script, avatar) if avatar else None,
        (x_and_z[0], x_and_z[1]) if x_and_z else None,
        math.radians(_numbers(facing, 1, "facing=DEGREES", 360)[0]) if facing else None,
        options,
    )


def _add_turn(script: Script, text: str, row: int) -> None:
    speaker, colon, rest = text.partition(":")
    if not colon:
        raise GesticulateError("write character NAME, NAME: RECORDING, or pause SECONDS")
    speaker, cues = script.named(speaker), re.findall(r"\[([^][]*@[^][]*)\]", rest)
    for cue in cues:
        rest = rest.replace(f"[{cue}]", " ")
    recording, settings = _head_and_settings(rest)
    to = script.named(settings.pop("to")) if "to" in settings else None
    if to == speaker:
        raise GesticulateError(f"{speaker} cannot speak to {speaker}")
    notes = parse_notes(settings | ({"cues": "; ".join(cues)} if cues else {}))
    script.turns.append(Turn(speaker, row, Audio.open(_file(script, recording)), notes, to))


def _add_pause(script: Script, text: str) -> None:
    if not script.turns:
        raise GesticulateError("a pause must follow a line")
    (seconds,) = _numbers(text.replace(",", "."), 1, "a pause in seconds", LONGEST_PAUSE)
    script.turns[-1] = replace(script.turns[-1], pause=seconds)


def _place(script: Script) -> None:
    """Those with no place stand on an arc. Unless told otherwise, each faces the middle of the
    others, opened towards a viewer at +Z as actors are."""
    count, places = len(script.cast), {}
    radius, step = max(0.75, 0.3 * count), math.pi / max(count - 1, 1)
    for index, (name, each) in enumerate(script.cast.items()):
        on_arc = -radius * math.cos(index * step), -radius * math.sin(index * step)
        places[name] = each.place or (on_arc if count > 1 else (0.0, 0.0))
    for first, second in combinations(places, 2):
        if math.dist(places[first], places[second]) < NEAREST:
            raise script.fault(script.cast[second].row, f"{second} is too close to {first}")
    for name, (x, z) in places.items():
        others = [place for other, place in places.items() if other != name] or [(x, z + 1)]
        way = sum(complex(b - z, a - x) for a, b in others)
        way = way / (abs(way) or 1) + 0.8
        each = script.cast[name]
        facing = math.atan2(way.imag, way.real) if each.facing is None else each.facing
        script.cast[name] = replace(each, place=(x, z), facing=facing)


def _head_and_settings(text: str) -> tuple[str, dict[str, str]]:
    """From `head key=value key=value`, in which any part may have spaces or quotes."""
    head, *pairs = (part.strip().strip("\"“”'") for part in re.split(r"\s(\w+)\s*=", f" {text}"))
    return head, dict(zip(map(str.lower, pairs[::2]), pairs[1::2], strict=True))


def _numbers(text: str, count: int, form: str, limit: float) -> list[float]:
    with suppress(ValueError):
        numbers = [float(part) for part in re.split(r"[\s,;]+", text.strip(" ()°"))]
        if len(numbers) == count and all(abs(number) <= limit for number in numbers):
            return numbers
    raise GesticulateError(f"write {form}, up to {limit:g}, not {text!r}")


def _file(script: Script, name: str) -> Path:
    check_readable(path := script.path.parent / PureWindowsPath(name).as_posix())
    return path
