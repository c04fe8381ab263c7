"""Tags in text, such as `[wave]` and `[wave hand=left]`, as cues."""

import logging
import re
from collections.abc import Iterable
from dataclasses import fields
from difflib import get_close_matches
from typing import Any, Self

from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue
from gesticulate.errors import GesticulateError, unknown
from gesticulate.words import Tag

_FIRST_OPTION = re.compile(r"[\s,;:]+(?=\w+\s*=)")
_log = logging.getLogger(__name__)


class GestureName(str):
    """A gesture's name, which carries its tag's options as keywords of `Cue`."""

    options: dict[str, Any]

    def __new__(cls, name: str, options: dict[str, Any] | None = None) -> Self:
        self = super().__new__(cls, name)
        self.options = options or {}
        return self

    @classmethod
    def parse(cls, tag: str) -> Self:
        """From the text between a tag's brackets."""
        name, options = split_options(tag)
        cue = Cue.parse(f"{name}@0 {options}")
        given = {field.name: getattr(cue, field.name) for field in fields(cue) if field.kw_only}
        return cls(cue.name, {key: value for key, value in given.items() if value is not None})


def split_options(tag: str) -> tuple[str, str]:
    """Split "thumbs up hand=left" into "thumbs up" and "hand=left"."""
    name, *options = _FIRST_OPTION.split(tag, maxsplit=1)
    return name, "".join(options)


def is_gesture(tag: str, bank: Bank) -> bool:
    """Whether a tag names a gesture. If it nearly does, a warning names it."""
    name, options = split_options(tag)
    if name in bank:
        return True
    names = [entry.name for entry in bank.entries]
    if (near := get_close_matches(name.lower(), names, n=1, cutoff=0.66)) or options:
        _log.warning("[%s] is no gesture%s", tag, f"; did you mean [{near[0]}]?" if near else "")
    return False


def tags_to_cues(tags: Iterable[Tag], bank: Bank) -> list[Cue]:
    """The cues that a transcript asks for. An unknown tag is an error only in plain text."""
    cues = []
    for tag in tags:
        try:
            if tag.typed and (name := split_options(tag.name)[0]) not in bank:
                raise unknown("gesture", name, (entry.name for entry in bank.entries))
            if is_gesture(tag.name, bank):
                gesture = GestureName.parse(tag.name)
                cues.append(Cue(gesture, max(tag.at, 0), **gesture.options))
        except GesticulateError as error:
            raise GesticulateError(f"the transcript's tag [{tag.name}]: {error}") from error
    return cues
