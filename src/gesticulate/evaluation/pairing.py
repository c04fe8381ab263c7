"""Which audio, or which other motion, goes with a clip."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path

from gesticulate.audio.source import Audio, AudioLike
from gesticulate.corpora.layouts import find_recordings
from gesticulate.corpora.recording import printable
from gesticulate.errors import GesticulateError
from gesticulate.evaluation.clips import LazyClip

type Sounds = AudioLike | Iterable[AudioLike]
"""Recordings, or folders of them."""


def pair(names: Sequence[str], others: Sequence[str]) -> list[int | None]:
    """For each name, the index in `others` of the longest name that it contains, or None.

    Whole words are compared, so `res_talk-2` contains `talk`. A tie pairs nothing.
    """
    known = defaultdict(list)
    for index, other in enumerate(others):
        known[_words(other)].append(index)

    def nearest(words: tuple[str, ...]) -> int | None:
        for count in range(len(words), 0, -1):
            runs = {words[start : start + count] for start in range(len(words) - count + 1)}
            if found := [index for run in runs for index in known.get(run, ())]:
                return found[0] if len(found) == 1 else None
        return None

    return [nearest(_words(name)) for name in names]


def pair_or_share(names: Sequence[str], others: Sequence[str]) -> list[int | None]:
    """As `pair`, but a single other that no name contains is paired with every name."""
    pairs = pair(names, others)
    return [0] * len(names) if len(others) == 1 and 0 not in pairs else pairs


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name.casefold())) or (name,)


def with_audio(
    sets: Mapping[str, list[LazyClip]], real: Mapping[str, list[LazyClip]], sounds: Sounds
) -> tuple[dict[str, list[LazyClip]], dict[str, list[LazyClip]], list[str]]:
    """Give each clip the sound that pairs with it. Returns `sets`, `real` and warnings."""
    named, inside = _found(sounds)
    given = named + inside
    stems = ["" if isinstance(s, Audio) else s.stem for s in given]
    names = [clip.name for clips in sets.values() for clip in clips]
    pairs = (pair if inside else pair_or_share)(names, stems)
    pairs += pair([clip.name for clips in real.values() for clip in clips], stems)
    waiting = iter(pairs)

    def heard(clip: LazyClip) -> LazyClip:
        index = next(waiting)
        return clip if index is None else replace(clip, audio=partial(Audio.open, given[index]))

    sets, real = ({name: [*map(heard, side[name])] for name in side} for side in (sets, real))
    # Real motion is often given for FGD alone, so a real set that has no sound at all is in order.
    meant = [clips for clips in sets.values() if given or any(clip.audio for clip in clips)]
    meant += [clips for clips in real.values() if any(clip.audio for clip in clips)]
    unpaired = [f"no audio pairs with {c.place}" for clips in meant for c in clips if not c.audio]
    unused = (sound for index, sound in enumerate(named) if index not in pairs)
    return sets, real, unpaired + [printable(f"no motion pairs with {sound}") for sound in unused]


def _found(sounds: Sounds) -> tuple[list[Audio | Path], list[Audio | Path]]:
    """The recordings that are given themselves, and those that are inside the given folders."""
    match sounds:
        case Audio() | str() | os.PathLike() | (_, Real()):
            listed: Iterable[AudioLike] = [sounds]  # type: ignore[list-item]
        case _:
            listed = sounds  # type: ignore[assignment]
    named: list[Audio | Path] = []
    inside: list[Audio | Path] = []
    for sound in listed:
        if not isinstance(sound, str | os.PathLike):
            named.append(Audio.open(sound))
        elif (path := Path(sound)).is_dir():
            if not (files := {found.audio for found in find_recordings(path) if found.audio}):
                raise GesticulateError(f"{path} has no audio files")
            inside += sorted(files)
        else:
            Audio.open(path)  # to refuse a bad one at once
            named.append(path)
    return list(dict.fromkeys(named)), [path for path in inside if path not in named]
