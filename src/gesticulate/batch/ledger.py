"""What runs have written into a folder, so that a later one can tell its own clips from yours.

The ledger is a hidden file with a line of JSON for each clip that was written. Lines are only ever
added, and each before its clip is put in place, so an interruption cannot orphan a clip.
"""

import hashlib
import json
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np

from gesticulate.batch.lines import spelling
from gesticulate.cues.bank import Bank
from gesticulate.files import explained
from gesticulate.motion import Motion

FILE, FORMAT = ".gesticulate-ledger", 1


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._path, self._adding = folder / FILE, threading.Lock()
        self._written: dict[tuple[str, str], set[str]] = {}
        """The recipes that gave each clip's name and content."""
        self._latest: dict[str, str] = {}
        with explained("read", self._path), suppress(FileNotFoundError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, LookupError, TypeError):  # cut short by a full disk
                    entry = json.loads(line)
                    self._remember(entry["clip"], entry["content"], entry["recipe"])

    def recipes_of(self, clip: Path) -> set[str]:
        """The recipes that gave the file as it is now. None did, if it is the user's or edited."""
        return self._written.get((self._name(clip), digest(clip)), set())

    def latest_recipe(self, clip: Path) -> str | None:
        """That of the last file written under this name, whatever has become of it."""
        return self._latest.get(self._name(clip))

    def add(self, clip: Path, draft: Path, recipe: str) -> None:
        """Note that `draft`, made by `recipe`, is about to become `clip`."""
        entry = {"clip": self._name(clip), "content": digest(draft), "recipe": recipe}
        with self._adding, explained("write", self._path), self._path.open("a") as file:
            file.write("\n" + json.dumps({"format": FORMAT} | entry))
            self._remember(**entry)

    def _remember(self, clip: str, content: str, recipe: str) -> None:
        self._written.setdefault((clip, content), set()).add(recipe)
        self._latest[clip] = recipe

    def _name(self, clip: Path) -> str:
        return spelling(clip.relative_to(self._path.parent).as_posix())


def digest(value: object) -> str:
    """A short text that changes with `value`. A path stands for what its file holds."""
    match value:
        case os.PathLike():
            with explained("read", Path(value)), Path(value).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:32]
        case np.ndarray():
            data = value.tobytes()
        case Motion():
            return digest([value.poses, value.trans])
        case Bank():
            return digest(value.files)
        case Mapping():
            return digest(sorted(value.items()))
        case set() | frozenset():
            return digest(sorted(value))
        case list() | tuple():
            data = " ".join(map(digest, value)).encode()
        case _ if is_dataclass(value):  # only what differs, so that a new option changes nothing
            given = ((f, getattr(value, f.name)) for f in fields(value) if f.compare)
            return digest({f.name: its for f, its in given if its != f.default})
        case _:
            data = ascii(float(value) if type(value) is int and value < 1 << 53 else value).encode()
    return hashlib.sha256(data).hexdigest()[:32]
