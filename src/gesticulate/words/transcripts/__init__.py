"""Transcript files, chosen by suffix. Each timed format is read as passages of marked-up text."""

from importlib import import_module
from pathlib import Path

from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike, check_readable, read_text
from gesticulate.words import SECONDS_A_LETTER, Transcript
from gesticulate.words.transcripts.markup import Passage, spread, untimed

TIMED = {".textgrid": "textgrid", ".json": "whisper", ".vtt": "subtitles", ".srt": "subtitles"}
"""Those with the finest times first."""
TRANSCRIPTS = (*TIMED, ".txt")
"""The files in a folder that are taken for transcripts."""
PLAIN = (".txt", ".text", ".md", "")
MAX_MEGABYTES = 128


def read_transcript(path: PathLike) -> Transcript:
    """Read a TextGrid, Whisper's JSON, WebVTT, SubRip or plain text."""
    path = Path(path)
    suffix = path.suffix.lower()
    check_readable(path)
    if suffix not in (*TIMED, *PLAIN):
        raise GesticulateError(
            f"cannot read {path}: a transcript is .txt, .TextGrid, .srt, .vtt or Whisper's .json"
        )
    try:
        # whisper.cpp's JSON lists tokens too, and those may end in the middle of a character.
        text = _text(path, "surrogateescape" if suffix == ".json" else "strict")
        if suffix in PLAIN:
            return untimed(text)
        passages = import_module(f"{__name__}.{TIMED[suffix]}").passages(text)
        "".join(passage.text for passage in passages).encode()  # the words must be whole
        return spread(map(_forwards, passages))
    except UnicodeError as error:
        raise GesticulateError(
            f"cannot read {path}: it is not Unicode text; save it as UTF-8"
        ) from error
    except GesticulateError as error:
        raise GesticulateError(f"cannot read {path}: {error}") from error


def _forwards(passage: Passage) -> Passage:
    """Whisper ends a segment before its start now and then. Such a one is given a likely length."""
    if passage.end < passage.start:
        return passage._replace(end=passage.start + SECONDS_A_LETTER * len(passage.text))
    return passage


def _text(path: Path, errors: str) -> str:
    if path.stat().st_size > MAX_MEGABYTES << 20:
        raise GesticulateError(f"it is over the limit of {MAX_MEGABYTES} MB")
    return "\n".join(read_text(path, errors).splitlines())
