"""A gesture asked for at a time, and lists of them as text."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from gesticulate.cues.entry import gesture_name
from gesticulate.cues.joints import SIDES, part_names
from gesticulate.cues.points import Point, parse_point, write_point
from gesticulate.errors import GesticulateError, unknown
from gesticulate.files import PathLike, check_writable, read_text, whole

_OPTIONS = ("hand", "strength", "ramp", "joints", "hold", "target")
LONGEST_HOLD = 600
_HEADING = "# NAME@SECONDS, and then any of: hand= strength= ramp= joints= hold= target="


@dataclass(frozen=True)
class Cue:
    """Make the gesture `name` so that its stroke, or else its middle, comes `at` seconds in."""

    name: str
    at: float
    _: KW_ONLY
    hand: str | None = None
    """Either "left" or "right", in place of the hand that leads in the clip."""
    strength: float | None = None
    """From 0, the speaker's own motion, to 1, the clip's."""
    ramp: float | None = None
    """Frames, at 30 a second, over which it fades in, and out."""
    joints: str | Sequence[str] | None = None
    """Joints or parts, such as "right_arm", in place of the gesture's active joints."""
    hold: float | None = None
    """Seconds for which the stroke's pose is kept."""
    target: Point | None = None
    """A point, in metres, at which the leading arm and forefinger aim."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", gesture_name(self.name))
        if self.joints is not None:
            object.__setattr__(self, "joints", part_names(self.joints))
        if self.target is not None:
            object.__setattr__(self, "target", parse_point(self.target))
        if self.hold is not None and not _within(self.hold, 0, LONGEST_HOLD):
            raise GesticulateError(
                f"a cue's hold is 0 to {LONGEST_HOLD} seconds, not {self.hold!r}"
            )
        if not _within(self.at, 0, math.inf):
            raise GesticulateError(f"a cue's time must be 0 seconds or more, not {self.at!r}")
        if self.hand not in (None, *SIDES):
            raise GesticulateError(f"a cue's hand is left or right, not {self.hand!r}")
        if self.strength is not None and not _within(self.strength, 0, 1):
            raise GesticulateError(f"a cue's strength must be from 0 to 1, not {self.strength!r}")
        if self.ramp is not None and not _within(self.ramp, 1, math.inf):
            raise GesticulateError(f"a cue's ramp must be 1 frame or more, not {self.ramp!r}")

    @staticmethod
    def parse(text: str) -> Cue:
        """Read text such as `wave@3.2`, or `wave@3.2 hand=left strength=0.8`."""
        name, _, rest = text.lower().partition("@")
        time, *pairs = re.split(r"[\s,;]+(\w+)\s*=", rest)
        if not name.strip() or not time.strip():
            raise GesticulateError(f"write a cue as NAME@SECONDS, like wave@3.2, not {text!r}")
        options: dict[str, Any] = {}
        for key, value in zip(pairs[::2], pairs[1::2], strict=True):
            if key not in _OPTIONS:
                raise unknown("option of a cue", key, _OPTIONS)
            options[key] = (
                _number(value, key) if key in ("strength", "ramp", "hold") else value.strip()
            )
        return Cue(name, _number(time.strip().removesuffix("s"), "time"), **options)

    def __str__(self) -> str:
        """The cue as text that `parse` reads back."""
        given = {key: getattr(self, key) for key in _OPTIONS}
        given["joints"] = self.joints and ",".join(self.joints)
        given["target"] = self.target and write_point(self.target)
        options = (f" {key}={value}" for key, value in given.items() if value is not None)
        # Every digit is kept, so that saved cues give the same motion again.
        return f"{self.name}@{float(self.at)!r}".removesuffix(".0") + "".join(options)


def check_within(cues: Iterable[Cue], seconds: float) -> None:
    """Refuse a cue that is past the end of so long a recording."""
    for cue in cues:
        if cue.at > seconds:
            raise GesticulateError(
                f"{cue.name}@{cue.at:g} is past the end: the speech lasts {seconds:.2f} s"
            )


def read_cues(path: PathLike) -> list[Cue]:
    """Read a text file with a cue on each line, as for `Cue.parse`. `#` starts a comment."""
    path, cues = Path(path), []
    text = read_text(path)
    if "\0" in text:
        raise GesticulateError(f"{path} is not UTF-8 text")
    for number, line in enumerate(text.splitlines(), start=1):
        if written := line.partition("#")[0].strip():
            try:
                cues.append(Cue.parse(written))
            except GesticulateError as error:
                raise GesticulateError(f"{path}, line {number}: {error}") from error
    return cues


def write_cues(path: PathLike, cues: Iterable[Cue]) -> None:
    """Write what `read_cues` reads. Comments that the file already has keep their places."""
    check_writable(path := Path(path))
    old = read_text(path, "surrogateescape") if path.exists() else _HEADING
    waiting, lines = list(cues), []
    for line in old.splitlines():
        written, mark, comment = line.partition("#")
        if successor := _successor(written, waiting):
            waiting.remove(successor)
            lines.append(f"{successor}  #{comment}" if mark else str(successor))
        elif mark or not written.strip():
            lines.append(mark + comment)
    with whole(path) as draft:
        draft.write_text("\n".join([*lines, *map(str, waiting), ""]), "utf-8", "surrogateescape")


def _successor(written: str, cues: Sequence[Cue]) -> Cue | None:
    """Of `cues`, the nearest in time to a written one of the same name."""
    try:
        old = Cue.parse(written.strip())
    except GesticulateError:
        return None
    namesakes = [cue for cue in cues if cue.name == old.name]
    return min(namesakes, key=lambda cue: abs(cue.at - old.at), default=None)


def _within(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high


def _number(text: str, meaning: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise GesticulateError(
            f"a cue's {meaning} must be a number, not {text.strip()!r}"
        ) from None
