"""The plan of a run: which recording becomes which clip, with what transcript and seed."""

import hashlib
import logging
import mimetypes
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from gesticulate.audio.source import media_kind
from gesticulate.errors import GesticulateError
from gesticulate.files import explained, identity
from gesticulate.words.transcripts import TRANSCRIPTS

MAX_TAKES = 100
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Line:
    """One clip to make."""

    speech: Path
    output: Path
    transcript: Path | None
    seed_offset: int = 0
    notes: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Options of its own, in place of the run's."""


def takes_of(line: Line, takes: int) -> list[Line]:
    """So many lines, each with a name of its own and the seed after that of the one before."""
    if not isinstance(takes, int) or not 1 <= takes <= MAX_TAKES:
        raise GesticulateError(f"takes must be a whole number from 1 to {MAX_TAKES}, not {takes!r}")
    if takes == 1:
        return [line]
    names = [line.output.with_stem(f"{line.output.stem}_take{n + 1}") for n in range(takes)]
    return [replace(line, output=o, seed_offset=line.seed_offset + n) for n, o in enumerate(names)]


def lines_into(
    folder: Path, suffix: str, speech: Sequence[Path], transcript: Path | None
) -> list[Line]:
    """A line for each recording among these files and folders, whose subfolders are kept.

    `transcript` is the only recording's, or a folder to look in instead of beside each.
    """
    recordings = [found for path in speech for found in _recordings(path)]
    given = transcript if transcript and not transcript.is_dir() else None
    if given and len(recordings) > 1:
        raise GesticulateError(f"{given} must be a folder of transcripts, for several recordings")
    transcripts_in, lines = cache(_transcripts_in), []
    for recording, name in recordings:
        place = transcript / name.parent if transcript else recording.parent
        words = given or transcripts_in(place).get(spelling(name.stem).casefold())
        output = folder / name.parent / f"{name.stem}{suffix}"
        lines.append(Line(recording, output, words, _own_seed(name.parent / name.stem)))
    return lines


def spelling(name: str) -> str:
    """`name` with its accents in one form, since file systems differ in how they store them."""
    return unicodedata.normalize("NFC", name)


def _recordings(path: Path) -> list[tuple[Path, Path]]:
    """Each recording, with its name below `path`. Any other sound or video is named in the log."""
    if not path.is_dir():
        return [(path, Path(path.name))]
    found = []
    for file in _files(path):
        kind = None if file.suffix.lower() in TRANSCRIPTS else media_kind(file)
        if kind == "recording":
            found.append((file, file.relative_to(path)))
        elif kind == "video":
            _log.warning("passed over %s: it is a video; name it by itself to use it", file)
        elif (mimetypes.guess_file_type(file)[0] or "").startswith(("audio/", "video/")):
            _log.warning("passed over %s: it has no sound that can be read", file)
    if not found:
        raise GesticulateError(f"{path} has no recordings")
    return found


def _files(folder: Path, above: tuple[object, ...] = ()) -> Iterator[Path]:
    """All that are not hidden, in order, through links too, but not round in a circle."""
    if (own := identity(folder)) in above:
        return
    with explained("read", folder):
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    for entry in entries:
        yield from _files(entry, (*above, own)) if entry.is_dir() else [entry]


def _transcripts_in(folder: Path) -> dict[str, Path]:
    """By name. Of two for one recording, the one with the finer times."""
    files = [file for file in folder.glob("*") if file.suffix.lower() in TRANSCRIPTS]
    files.sort(key=lambda file: TRANSCRIPTS.index(file.suffix.lower()), reverse=True)
    return {spelling(file.stem).casefold(): file for file in files}


def _own_seed(name: Path) -> int:
    digest = hashlib.sha256(spelling(name.as_posix()).encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:6])
