"""Giving written words the times of heard ones, though the two differ here and there."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from gesticulate.words import SECONDS_A_LETTER, Word

BAND = 1536
"""Heard letters that a written one is compared with: about a minute of speech to either side."""
_MOST_SECONDS_A_LETTER = 0.4  # a digit may stand for a long word
_PAIR, _SKIP_WRITTEN, _SKIP_HEARD = range(3)

Integers = NDArray[np.int64]


def match(texts: Sequence[str], heard: Sequence[Word]) -> tuple[list[Word], float]:
    """The written words in time, and the share of their letters that was heard."""
    written, owners = _letters(texts)
    spoken, sources = _letters([word.text for word in heard])
    if not (len(written) and len(spoken)):
        return [], 0
    partners, in_context = _partners(written, spoken)
    paired = partners >= 0
    if not paired.any():
        return [], 0
    times = _letter_times(heard, sources)[partners[paired]]
    starts, ends = np.full(len(texts), np.inf), np.full(len(texts), -np.inf)
    np.minimum.at(starts, owners[paired], times[:, 0])
    np.maximum.at(ends, owners[paired], times[:, 1])
    words = _filled(list(map(Word, texts, starts.tolist(), ends.tolist(), strict=False)), heard)
    is_letter = (written < ord("0")) | (written > ord("9"))  # numerals are heard spelled out
    return words, float(in_context[is_letter].mean()) if is_letter.any() else 1


def bare(text: str) -> str:
    """A text's letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _letters(texts: Sequence[str]) -> tuple[Integers, Integers]:
    """Bare code points, and which text each is from."""
    plain = list(map(bare, texts))
    codes = np.array([ord(letter) for text in plain for letter in text], np.int64)
    return codes, np.repeat(np.arange(len(plain)), np.array([len(text) for text in plain], int))


def _letter_times(heard: Sequence[Word], sources: Integers) -> NDArray[np.float64]:
    starts, ends = np.array([word[1:] for word in heard])[sources].T
    place = np.arange(len(sources)) - np.searchsorted(sources, sources)
    step = (ends - starts) / np.bincount(sources)[sources]
    return np.stack([starts + step * place, starts + step * (place + 1)], axis=1)


def _partners(written: Integers, heard: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """For each written letter, its heard one or -1; and whether it agrees in a run of three.

    Needleman and Wunsch's alignment, in a band that follows the best path. A pair scores more if
    its neighbours agree too, which keeps stray letters from matching across a gap.
    """
    width = min(BAND, len(heard) + 1)
    ours, theirs = np.pad(written, 1), np.pad(heard, (2, 1))
    column = np.arange(width)
    moves, lefts = np.empty((len(written), width), np.int8), np.empty(len(written), int)
    scores, left = -column, 0  # column c has used up `left + c` heard letters
    for row in range(len(written)):
        shift = int(np.clip(scores.argmax() - width // 2, 0, len(heard) + 1 - width - left))
        above = np.concatenate([[-(1 << 40)], scores, np.full(shift, -(1 << 40))])[shift:]
        lefts[row] = left = left + shift
        before, same, after = (
            theirs[left + k : left + k + width] == ours[row + k] for k in range(3)
        )
        pair, skip = above[:-1] + same * (2 + 2 * before + 2 * after) - 1, above[1:] - 1
        best = np.maximum(pair, skip)
        scores = np.maximum.accumulate(best + column) - column
        moves[row] = np.where(
            scores > best, _SKIP_HEARD, np.where(pair > skip, _PAIR, _SKIP_WRITTEN)
        )

    partners, row, used = np.full(len(written), -1), len(written) - 1, left + int(scores.argmax())
    while row >= 0:
        move = moves[row, used - lefts[row]]
        used -= move != _SKIP_WRITTEN
        if move == _PAIR:
            partners[row] = used
        row -= move != _SKIP_HEARD
    agrees = (partners >= 0) & (heard[partners] == written)
    goes_on = np.pad(agrees[:-1] & agrees[1:] & (np.diff(partners) == 1), 1)
    centres = goes_on[:-1] & goes_on[1:] if len(written) > 2 else agrees
    return partners, np.convolve(centres, [1, 1, 1])[1:-1] > 0


def _filled(words: list[Word], heard: Sequence[Word]) -> list[Word]:
    """Fit the words that were not heard between their neighbours, and part those that overlap."""
    filled: list[Word] = []
    for is_heard, group in groupby(words, lambda word: word.start <= word.end):
        run = list(group)
        if is_heard:
            filled += run
            continue
        after = len(filled) + len(run)
        edges = np.cumsum([0, *(len(word.text) for word in run)])
        end = words[after].start if after < len(words) else heard[-1].end
        start = filled[-1].end if filled else max(0, end - edges[-1] * SECONDS_A_LETTER)
        length = np.clip(end - start, 0, edges[-1] * _MOST_SECONDS_A_LETTER)
        times = (start + length * edges / edges[-1]).tolist()
        filled += map(Word, (word.text for word in run), times, times[1:], strict=False)
    times = np.sort(np.array([word[1:] for word in filled]).ravel()).reshape(-1, 2).tolist()
    return [Word(word.text, *span) for word, span in zip(filled, times, strict=True)]
