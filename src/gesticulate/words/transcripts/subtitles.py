"""SubRip and WebVTT."""

import html
import re
from itertools import batched

from gesticulate.errors import GesticulateError
from gesticulate.words.transcripts.markup import Passage

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.:](\d{1,6}))?"
_TIMES = re.compile(rf"\s*{_TIME}\s*--?>\s*{_TIME}(?:\s.*)?")
_TIMES_LINE = re.compile(r"^(?=.*\d[ \t]*-->|[\d:,. \t]+->[ \t]*\d+:)(.*)$", re.MULTILINE)
# Automatic captions open with a line of one space, which ends nothing.
_BLANK_AFTER_TEXT = re.compile(r"\n\n|(?<=\S)[ \t]*\n[ \t]+\n")
_WORD_TIME = re.compile(r"<[\d:.]+>")
_STYLING = re.compile(r"</?\w[^<>]*>|\{(?:\\|\w:)[^{}]*\}")


def passages(text: str) -> list[Passage]:
    """A passage for each subtitle, without its styling."""
    head, *parts = _TIMES_LINE.split(text)
    if not parts:
        raise GesticulateError("it has no line of times such as 00:00:01,000 --> 00:00:02,500")
    is_vtt, rolls = head.lstrip().startswith("WEBVTT"), bool(_WORD_TIME.search(text))
    is_numbered = not is_vtt and head.strip().rpartition("\n")[2].strip().isdigit()
    found, shown = [], ""
    for place, (times, body) in enumerate(zip(parts[::2], parts[1::2], strict=True), start=1):
        if is_vtt:  # notes and the next subtitle's name follow an empty line
            body = _BLANK_AFTER_TEXT.split(body)[0]
        body = re.sub(r"\\[Nnh]", "\n", _STYLING.sub("", _WORD_TIME.sub("", body)))
        lines = [line.strip() for line in html.unescape(body).strip().split("\n")]
        if is_numbered and 2 * place < len(parts) and lines[-1].lstrip("\ufeff").isdigit():
            lines[-1] = ""  # the next subtitle's number
        # Automatic captions roll: each repeats the last line of the one before.
        fresh = lines[1:] if rolls and lines[0] == shown else lines
        found.append(Passage(" ".join(fresh), *_seconds(times)))
        shown = lines[-1]
    return found


def _seconds(times: str) -> tuple[float, float]:
    if not (match := _TIMES.fullmatch(times)):
        raise GesticulateError(f"the times {times.strip()[:60]!r} are malformed")
    start, end = (
        3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}")
        for hours, minutes, seconds, fraction in batched(match.groups("0"), 4, strict=True)
    )
    return start, end
