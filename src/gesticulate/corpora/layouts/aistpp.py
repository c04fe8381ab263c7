"""AIST++ (Li et al. 2021): `gBR_sBM_cAll_d04_mBR0_ch02` is of the genre gBR, to the music mBR0."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from gesticulate.corpora.layouts import plain
from gesticulate.corpora.prepared import Split
from gesticulate.corpora.recording import Recording
from gesticulate.files import read_text

_DANCE = re.compile(r"g[A-Z]{2}_s[A-Z]{2}_c\w+_d\d+_m[A-Z]{2}\d_ch\d+")
_MUSIC = re.compile(r"m[A-Z]{2}\d")
_LIST = re.compile(r"(crossmodal_(train|val|test)|ignore_list)\.txt")


def owns(path: Path) -> bool:
    return bool(
        _DANCE.fullmatch(path.stem) or _MUSIC.fullmatch(path.stem) or _LIST.match(path.name)
    )


def recordings(files: Sequence[Path]) -> Iterator[Recording]:
    found = plain.recordings([p for p in files if not p.parent.name.startswith("keypoints")], [])
    music = {piece.name: piece for piece in found if not _DANCE.fullmatch(piece.name)}
    unused = dict(music)
    ignored = _listed(files, "ignore_list.txt")
    splits = {
        n: s for s in get_args(Split.__value__) for n in _listed(files, f"crossmodal_{s}.txt")
    }
    for dance in (dance for dance in found if dance.name not in music):
        genre, *_, piece, _ = dance.name.split("_")
        dance = replace(dance, style=genre, split=splits.get(dance.name))
        unused.pop(piece, None)
        if not dance.audio and piece in music:
            dance = replace(dance, audio=music[piece].audio, starts_together=True)
        if dance.name in ignored:
            dance = replace(dance, left_out="listed in ignore_list.txt")
        elif splits and not dance.split:  # it shares music or choreography with the test split
            dance = replace(dance, left_out="in none of the crossmodal splits")
        yield dance
    yield from unused.values()


def _listed(files: Sequence[Path], name: str) -> set[str]:
    return {word for path in files if path.name == name for word in read_text(path).split()}
