"""Which gestures to make, and when: from cues, from tags in a transcript, and from its words."""

import os
from collections.abc import Iterable
from functools import cached_property

from gesticulate.audio.source import Audio
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue, read_cues
from gesticulate.cues.tags import tags_to_cues
from gesticulate.files import PathLike
from gesticulate.progress import Progress
from gesticulate.words import Transcript

type CuesLike = Iterable[Cue | str] | PathLike
"""Cues, text such as "wave@3.2" for each, or a file of them."""
CLEARANCE_SECONDS = 1.5


class Direction:
    """Checks what it can at once, and leaves recognition and alignment until they are needed."""

    def __init__(
        self,
        audio: Audio,
        cues: CuesLike,
        transcript: PathLike | None,
        gestures: str,
        bank: PathLike | Bank | None,
        llm: dict[str, str | None],
        device: str,
        progress: Progress,
    ) -> None:
        self._audio, self._transcript = audio, transcript
        self._method, self._llm, self._device, self._progress = gestures, llm, device, progress
        if isinstance(cues, str | os.PathLike):
            cues = read_cues(cues)
        self._given = [Cue.parse(cue) if isinstance(cue, str) else cue for cue in cues]
        # Opened now, so that a bad one is refused even if no cue needs it.
        self._bank = None if bank is None else Bank.open(bank)
        for cue in self._given:
            self.bank.clip(cue.name, cue.hand)
        if gestures != "off" or any(llm.values()):
            from gesticulate.cues.tagging import check_method

            check_method(gestures, **llm)

    @cached_property
    def bank(self) -> Bank:
        return Bank.open(self._bank)

    @cached_property
    def transcript(self) -> Transcript:
        from gesticulate.words.timing import timed_transcript

        return timed_transcript(self._audio, self._transcript, self._progress, self._device)

    def cues(self) -> list[Cue]:
        """In order of time. Those that the user asked for keep chosen ones away."""
        asked = list(self._given)
        if self._transcript is not None:
            asked += tags_to_cues(self.transcript.tags, self.bank)
        chosen = []
        if self._method != "off":
            from gesticulate.cues.tagging import choose_gestures

            tags = choose_gestures(
                self.transcript.words, self.bank.entries, self._method, **self._llm
            )
            chosen = [
                Cue(tag.name, tag.at)
                for tag in tags
                if all(abs(tag.at - cue.at) > CLEARANCE_SECONDS for cue in asked)
            ]
        return sorted(dict.fromkeys(asked + chosen), key=lambda cue: cue.at)
