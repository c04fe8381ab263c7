"""Tagging with no language model: each word, in its context, against the examples' marked words."""

import bisect
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats, spans
from gesticulate.cues.tagging.dictionary import GestureText
from gesticulate.cues.tagging.embedding import embed, rank, unit
from gesticulate.cues.tagging.phrases import (
    Polarity,
    is_number,
    neighbours,
    phrases,
    polarities,
    stem,
)
from gesticulate.words import Tag, Word

APART_SECONDS = 2
AGAIN_SECONDS = 8
"""Before the same gesture is made again."""
WEIGHTS = {
    "word": 2.3,
    "phrase": 4.7,
    "examples": 8.9,
    "meaning": 2.6,
    "neighbours": 1.0,
    "common": -3.0,
    "common_example": -2.1,
    "denied": 2.8,
}
THRESHOLD = 8.1
"""The weights are a logistic regression on the tuning sentences, with even odds at 7.55. More is
asked, since a wrong gesture is worse than none."""
_PLAIN_USES = files("gesticulate") / "assets" / "gestures" / "plain_uses.txt"
_PHRASES_AT_ONCE = 128
_FIRST_WORD, _RARE = 1995, 3000  # places in MiniLM's vocabulary


class _Uses(NamedTuple):
    """Words in their contexts, a row each."""

    word: Floats
    phrase: Floats
    stem: NDArray[np.str_]
    neighbours: NDArray[np.str_]
    polarity: NDArray[np.int_]
    is_number: NDArray[np.bool_]
    common: Floats
    """From 0 for a rare word to 1 for "the". A common word has many senses."""


class _Lexicon(NamedTuple):
    """The marked words of all the examples, and beside each what is known of its gesture."""

    uses: _Uses
    names: list[str]
    examples: Floats
    """The mean of its gesture's marked words."""
    meaning: Floats


def tag(words: Sequence[Word], gestures: Iterable[GestureText]) -> list[Tag]:
    """Tags for the English words that clearly call for one of the gestures, in order of time."""
    texts = tuple((g.name, g.meaning or g.description, tuple(g.examples)) for g in gestures)
    spoken = list(phrases(sorted((word for word in words if word.plain), key=lambda w: w.start)))
    if not (texts and spoken):
        return []
    lexicon, candidates = _lexicon(texts), []
    for batch in spans(len(spoken), _PHRASES_AT_ONCE):
        uses = _uses(spoken[batch])
        scores = sum(WEIGHTS[name] * signal for name, signal in _signals(uses, lexicon).items())
        rival = _likeness(uses, _plain_uses()).max(axis=1, keepdims=True)
        is_apt = _comparable(uses, lexicon.uses) & (_likeness(uses, lexicon.uses) > rival)
        scores = np.where(is_apt, scores, -np.inf)
        said = [word for phrase in spoken[batch] for word in phrase]
        candidates += [
            (score, Tag(lexicon.names[example], word.middle))
            for word, example, score in zip(said, scores.argmax(1), scores.max(1), strict=True)
            if score > THRESHOLD
        ]
    return _spaced(candidate for _, candidate in sorted(candidates, reverse=True))


def _signals(uses: _Uses, lexicon: _Lexicon) -> dict[str, Any]:
    """Each is (words, marked words), or broadcasts to it."""
    marked = lexicon.uses
    return {
        "word": uses.word @ marked.word.T,
        "phrase": uses.phrase @ marked.phrase.T,
        "examples": uses.word @ lexicon.examples.T,
        "meaning": uses.word @ lexicon.meaning.T,
        "neighbours": (uses.neighbours[:, None] == marked.neighbours).sum(axis=2),
        "common": uses.common[:, None],
        "common_example": marked.common,
        "denied": (marked.polarity == Polarity.DENIED) * (uses.stem[:, None] == marked.stem),
    }


def _likeness(uses: _Uses, marked: _Uses) -> Floats:
    """How alike their senses are, (words, marked words)."""
    neighbours = (uses.neighbours[:, None] == marked.neighbours).sum(axis=2)
    return uses.word @ marked.word.T + 0.2 * uses.phrase @ marked.phrase.T + 0.06 * neighbours


@cache
def _plain_uses() -> _Uses:
    """Words of the examples in other senses, as "right" is in "I'll be right back"."""
    rows = _PLAIN_USES.read_text("utf-8").splitlines()[1:]
    sentences = [_unmarked(sentence) for row in rows for sentence in row.split(" / ")]
    is_marked = [place in marks for words, marks in sentences for place in range(len(words))]
    return _Uses._make(column[is_marked] for column in _uses([words for words, _ in sentences]))


def _comparable(uses: _Uses, marked: _Uses) -> NDArray[np.bool_]:
    """Vectors hardly tell "above" from "below", "five" from "nine", or "big" from "not big"."""
    same_word = uses.stem[:, None] == marked.stem
    is_literal = same_word.any(axis=1) | uses.is_number
    by_meaning = ~is_literal[:, None] & ~marked.is_number
    return (same_word | by_meaning) & (uses.polarity[:, None] == marked.polarity)


def _spaced(best_first: Iterable[Tag]) -> list[Tag]:
    kept: list[Tag] = []
    for new in best_first:
        place = bisect.bisect(kept, new.at, key=lambda old: old.at)
        reach = AGAIN_SECONDS // APART_SECONDS
        if all(
            abs(new.at - old.at) >= (AGAIN_SECONDS if old.name == new.name else APART_SECONDS)
            for old in kept[max(0, place - reach) : place + reach]
        ):
            kept.insert(place, new)
    return kept


def _uses(spoken: Sequence[Sequence[Word]]) -> _Uses:
    vectors = embed([[word.text.replace("\u2019", "'") for word in phrase] for phrase in spoken])
    plain = [word.plain for phrase in spoken for word in phrase]
    ranks = np.array([rank(text) for text in plain])
    return _Uses(
        word=np.concatenate([each[:-1] for each in vectors]),
        phrase=np.repeat([each[-1] for each in vectors], list(map(len, spoken)), axis=0),
        stem=np.array([stem(text)[:40] for text in plain]),
        neighbours=np.array([pair for phrase in spoken for pair in neighbours(phrase)], "U40"),
        polarity=np.array([polarity for phrase in spoken for polarity in polarities(phrase)]),
        is_number=np.array([is_number(text) for text in plain]),
        common=np.clip(1 - np.log(np.maximum(ranks - _FIRST_WORD, 1)) / np.log(_RARE), 0, 1),
    )


@lru_cache(4)
def _lexicon(gestures: tuple[tuple[str, str, tuple[str, ...]], ...]) -> _Lexicon:
    titles = [name.replace("_", " ") for name, _, _ in gestures]
    glosses = [f"{title}: {text}" for title, (_, text, _) in zip(titles, gestures, strict=True)]
    meanings = np.array([each[-1] for each in embed([gloss.split() for gloss in glosses])])
    examples = [
        (index, *_unmarked(example))
        for index, (_, meaning, given) in enumerate(gestures)
        for example in given or (titles[index], meaning)
        if example.strip()
    ]
    uses, start = _uses([words for _, words, _ in examples]), 0
    rows: list[int] = []
    owners: list[int] = []
    for index, words, marks in examples:
        # Where none is marked, take the word that is nearest to the gesture's meaning.
        nearest = int((uses.word[start : start + len(words)] @ meanings[index]).argmax())
        rows += [start + place for place in marks or [nearest]]
        owners += [index] * (len(rows) - len(owners))
        start += len(words)
    marked = _Uses._make(column[rows] for column in uses)
    centres = unit((np.array(owners)[:, None] == owners).astype(np.float32) @ marked.word)
    return _Lexicon(marked, [gestures[index][0] for index in owners], centres, meanings[owners])


def _unmarked(example: str) -> tuple[list[Word], list[int]]:
    """An example's words, and the places of those between asterisks."""
    words, marks, is_open = [], [], False
    for place, text in enumerate(example.split()):
        words.append(Word(text.replace("*", ""), place, place + 1))
        marks += [place] * (is_open or "*" in text)
        is_open ^= text.count("*") % 2 == 1
    return words, marks
