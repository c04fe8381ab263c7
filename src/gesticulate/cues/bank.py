"""The gestures that cues can name: the built-in ones, and those of a user's folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gesticulate.cues import authoring, seg
from gesticulate.cues.clip import Clip
from gesticulate.cues.entry import Entry, gesture_name
from gesticulate.cues.folder import BankIndex, read_clip
from gesticulate.errors import GesticulateError, unknown
from gesticulate.files import PathLike

type Source = Callable[[str | None], Clip]
"""Returns a gesture's clip for the hand "left" or "right", or as it was made for None."""


@dataclass(frozen=True)
class Bank:
    entries: list[Entry]
    _sources: Mapping[str, Source]
    files: tuple[Path, ...] = ()
    """The user's files that it reads."""

    @staticmethod
    def open(folder: PathLike | Bank | None = None) -> Bank:
        """The built-in gestures, with those of a bank's folder or SeG's added or in their place.

        Only their texts are read now. A clip is built or read when it is first used, and kept.
        """
        if isinstance(folder, Bank):
            return folder
        entries = {entry.name: entry for entry in authoring.entries()}
        sources: dict[str, Source] = {name: partial(authoring.perform, name) for name in entries}
        if folder is None:
            return Bank(list(entries.values()), sources)

        folder = Path(folder)
        if not folder.is_dir():
            raise GesticulateError(f"there is no bank at {folder}: it is not a folder")
        index = folder / BankIndex.FILE
        if not index.exists() and (sheet := seg.find_sheet(folder)):
            index, (own, files) = sheet, seg.read(sheet, folder)
            sources |= {name: partial(read_clip, path, None) for name, path in files.items()}
        else:
            stored = BankIndex.read(folder).gestures
            own = [gesture.entry for gesture in stored]
            files = {each.name: each.path(folder) for each in stored}
            sources |= {each.name: partial(read_clip, files[each.name], each) for each in stored}
        entries |= {entry.name: entry for entry in own}
        return Bank(list(entries.values()), sources, (index, *files.values()))

    def __contains__(self, name: str) -> bool:
        try:
            return gesture_name(name) in self._sources
        except GesticulateError:
            return False

    def clip(self, name: str, hand: str | None = None) -> Clip:
        if name not in self:
            raise unknown("gesture", name, self._sources)
        return self._sources[gesture_name(name)](hand)
