"""The clips to score, from files, folders and corpora. Each is read only when its turn comes."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import SOUNDS, Audio
from gesticulate.corpora.layouts import find_recordings
from gesticulate.corpora.prepared import MOTION, TAKES, WORDS, CorpusIndex, Prepared, Split, Take
from gesticulate.corpora.recording import Recording, printable
from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike, check_readable
from gesticulate.motion import Motion

type Source = Motion | PathLike
type Sources = Source | Iterable[Source]
"""Motions, motion files, folders of them, or prepared data."""
type Sets = Sources | Mapping[str, Sources]


@dataclass(frozen=True)
class LazyClip:
    """A motion to score, with its sound and its place in a corpus. `read()` loads it."""

    name: str
    """The file's name without its suffix. Sounds and other clips are paired with it by this."""
    place: str
    """Where it came from, for messages."""
    read: Callable[[], Motion]
    audio: Callable[[], Audio] | None = None
    starts_together: bool = False
    transcript: Path | None = None
    split: Split | None = None
    style: str | None = None

    @staticmethod
    def of_motion(motion: Motion, name: str) -> LazyClip:
        if not (np.isfinite(motion.poses).all() and np.isfinite(motion.trans).all()):
            raise GesticulateError(f"{name} has values that are not finite")
        audio = partial(Audio.open, motion.audio) if motion.audio else None
        return LazyClip(name, name, lambda: motion, audio)

    @staticmethod
    def of_recording(recording: Recording) -> LazyClip:
        return LazyClip(
            recording.name,
            printable(str(recording.source)),
            partial(Motion.load, recording.source),
            partial(Audio.open, recording.audio) if recording.audio else None,
            recording.starts_together,
            recording.transcript,
            recording.split,
            recording.style,
        )

    @staticmethod
    def of_take(prepared: Prepared, take: Take) -> LazyClip:
        folder = prepared.folder / TAKES / take.key
        return LazyClip(
            take.name,
            printable(f"{take.name} in {prepared.folder}"),
            partial(Motion.load, folder / MOTION),
            (lambda: Audio.open((prepared.audio(take), RATE))) if take.has_audio else None,
            transcript=folder / WORDS if (folder / WORDS).exists() else None,
            split=take.split,
            style=take.style,
        )


def is_prepared(folder: Path) -> bool:
    return (folder / CorpusIndex.FILE).is_file()


def find_clips(sources: Sources) -> list[LazyClip]:
    return [clip for group in _groups(sources) for clip in group[1]]


def find_sets(given: Sets, loose: str, each: bool = False) -> dict[str, list[LazyClip]]:
    """Group clips into the table's columns, by name.

    Each folder is a set, and the remaining clips form one called `loose`. With `each`, every clip
    is a set.
    """
    if isinstance(given, Mapping):
        sets = {printable(str(name)): find_clips(sources) for name, sources in given.items()}
        for name in (name for name, clips in sets.items() if not clips):
            raise GesticulateError(f"the set {name} has no motion")
        return sets
    groups = _groups(given)
    singles = [clip for folder, clips in groups if each or not folder for clip in clips]
    named = [
        (printable(folder.resolve().name), printable(str(folder)), clips)
        for folder, clips in groups
        if folder and not each
    ]
    if each or len(singles) == 1:
        named = [(clip.name, clip.place, [clip]) for clip in singles] + named
    elif singles:
        named = [(loose, loose, singles), *named]
    uses = Counter(short for short, _, _ in named)
    return {short if uses[short] == 1 else long: clips for short, long, clips in named}


def _groups(sources: Sources) -> list[tuple[Path | None, list[LazyClip]]]:
    """For each source, its path if it is a folder, and its clips."""
    listed = [sources] if isinstance(sources, Motion | str | os.PathLike) else sources
    groups: list[tuple[Path | None, list[LazyClip]]] = []
    for number, source in enumerate(listed, 1):
        if isinstance(source, Motion):
            groups.append((None, [LazyClip.of_motion(source, f"clip {number}")]))
        elif (path := Path(source)).is_dir():
            groups.append((path, _in_folder(path)))
        else:
            check_readable(path)
            beside = (sound for s in SOUNDS if (sound := path.with_suffix(s)).is_file())
            groups.append(
                (None, [LazyClip.of_recording(Recording(path, path, next(beside, None)))])
            )
    return groups


def _in_folder(folder: Path) -> list[LazyClip]:
    if is_prepared(folder):
        prepared = Prepared.open(folder)
        clips = [LazyClip.of_take(prepared, take) for take in prepared.takes if take.has_motion]
    else:
        clips = [LazyClip.of_recording(found) for found in find_recordings(folder) if found.motion]
    if not clips:
        raise GesticulateError(f"{folder} has no motion files")
    return sorted(clips, key=lambda clip: clip.place)
