"""A studio's table of lines, with each one's notes."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from gesticulate.batch.lines import Line, spelling
from gesticulate.batch.notes import NOTES, parse_notes
from gesticulate.errors import GesticulateError, unknown
from gesticulate.tables import records

NAMES = "file", "filename", "file_name", "audio", "name", "id", "line_id", "line"
"""Headings of the column that names the recordings. The first that the table has is used."""
_OTHER_HEADINGS = {"look": "look_at", "cue": "cues"}


def with_notes(
    lines: Sequence[Line], table: Path, check: Callable[[Mapping[str, Any]], object]
) -> list[Line]:
    """The lines, each with the notes of its row, if it has one. `check` may refuse some notes."""
    rows = records(table, [*NAMES, *NOTES, *_OTHER_HEADINGS])
    heading = next((name for name in NAMES if any(name in cells for _, cells in rows)), None)
    if rows and heading is None:
        raise GesticulateError(f"{table} needs a column called file, which names the recordings")
    called, noted, first_rows = _by_name(lines), list(lines), dict[int, int]()
    for number, cells in rows:
        notes = {_OTHER_HEADINGS.get(key, key): cells[key] for key in cells if key not in NAMES}
        if not notes:
            continue
        try:
            index = _the_one(called, cells.get(heading or "", ""))
            if (first := first_rows.setdefault(index, number)) != number:
                raise GesticulateError(f"row {first} is for the same recording")
            noted[index] = replace(lines[index], notes=parse_notes(notes))
            check(noted[index].notes)
        except GesticulateError as error:
            raise GesticulateError(f"{table}, row {number}: {error}") from error
    return noted


def _by_name(lines: Sequence[Line]) -> dict[str, list[int]]:
    """Under each way to name a recording: with or without its suffix and its folders."""
    called = defaultdict(list)
    for index, line in enumerate(lines):
        for parts in (line.speech.parts, line.speech.with_suffix("").parts):
            for start in range(len(parts)):
                called[_key("/".join(parts[start:]))].append(index)
    return called


def _the_one(called: dict[str, list[int]], name: str) -> int:
    found = called.get(_key(PureWindowsPath(name).as_posix()), [])
    if not found:
        raise unknown("recording", name, [key for key in called if "/" not in key])
    if len(set(found)) > 1:
        raise GesticulateError(f"several recordings are called {name}: give its folder too")
    return found[0]


def _key(name: str) -> str:
    return spelling(name).casefold()
