"""Making the clips of a run, several at once."""

import logging
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from gesticulate import formats
from gesticulate.batch.ledger import Ledger, digest
from gesticulate.batch.lines import Line
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue
from gesticulate.cues.tags import is_gesture
from gesticulate.devices import thread_count
from gesticulate.errors import GesticulateError
from gesticulate.files import check_writable, explained, whole
from gesticulate.formats.options import WriteOptions
from gesticulate.progress import Progress, unwatched
from gesticulate.runtime.model import Model
from gesticulate.runtime.options import Options
from gesticulate.words import Tag
from gesticulate.words.transcripts import read_transcript

MAX_WORKERS = 4
"""Half of a short line's time is Python's, so more threads would only wait for each other."""
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    line: Line
    cues: tuple[Cue, ...] = ()
    error: GesticulateError | None = None


class _Stopped(Exception):
    """Raised through a progress report, to leave work that is under way."""


@dataclass(frozen=True)
class Maker:
    model: Model
    options: Options
    writing: WriteOptions
    ledger: Ledger | None
    """Without one, any file at a line's output is replaced."""
    skip_done: bool
    overwrite: bool
    _listening: threading.Lock = field(default_factory=threading.Lock)
    """Recognisers and tokenizers serve one thread at a time."""

    def make_all(self, lines: Sequence[Line], progress: Progress) -> Generator[Outcome | None]:
        """Each line's outcome, in order; None for one that was left as it is."""
        if len(lines) < 2:
            yield from (self._try(line, progress) for line in lines)
            return
        stopping = threading.Event()

        def watch(stage: str, done: float) -> None:
            if stopping.is_set():
                raise _Stopped

        pool = ThreadPoolExecutor(min(thread_count(), MAX_WORKERS))
        try:
            for done, outcome in enumerate(pool.map(lambda line: self._try(line, watch), lines)):
                progress("Gesturing", (done + 1) / len(lines))
                yield outcome
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)

    def _try(self, line: Line, progress: Progress) -> Outcome | None:
        try:
            recipe = self._recipe(line) if self.ledger else ""
            return self._make(line, recipe, progress) if self._is_due(line, recipe) else None
        except GesticulateError as error:
            return Outcome(line, error=error)

    def _is_due(self, line: Line, recipe: str) -> bool:
        """Whether to make the clip. Refuses to replace a file that no run wrote as it is."""
        if not (self.ledger and line.output.is_file()):
            return True
        recipes, latest = (
            self.ledger.recipes_of(line.output),
            self.ledger.latest_recipe(line.output),
        )
        if self.skip_done and recipe in (recipes or [latest]):
            return False
        if recipes or self.overwrite:
            return True
        what = "was edited since it was written" if latest else "was not written by a folder run"
        problem = f"{line.output} {what}; move it, or replace it with --overwrite"
        if self.skip_done and not latest:
            _log.warning(problem)
            return False
        raise GesticulateError(problem)

    def _make(self, line: Line, recipe: str, progress: Progress) -> Outcome:
        words = line.transcript if line.transcript and self._uses(line.transcript) else None
        offset = self.options.seed_offset + line.seed_offset
        options = replace(self.options, transcript=words, seed_offset=offset, **line.notes)
        with self._listening if words or self._needs_words else nullcontext():
            motion = self.model.perform(line.speech, options, progress)
        with explained("write", line.output.parent):
            line.output.parent.mkdir(parents=True, exist_ok=True)
        check_writable(line.output)
        writing = replace(self.writing, audio=motion.audio, progress=progress)
        with whole(line.output) as draft:
            formats.write(draft, motion.animation, motion.face, writing)
            if self.ledger:
                self.ledger.add(line.output, draft, recipe)
        return Outcome(line, motion.cues)

    def _recipe(self, line: Line) -> str:
        """A digest of all that the clip is made from."""
        return digest(
            [self._shared_recipe, line.speech, line.transcript, line.seed_offset, line.notes]
        )

    @cached_property
    def _shared_recipe(self) -> str:
        writing = replace(self.writing, progress=unwatched)
        return digest([self.model.files, replace(self.options, transcript=None), writing])

    @property
    def _needs_words(self) -> bool:
        return self.model.needs_words or self.options.gestures != "off"

    def _uses(self, transcript: Path) -> bool:
        """Aligning text takes a hundred times as long as gesturing, and only tags would need it."""
        asked = self.options.transcript
        if self._needs_words or transcript == asked:
            return True
        tags = _tags(transcript)
        if asked or not tags:
            return bool(tags)
        # Nobody asked for this file, and its brackets may be an actor's, as in [sighs].
        bank = Bank.open(self.options.bank)
        return any(is_gesture(tag.name, bank) for tag in tags)


def _tags(transcript: Path) -> list[Tag]:
    try:
        return read_transcript(transcript).tags
    except GesticulateError:
        # A file of the same name may be a game's own JSON, but a broken script must not lose tags.
        with explained("read", transcript):
            if transcript.suffix.lower() == ".json" or b"[" not in transcript.read_bytes():
                return []
        raise
