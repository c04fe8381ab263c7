"""What was said, and when."""

import re
from typing import NamedTuple

SECONDS_A_LETTER = 0.08
"""The usual pace of speech."""


class Word(NamedTuple):
    text: str
    start: float
    """In seconds from the start of the audio."""
    end: float

    @property
    def plain(self) -> str:
        """The text without case or punctuation."""
        return re.sub(r"[^\w']", "", self.text.casefold().replace("\u2019", "'")).strip("'")

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


class Tag(NamedTuple):
    """Text in square brackets, which may call for a gesture."""

    name: str
    """All that is between the brackets, as in "wave" or "wave hand=left"."""
    at: float
    """In seconds: the middle of the word that it belongs to."""
    typed: bool = False
    """It is from plain text, so is meant as a gesture. Subtitles also hold `[Music]`."""


class Transcript(NamedTuple):
    words: list[Word]
    tags: list[Tag]
    timed: bool = True
    """False for plain text, whose word `n` runs from `n` to `n + 1` until it is aligned."""
    coarse: bool = False
    """True if most words have only a share of a subtitle's or a segment's time."""
