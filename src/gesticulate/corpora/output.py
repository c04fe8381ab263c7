"""Taking charge of the folder to write: a new one, an empty one, or prepared data. No other."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gesticulate.corpora.prepared import TAKES, CorpusIndex
from gesticulate.errors import GesticulateError
from gesticulate.files import check_vacant, explained

_DRAFTS = ".draft-*"  # what `files.whole` leaves when it is killed


def find_manifest(folder: Path) -> CorpusIndex:
    """What earlier runs have prepared there, if anything."""
    with explained("write", folder):
        if (folder / CorpusIndex.FILE).exists():
            return CorpusIndex.read(folder)
        if not folder.is_dir():
            check_vacant(folder)
        elif not all(path.match(_DRAFTS) for path in folder.iterdir()):
            raise GesticulateError(f"{folder} is neither empty nor prepared data; choose another")
    return CorpusIndex(format=CorpusIndex.FORMAT, takes=[], features=[])


@contextmanager
def claimed(folder: Path, manifest: CorpusIndex) -> Iterator[None]:
    """Mark the folder as prepared data first, so that a run that is killed can resume in it."""
    is_new = not folder.exists()
    with explained("write", folder):
        folder.mkdir(exist_ok=True)
        manifest.write(folder)
        (folder / TAKES).mkdir(exist_ok=True)
        for depth in ("", f"{TAKES}/", f"{TAKES}/*/"):
            for abandoned in list(folder.glob(depth + _DRAFTS)):
                shutil.rmtree(abandoned)
    try:
        yield
    except GesticulateError:
        if is_new and not any((folder / TAKES).iterdir()):
            shutil.rmtree(folder)
        raise
