"""The SeG data set (Zhang et al. 2024) as a bank: `LABEL-variant.bvh` files and a spreadsheet."""

import re
from collections import defaultdict
from pathlib import Path

from gesticulate.cues.entry import LONGEST_NAME, Entry
from gesticulate.errors import GesticulateError
from gesticulate.tables import excel_rows


def find_sheet(folder: Path) -> Path | None:
    # Excel keeps a lock file, "~$SeG_list.xlsx", beside one that is open.
    sheets = [path for path in _files(folder, "*", ".xlsx") if not path.name.startswith("~$")]
    return min(sheets, key=lambda path: _name(path.stem) != "seg_list", default=None)


def read(sheet: Path, folder: Path) -> tuple[list[Entry], dict[str, Path]]:
    """An entry for each label that has a clip, and the clips by name.

    A label alone names its first variant; `label_2` names the file `LABEL-2.bvh`.
    """
    variants: dict[str, dict[int, Path]] = defaultdict(dict)
    for path in _files(folder, "**/*", ".bvh"):
        label, _, number = path.stem.rpartition("-")
        numbered = number.strip().isdecimal()
        variants[_name(label if numbered else path.stem)][int(number) if numbered else 1] = path

    entries = [entry for entry in _entries(sheet) if entry.name in variants]
    if not entries:
        raise GesticulateError(f"no label in {sheet} has a clip, such as LABEL-1.bvh, in {folder}")
    takes = {entry.name: variants[entry.name] for entry in entries}
    clips = {f"{name}_{n}": path for name, paths in takes.items() for n, path in paths.items()}
    return entries, clips | {name: paths[min(paths)] for name, paths in takes.items()}


def _entries(sheet: Path) -> list[Entry]:
    rows = iter(excel_rows(sheet))
    header = next((names for row in rows if "label" in (names := list(map(_name, row)))), None)
    if header is None:
        raise GesticulateError(f"{sheet} has no column headed Label, as SeG's has")
    return [
        Entry(
            name=name,
            description=record.get("description", ""),
            meaning=record.get("contextual_meaning", ""),
            examples=tuple(filter(None, map(str.strip, record.get("example", "").splitlines()))),
        )
        for record in (dict(zip(header, row, strict=False)) for row in rows)
        if (name := _name(record.get("label", "")))
    ]


def _files(folder: Path, pattern: str, suffix: str) -> list[Path]:
    found = (path for path in folder.glob(pattern) if path.suffix.lower() == suffix)
    return sorted(path for path in found if not path.name.startswith("."))


def _name(label: str) -> str:
    return re.sub(r"[\W_]+", "_", label.lower()).strip("_")[:LONGEST_NAME]
