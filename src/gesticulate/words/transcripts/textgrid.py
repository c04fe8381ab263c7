"""Praat's TextGrid, long or short."""

import re
from typing import Any

from praatio.utilities.errors import PraatioException
from praatio.utilities.textgrid_io import parseTextgridStr

from gesticulate.errors import GesticulateError
from gesticulate.words.transcripts.markup import Passage

_WORDS = re.compile(r"word|^ort", re.IGNORECASE)  # WebMAUS calls them ORT-MAU
_SOUNDS = re.compile(r"phon|syll|^(kan|mau)", re.IGNORECASE)
_NO_WORD = re.compile(r"sil|sp|spn|<.*>|\{.*\}")
_SIZE = re.compile(r'"IntervalTier"(?:\n.*){3}\n\D*(\d+)')  # after its name, start and end


def passages(text: str) -> list[Passage]:
    """A passage for each interval in the tiers of words."""
    if "TextGrid" not in text[:200]:
        raise GesticulateError("it is not a TextGrid saved as text")
    # praatio counts lines, and loses a last one that has no line end.
    text = "".join(f"{line.strip()}\n" for line in text.split("\n") if line.strip())
    try:
        tiers = parseTextgridStr(text.replace("\n", "\n\n", 1), True)["tiers"]
        tiers = [tier for tier in tiers if tier["class"] == "IntervalTier"]
        for size, tier in zip(_SIZE.findall(text), tiers, strict=False):
            if len(tier["entries"]) < int(size):
                raise ValueError("intervals are missing")
        return [
            Passage(label, float(start), float(end))
            for tier in _spoken(tiers)
            for start, end, label in tier["entries"]
            if label and not _NO_WORD.fullmatch(label)
        ]
    except (PraatioException, ValueError, LookupError, TypeError, AttributeError) as error:
        raise GesticulateError("it is a damaged or cut-off TextGrid") from error


def _spoken(tiers: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The tiers of words, one for each speaker; or else the only tier that could be."""
    if named := [tier for tier in tiers if _WORDS.search(tier["name"])]:
        return named
    others = [
        tier
        for tier in tiers
        if not _SOUNDS.search(tier["name"]) and any(entry[2] for entry in tier["entries"])
    ]
    if len(others) != 1:
        names = ", ".join(repr(tier["name"]) for tier in tiers) or "none"
        raise GesticulateError(f'name its tier of words "words"; its interval tiers are {names}')
    return others
