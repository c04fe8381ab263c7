"""Recordings to clips, on paper: which file becomes which, with what transcript and seed."""

import hashlib
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from gesticulate.audio.source import SOUNDS
from gesticulate.errors import GesticulateError
from gesticulate.files import explained
from gesticulate.words.transcripts import TRANSCRIPTS

MAX_TAKES = 100


@dataclass(frozen=True)
class Line:
    """One clip to make."""

    speech: Path
    output: Path
    seed: int
    transcript: Path | None

    @property
    def is_done(self) -> bool:
        """Files are written whole or not at all, so one that is there and not stale is done."""
        try:
            written = self.output.stat().st_mtime
            return all(p.stat().st_mtime <= written for p in (self.speech, self.transcript) if p)
        except OSError:
            return False


def takes_of(line: Line, takes: int) -> list[Line]:
    """Each has the seed after that of the one before."""
    if not isinstance(takes, int) or not 1 <= takes <= MAX_TAKES:
        raise GesticulateError(f"takes must be a whole number from 1 to {MAX_TAKES}, not {takes!r}")
    if takes == 1:
        return [line]
    names = [line.output.with_stem(f"{line.output.stem}_take{n + 1}") for n in range(takes)]
    return [replace(line, output=name, seed=line.seed + n) for n, name in enumerate(names)]


def lines_into(
    folder: Path, suffix: str, speech: Sequence[Path], seed: int, transcript: Path | None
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
        words = given or transcripts_in(place).get(_spelling(name.stem).casefold())
        output = folder / name.parent / f"{name.stem}{suffix}"
        lines.append(Line(recording, output, seed + _own_seed(name.stem), words))
    return lines


def _recordings(path: Path) -> Iterator[tuple[Path, Path]]:
    """Each with its name below `path`."""
    if not path.is_dir():
        yield path, Path(path.name)
        return
    with explained("read", path):
        names = sorted(file.relative_to(path) for file in path.rglob("*") if not file.is_dir())
    sounds = [name for name in names if name.suffix.lower() in SOUNDS]
    shown = [name for name in sounds if not any(part.startswith(".") for part in name.parts)]
    if not shown:
        raise GesticulateError(f"{path} has no recordings: none ends in {', '.join(SOUNDS)}")
    yield from ((path / name, name) for name in shown)


def _transcripts_in(folder: Path) -> dict[str, Path]:
    """By name. Of two for one recording, the one with the finer times."""
    files = [file for file in folder.glob("*") if file.suffix.lower() in TRANSCRIPTS]
    files.sort(key=lambda file: TRANSCRIPTS.index(file.suffix.lower()), reverse=True)
    return {_spelling(file.stem).casefold(): file for file in files}


def _own_seed(name: str) -> int:
    digest = hashlib.sha256(_spelling(name).encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:6])


def _spelling(name: str) -> str:
    """File systems differ in how they store accents."""
    return unicodedata.normalize("NFC", name)
