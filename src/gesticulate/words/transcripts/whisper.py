"""Whisper's JSON: from its own command, OpenAI's API, WhisperX, whisper.cpp or transformers."""

import json
from typing import Any

from gesticulate.errors import GesticulateError
from gesticulate.words.transcripts.markup import Passage

_LISTS = ("words", "segments", "chunks", "transcription")


def passages(text: str) -> list[Passage]:
    """A passage for each word that has times, or else for each segment."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise GesticulateError(f"it is not JSON: {error}") from error
    try:
        if isinstance(document, dict):
            lists = [document[key] for key in _LISTS if document.get(key) is not None]
            document = next(filter(None, lists), lists[0])
        return _passages(document)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise GesticulateError("it is not Whisper's JSON: no timed segments or words") from error


def _passages(
    entries: list[dict[str, Any]], whole: tuple[float, float] | None = None
) -> list[Passage]:
    """The segments or words in `entries`, which lie within the `whole` of their segment."""
    found: list[Passage] = []
    untimed = ""  # WhisperX gives numerals no times, so they take the gap that they are in
    for entry in entries:
        words, span = entry.get("words") or [], _span(entry)
        if any(map(_span, words)):
            timed = _passages(words, span)
        elif span:
            timed = [Passage(_text(entry), *span)]
        else:
            untimed += f" {_text(entry)}"
            continue
        if untimed:
            end = timed[0].start
            start = found[-1].end if found else whole[0] if whole else end
            found.append(Passage(untimed, min(start, end), end))
            untimed = ""
        found += timed
    if untimed:
        start = found[-1].end
        found.append(Passage(untimed, start, max(start, whole[1]) if whole else start))
    return found


def _text(entry: dict[str, Any]) -> str:
    return (entry["word"] if "word" in entry else entry["text"]).strip()


def _span(entry: dict[str, Any]) -> tuple[float, float] | None:
    if "offsets" in entry:
        return entry["offsets"]["from"] / 1000, entry["offsets"]["to"] / 1000
    start, end = entry.get("timestamp") or (entry.get("start"), entry.get("end"))
    return None if start is None else (float(start), float(start if end is None else end))
