"""Checks on users' paths, and writing that leaves a whole result or nothing."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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


def read_text(path: Path, errors: str = "replace") -> str:
    """UTF-8, or the UTF-16 that Praat and Windows PowerShell write."""
    with explained("read", path):
        data = path.read_bytes()
    return data.decode(json.detect_encoding(data), errors)


def check_writable(path: Path) -> None:
    """Refuse a file that could not be written, before any time is spent on its content."""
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
    """Yield a draft path for a file or a folder, which becomes `path` if the block succeeds."""
    with explained("write", path):
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".draft-") as drafts:
            draft = Path(drafts) / (path.name or target.name)
            yield draft
            if draft.is_dir() and target.is_dir():
                target.rmdir()  # only if empty; Windows renames no folder over another
            draft.replace(target)
