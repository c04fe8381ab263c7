"""Tags out of a language model's text as it arrives, and their times from the voice."""

import logging
from collections import deque
from dataclasses import dataclass
from itertools import islice

from gesticulate.cues.bank import Bank
from gesticulate.cues.tags import GestureName, is_gesture, split_options
from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike
from gesticulate.words import Word
from gesticulate.words.matching import bare
from gesticulate.words.transcripts.markup import WORD_ENDS, Passage, runs, settled, spread, tag_text

_PROMPT = (
    "Your words are spoken by an avatar. To make a gesture, put its name in square brackets "
    'straight after the word that it goes with, as in "Hello [wave] there". Use at most one in a '
    "sentence. To choose the hand, write [wave hand=left]. The gestures are: "
)
_NO_BRACKETS = str.maketrans("[]", "  ")
_SKIPS = 3
"""Written words to look past for each spoken one that is not found."""

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _WrittenWord:
    unsaid: str = ""
    """Its letters that the voice has yet to reach."""
    start: float | None = None
    end: float = 0


class LiveWords:
    """Takes gesture tags out of a language model's text, and times them by its voice.

    `feed` takes the model's text and gives the voice's, `spoken` takes the voice's times, and
    `cues` gives the gestures. Keep one for a whole conversation. `bank` is a folder of gestures
    besides the built-in ones.
    """

    def __init__(self, *, bank: PathLike | None = None) -> None:
        self._bank = Bank.open(bank)
        self._held = ""
        self._unsaid = _UnsaidWords()
        self._tags: deque[tuple[GestureName, _WrittenWord]] = deque()
        self._begin_reply()

    @property
    def prompt(self) -> str:
        """A line for the system prompt, which lists the gestures and says how to call for them."""
        listed = " ".join(f"[{entry.name}] {entry.meaning}" for entry in self._bank.entries)
        return " ".join((_PROMPT + listed).split())

    def feed(self, text: str) -> str:
        """Take the reply's next piece, cut anywhere. Returns what the voice can say so far."""
        text = self._held + text
        certain, self._held = text[: settled(text)], text[settled(text) :]
        return self._read(certain)

    def flush(self) -> str:
        """End the reply. Returns the text after a bracket that never closed."""
        rest = self._read(self._held)
        self._begin_reply()
        return rest

    def spoken(self, text: str, start: float, end: float) -> None:
        """Say when the voice speaks its next letter, word or sentence, in stream time.

        Several words share the time by their length.
        """
        for word in spread([Passage(text.translate(_NO_BRACKETS), start, end)]).words:
            self._unsaid.hear(word)

    def cues(self) -> list[tuple[GestureName, float | None]]:
        """The name and time of each tag whose word has been spoken, once.

        The name carries the tag's options, which `stream.cue` honours. The time is None, for as
        soon as possible, if the reply had no words.
        """
        due = []
        while self._tags:
            name, word = self._tags[0]
            if word.unsaid or (word is self._word and word.start is None):
                break
            due.append((name, None if word.start is None else (word.start + word.end) / 2))
            self._tags.popleft()
        return due

    def interrupt(self) -> None:
        """Forget the text and tags that are waiting: the voice will not say them."""
        self._unsaid = _UnsaidWords()
        self._tags.clear()
        self._begin_reply()

    def _begin_reply(self) -> None:
        self._held = ""
        self._previous, self._after_tag = " ", False
        self._word, self._word_ended = _WrittenWord(), False
        """The word that a tag would belong to: the latest, or else the first to come."""

    def _read(self, text: str) -> str:
        said: list[str] = []
        for run, bracketed in runs(text):
            said += map(self._say, run)
            if not bracketed:
                continue
            self._end_word()
            if is_gesture(tag := tag_text(bracketed), self._bank):
                self._tags.append((_gesture(tag), self._word))
                self._after_tag = True
            else:
                said.append(bracketed)
                self._previous, self._after_tag = bracketed[-1], False
                # A voice may perform `[laughs]` and report no time for it, so it gets no gesture.
                if letters := bare(bracketed):
                    self._unsaid.extend(_WrittenWord(), letters)
        return "".join(said)

    def _say(self, character: str) -> str:
        """The character, with neither two spaces nor none where a tag stood between words."""
        space, spaced = "", self._previous.isspace()
        if self._after_tag and spaced and character == " ":
            return ""
        if letters := bare(character):
            space = " " * (self._after_tag and not spaced)
            if self._word_ended:
                self._word, self._word_ended = _WrittenWord(), False
            self._unsaid.extend(self._word, letters)
        elif character.isspace() or character in WORD_ENDS:
            self._end_word()
        self._previous, self._after_tag = character, False
        return space + character

    def _end_word(self) -> None:
        self._word_ended = bool(self._word.unsaid) or self._word.start is not None


def _gesture(tag: str) -> GestureName:
    """A model's mistake in an option should cost only the options."""
    try:
        return GestureName.parse(tag)
    except GesticulateError as error:
        _log.warning("left out the options of [%s]: %s", tag, error)
        return GestureName.parse(split_options(tag)[0])


class _UnsaidWords:
    """Follows a voice through written words, which it may spell out, cut up or skip.

    `words.matching` does better, but only with the end of the speech in hand.
    """

    def __init__(self) -> None:
        self._words: deque[_WrittenWord] = deque()
        self._misses = 0

    def extend(self, word: _WrittenWord, letters: str) -> None:
        if not word.unsaid:
            self._words.append(word)
        word.unsaid += letters

    def hear(self, heard: Word) -> None:
        letters, start, end = bare(heard.text), heard.start, heard.end
        if not (letters and self._words):
            return
        skipped = self._words_before(letters)
        if skipped is None:
            # As "twenty" stands for "25", and "five" then stands for nothing.
            if not self._misses or not self._words[0].unsaid.isalpha():
                self._take(len(self._words[0].unsaid), start, end)
            self._misses += 1
            return
        self._misses = 0
        for _ in range(skipped):
            self._take(len(self._words[0].unsaid), start, start)
        left, step = len(letters), (end - start) / len(letters)
        while left:
            count = min(left, len(self._words[0].unsaid))
            self._take(count, end - left * step, end - (left - count) * step)
            left -= count

    def _words_before(self, letters: str) -> int | None:
        """How many words come before these letters, if they are near."""
        reach = 1 + _SKIPS * (1 + self._misses)
        ahead = [word.unsaid for word in islice(self._words, max(reach, len(letters)))]
        if "".join(ahead).startswith(letters):
            return 0
        return ahead.index(letters) if letters in ahead[:reach] else None

    def _take(self, count: int, start: float, end: float) -> None:
        word = self._words[0]
        word.unsaid, word.end = word.unsaid[count:], end
        word.start = start if word.start is None else word.start
        if not word.unsaid:
            self._words.popleft()
