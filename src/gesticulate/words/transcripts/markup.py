"""Text with tags in it, as in "Hello [wave] there", to words and tags."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple

from gesticulate.errors import GesticulateError
from gesticulate.words import Tag, Transcript, Word

WORD_ENDS = "\u2014\u3001\u3002\uff01\uff0c\uff1f"
"""What no space follows: a dash, and the commas and stops of Chinese and Japanese."""

_INSIDE = r"[^\[\]]{0,100}"
_BRACKETS = re.compile(rf"(\[{_INSIDE}\]|[\[\]])")
_UNCLOSED = re.compile(rf"\[{_INSIDE}\Z")
_WORD = re.compile(rf"[^\s{WORD_ENDS}]+[{WORD_ENDS}]?")
_UNSPACED = "[\u3041-\u30ff\u3400-\u9fff]"
_LAST_UNSPACED_WORD = re.compile(rf"(?<={_UNSPACED})(?={_UNSPACED}{{2}}\W{{0,3}}\Z)")
_CLOSING = re.compile(r"[.,;:!?\u2026\"'\u2019\u201d)]+")


class Passage(NamedTuple):
    """A subtitle, a segment or a single word."""

    text: str
    start: float
    end: float


def untimed(text: str) -> Transcript:
    """The words and tags of plain text, with each word's index for its time."""
    words, tags = _split(text)
    if not words:
        raise GesticulateError("it has no words")
    return Transcript(
        [Word(word, index, index + 1) for index, word in enumerate(words)],
        [Tag(name, index + 0.5, typed=True) for name, index in tags],
        timed=False,
    )


def spread(passages: Iterable[Passage]) -> Transcript:
    """Share each passage's time among its words, by their length."""
    transcript, shared = Transcript([], []), 0
    for text, start, end in sorted(passages, key=lambda passage: passage.start):
        if not -1 < start <= end < math.inf:
            raise GesticulateError(f"{text.strip()[:40]!r} runs from {start:g} s to {end:g} s")
        texts, tags = _split(text)
        edges = [0, *accumulate(len(word) + 1 for word in texts)]
        times = [start, *(start + (end - start) * edge / edges[-1] for edge in edges[1:-1]), end]
        words = [Word(word, *span) for word, span in zip(texts, pairwise(times), strict=False)]
        shared += len(words) if len(words) > 1 else 0
        transcript.words.extend(words)
        transcript.tags.extend(
            Tag(name, words[index].middle if words else (start + end) / 2) for name, index in tags
        )
    transcript.words.sort(key=lambda word: word.start)  # passages may overlap
    return transcript._replace(coarse=2 * shared > len(transcript.words))


def runs(text: str) -> Iterator[tuple[str, str]]:
    """Each run of plain text, with the tag or stray bracket after it; after the last, with ""."""
    parts = _BRACKETS.split(text)
    return zip_longest(parts[::2], parts[1::2], fillvalue="")


def tag_text(bracketed: str) -> str:
    """What is between the brackets, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", bracketed[1:-1]).split())


def settled(text: str) -> int:
    """The length of an unfinished text, up to any bracket that may yet close."""
    return unclosed.start() if (unclosed := _UNCLOSED.search(text)) else len(text)


def _split(text: str) -> tuple[list[str], list[tuple[str, int]]]:
    """The words with their punctuation, and each tag with the index of its word."""
    words: list[str] = []
    tags = []
    for run, bracketed in runs(text):
        if name := tag_text(bracketed):  # most Chinese and Japanese words have two characters
            run = _LAST_UNSPACED_WORD.sub(" ", run)
        for token in _WORD.findall(unicodedata.normalize("NFC", run)):
            if any(map(str.isalnum, token)):
                words.append(token)
            elif words and _CLOSING.fullmatch(token):
                words[-1] += token
        if name:
            tags.append((name, max(len(words) - 1, 0)))
    return words, tags
