"""Checks on users' paths, and writing that leaves a whole result or nothing."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from gesticulate.errors import GesticulateError

type PathLike = str | os.PathLike[str]

DEMO_SPEECH = Path(__file__).parent / "assets" / "demo" / "speech.ogg"


@contextmanager
def explained(action: str, path: Path) -> Iterator[None]:
    """Report the system's refusal as, say, "cannot read talk.wav: Permission denied"."""
    try:
        yield
    except OSError as error:
        raise GesticulateError(f"cannot {action} {path}: {error.strerror or error}") from error


def check_readable(path: Path) -> None:
    """Refuse a file that is missing, forbidden, empty or not a regular file."""
    with explained("read", path):
        if path.exists() and not path.is_file():
            raise GesticulateError(f"cannot read {path}: it is not a file")
        with path.open("rb") as file:
            if not file.read(1):
                raise GesticulateError(f"{path} is empty")


def open_text(path: Path) -> TextIO:
    """As `read_text`, for a file that is too long to hold at once."""
    with path.open("rb") as file:
        return path.open(encoding=json.detect_encoding(file.read(4)), errors="replace")


def read_text(path: Path, errors: str = "replace") -> str:
    """UTF-8, or the UTF-16 that Praat and Windows PowerShell write."""
    with explained("read", path):
        data = path.read_bytes()
    return data.decode(json.detect_encoding(data), errors)


def identity(path: PathLike) -> tuple[int, int] | str:
    """A key that is equal for all names of one file: other paths, links and letter cases."""
    with suppress(OSError):
        if (status := Path(path).stat()).st_ino:  # some network drives number no files
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def protect_inputs(outputs: Iterable[PathLike], inputs: Iterable[object]) -> None:
    """Refuse an output that is one of the inputs, under any name.

    Inputs that are not paths, such as None or samples in memory, are ignored.
    """
    read = {identity(path): path for path in inputs if isinstance(path, str | os.PathLike)}
    for output in outputs:
        if (source := read.get(identity(output))) is not None:
            what = "an input" if Path(source) == Path(output) else f"the input {source}"
            raise GesticulateError(f"{output} is {what}; choose another name for the output")


def check_writable(path: Path, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work, a file that cannot be written or that is one of `inputs`."""
    protect_inputs([path], inputs)
    with explained("write", path):
        if path.exists() and not path.is_file():
            raise GesticulateError(f"cannot write {path}: it is not a file")
        if path.exists() and not os.access(path, os.W_OK):
            raise GesticulateError(f"cannot write {path}: it is read-only")
    _check_parent(path)


def check_vacant(folder: Path) -> None:
    """Refuse a folder that could not be made, or that already holds something."""
    with explained("write", folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise GesticulateError(f"{folder} already exists; choose another name or remove it")
        if os.path.ismount(folder) or folder.resolve() == Path.cwd().resolve():
            raise GesticulateError(f"{folder} cannot be replaced; name a new folder inside it")
    _check_parent(folder)


def _check_parent(path: Path) -> None:
    with explained("write", path):
        if not path.parent.is_dir():
            raise GesticulateError(f"cannot write {path}: there is no folder {path.parent}")
        tempfile.TemporaryFile(dir=path.resolve().parent).close()


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Yield a draft path for a file or a folder, which becomes `path` if the block succeeds.

    It takes the permissions of what it replaces, or else the usual ones for its folder.
    """
    with explained("write", path):
        target = path.resolve()
        drafts = target.parent / f".draft-{os.urandom(6).hex()}"
        try:
            # Windows would give a private folder's access list to all that is made in it.
            drafts.mkdir(0o777 if sys.platform == "win32" else 0o700)
            draft = drafts / (path.name or target.name)
            yield draft
            _move_over(target, draft)
        finally:
            shutil.rmtree(drafts, ignore_errors=True)


def _move_over(target: Path, draft: Path) -> None:
    if sys.platform == "win32":
        import ctypes

        if target.is_file():  # unlike a rename, this keeps the file's access list
            if not ctypes.windll.kernel32.ReplaceFileW(
                str(target), str(draft), None, 0, None, None
            ):
                raise ctypes.WinError()
            return
    elif target.exists():
        with suppress(OSError):  # the group may be one that this user is not in
            status = target.stat()
            os.chown(draft, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
        with suppress(OSError):  # a memory card has no permissions to keep
            shutil.copystat(target, draft)  # the mode and the access list, but the times too
        os.utime(draft)
    if draft.is_dir() and target.is_dir():
        target.rmdir()  # only if empty; Windows renames no folder over another
    draft.replace(target)
