"""A take as a corpus holds it."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gesticulate.corpora.prepared import Split


class Skipped(NamedTuple):
    name: str
    reason: str


@dataclass(frozen=True)
class Recording:
    source: Path
    """The motion file, or the sound file if there is no motion."""
    motion: Path | None = None
    audio: Path | None = None
    transcript: Path | None = None
    split: Split | None = None
    """The official one."""
    style: str | None = None
    speaker: tuple[str, ...] = ()
    """Each name that `speakers` may call them by."""
    family: str | None = None
    """Shared by copies of one performance, which must not be split apart."""
    starts_together: bool = False
    """The corpus says that motion and sound start together, however their lengths differ."""
    captured_fps: float | None = None
    """The corpus's own rate, for BVH files whose headers may misstate their rate or count."""
    additional: bool = False
    left_out: str | None = None
    """Why the corpus itself says not to use it."""

    @property
    def name(self) -> str:
        return printable(self.source.stem)

    @cached_property
    def key(self) -> str:
        place = self.source.parent.resolve() / self.source.name
        return hashlib.sha256(os.fsencode(place)).hexdigest()[:16]


def printable(name: str) -> str:
    """A file's name may hold line breaks, terminal codes, or bytes that are no text."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name)
