"""BEAT2 (Liu et al. 2024): for each language, a folder for each kind of file, and a split file."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from gesticulate.corpora.layouts import plain
from gesticulate.corpora.layouts.beat import with_speaker
from gesticulate.corpora.prepared import Split
from gesticulate.corpora.recording import Recording
from gesticulate.errors import GesticulateError
from gesticulate.files import read_text

_FOLDERS = ("smplxflame_30", "wave16k", "textgrid")
_LISTING = "train_test_split.csv"
_SPLITS: dict[str, Split] = {"train": "train", "val": "val", "test": "test", "additional": "train"}


def owns(path: Path) -> bool:
    return path.parent.name in _FOLDERS and (path.parent.parent / _FOLDERS[0]).is_dir()


def recordings(files: Sequence[Path]) -> Iterator[Recording]:
    for release in sorted({path.parent.parent for path in files}):
        found = plain.recordings([path for path in files if path.parent.parent == release])
        if not (release / _LISTING).exists():
            yield from map(with_speaker, found)
            continue
        kinds = _kinds(release / _LISTING)
        for recording in map(with_speaker, found):
            if kind := kinds.get(recording.name.lower()):
                yield replace(recording, split=_SPLITS[kind], additional=kind == "additional")
            else:
                yield replace(recording, left_out=f"not listed in {_LISTING}")


def _kinds(listing: Path) -> dict[str, str]:
    text = read_text(listing).lower()
    try:
        lines = re.sub(r"[;\t]", ",", text).splitlines()
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, skipinitialspace=True)]
        top = next(index for index, row in enumerate(rows) if {"id", "type"} <= set(row))
    except (csv.Error, StopIteration) as error:
        raise GesticulateError(f"{listing} is not a table with the columns id and type") from error
    kinds: dict[str, str] = {}
    for row in filter(any, rows[top + 1 :]):
        cells = dict(zip(rows[top], row, strict=False))
        name, kind = cells.get("id", ""), cells.get("type", "")
        if kind not in _SPLITS:
            raise GesticulateError(f"{listing} puts {name!r} in {kind!r}; use {', '.join(_SPLITS)}")
        if kinds.setdefault(name, kind) != kind:
            raise GesticulateError(f"{listing} puts {name!r} in both {kinds[name]} and {kind}")
    return kinds
