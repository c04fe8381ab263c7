"""A reader for each corpus. Each takes the files that it knows, and the rest are a plain folder.

A reader has `owns(path)`, and `recordings(files)` for the files that it owns.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gesticulate.corpora.layouts import aistpp, amass, beat, beat2, plain, zeroeggs
from gesticulate.corpora.prepared import TAKES, CorpusIndex
from gesticulate.corpora.recording import Recording, printable
from gesticulate.errors import GesticulateError
from gesticulate.files import explained

_READERS = (beat2, beat, zeroeggs, aistpp, amass, plain)


def find_recordings(corpus: Path) -> list[Recording]:
    if not corpus.is_dir():
        problem = "it is not a folder" if corpus.exists() else "there is no such folder"
        raise GesticulateError(f"cannot read {corpus}: {problem}")
    with explained("read", corpus):
        files = sorted(_files(corpus.resolve(), set()))
    recordings: list[Recording] = []
    for reader in _READERS:
        recordings += reader.recordings([path for path in files if reader.owns(path)])
        files = [path for path in files if not reader.owns(path)]
    if not recordings:
        raise GesticulateError(f"{corpus} has no motion or audio files")
    return [_styled(recording) for recording in recordings]


def _styled(recording: Recording) -> Recording:
    """A folder called `style=NAME` gives its style to all that it holds."""
    for folder in recording.source.parents:
        key, _, style = folder.name.partition("=")
        if key.strip().lower() == "style" and style.strip():
            return replace(recording, style=printable(style.strip()))
    return recording


def _files(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Through links too, but not what is hidden or is itself prepared data."""
    is_prepared = (folder / CorpusIndex.FILE).exists() and (folder / TAKES).exists()
    if is_prepared or folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not entry.name.startswith("."):
            yield from _files(Path(entry), seen) if entry.is_dir() else [Path(entry)]
