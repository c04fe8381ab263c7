"""From files to files: one recording, or a game's whole dialogue."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gesticulate import formats
from gesticulate.audio.prosody import RATE
from gesticulate.batch.lines import Line, lines_into, takes_of
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue, write_cues
from gesticulate.devices import thread_count
from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike, check_writable, explained
from gesticulate.formats.options import WriteOptions
from gesticulate.motion import Motion
from gesticulate.progress import Progress, unwatched
from gesticulate.runtime.model import Model, load
from gesticulate.runtime.options import Options
from gesticulate.words import Tag
from gesticulate.words.transcripts import read_transcript

MAX_WORKERS = 4
"""Half of a short line's time is Python's, so more threads would only wait for each other."""
_SAVING = ("avatar", "animation_only", "fps", "exclude", "map")


@dataclass(frozen=True)
class Outcome:
    line: Line
    cues: tuple[Cue, ...] = ()
    error: GesticulateError | None = None


def generate(
    speech: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    format: str | None = None,
    seed: int = 0,
    takes: int = 1,
    skip_done: bool = False,
    transcript: PathLike | None = None,
    save_cues: PathLike | None = None,
    model: Model | PathLike | None = None,
    device: str = "cpu",
    progress: Progress = unwatched,
    report: Callable[[Outcome], object] = lambda outcome: None,
    **options: Any,
) -> list[Outcome]:
    """Write gestures for a recording to a file, or with `format` for many into a folder.

    speech      files, and folders of them
    format      a suffix. Each clip then has its recording's name, and a seed from that and `seed`.
    takes       so many alternatives for each: NAME_take1 with the seed, NAME_take2 with the next
    skip_done   leave a clip that is there, unless its recording or transcript is newer
    transcript  with `format`, each recording's is found by name, beside it or in this folder
    save_cues   a file for the cues that were used
    report      called as each clip is made or fails, in order
    options     those of `Model.generate` and `Motion.save`

    If some recordings fail, the rest are made before the error is raised.
    """
    Options(seed=seed)
    paths = [Path(speech)] if isinstance(speech, str | os.PathLike) else list(map(Path, speech))
    words = None if transcript is None else Path(transcript)
    lines = _lines(paths, Path(output), format, seed, words)
    lines = [take for line in lines for take in takes_of(line, takes)]
    if save_cues and len(lines) > 1:
        raise GesticulateError("cues can be saved for only one recording and take at a time")
    _check_distinct(lines, save_cues, [options.get(k) for k in ("avatar", "map", "continue_from")])

    writing = WriteOptions.parse(**{name: options.pop(name) for name in _SAVING if name in options})
    if format:
        formats.check_suffix(lines[0].output)
        _make_folder(Path(output))
    formats.check_target(Path(output, lines[0].output.name) if format else lines[0].output, writing)
    if save_cues:
        check_writable(Path(save_cues))
    loaded = model if isinstance(model, Model) else load(model, device=device)
    maker = _Maker(loaded, _opened(options), writing, asked=words)

    waiting, outcomes = [line for line in lines if not (skip_done and line.is_done)], []
    with closing(maker.make_all(waiting, progress)) as made:
        for outcome in made:
            if outcome.error and len(lines) == 1:
                raise outcome.error
            outcomes.append(_named(outcome))
            report(outcomes[-1])
    if errors := [outcome.error for outcome in outcomes if outcome.error]:
        raise GesticulateError(f"{len(errors)} of {len(lines)} failed, the first with: {errors[0]}")
    if save_cues and outcomes:
        write_cues(Path(save_cues), outcomes[0].cues)
    return outcomes


def _lines(
    speech: list[Path], output: Path, format: str | None, seed: int, transcript: Path | None
) -> list[Line]:
    if not speech:
        raise GesticulateError("give at least one recording")
    if format:
        return lines_into(output, f".{format.lstrip('.')}", speech, seed, transcript)
    if len(speech) > 1 or speech[0].is_dir() or output.is_dir():
        raise GesticulateError("to write into a folder, give --format, as in --format glb")
    return [Line(speech[0], output, seed, transcript)]


def _check_distinct(lines: list[Line], cues: PathLike | None, others: list[object]) -> None:
    """No output may be an input, or another output."""
    read = [*others, *(path for line in lines for path in (line.speech, line.transcript))]
    used = {os.path.realpath(path) for path in read if isinstance(path, str | os.PathLike)}
    sources: dict[Path, Path] = {}
    for line in lines:
        if (first := sources.get(line.output)) is not None:
            raise GesticulateError(f"{first} and {line.speech} would both become {line.output}")
        sources[line.output] = line.speech
    for target in filter(None, (*sources, cues)):
        if (real := os.path.realpath(target)) in used:
            raise GesticulateError(f"{target} is in use; choose another name for the output")
        used.add(real)


def _named(outcome: Outcome) -> Outcome:
    """Among many, an error must say whose it is."""
    speech, error = str(outcome.line.speech), outcome.error
    if error is None or speech in str(error):
        return outcome
    return Outcome(outcome.line, error=GesticulateError(f"{speech}: {error}"))


def _make_folder(folder: Path) -> None:
    with explained("write", folder):
        folder.mkdir(parents=True, exist_ok=True)


def _opened(options: dict[str, Any]) -> dict[str, Any]:
    """With what every line would read for itself read once."""
    if options.get("bank") is not None:
        options["bank"] = Bank.open(options["bank"])
    if isinstance(options.get("continue_from"), str | os.PathLike):
        options["continue_from"] = Motion.load(options["continue_from"])
    if isinstance(options.get("cues"), Iterator):
        options["cues"] = list(options["cues"])
    return options


class _Stopped(Exception):
    """Raised through a progress report, to leave work that is under way."""


@dataclass(frozen=True)
class _Maker:
    model: Model
    making: dict[str, Any]
    writing: WriteOptions
    asked: Path | None
    """The transcript, or the folder of them, that the user named."""
    _listening: threading.Lock = field(default_factory=threading.Lock)
    """Recognisers and tokenizers serve one thread at a time."""

    @property
    def _needs_words(self) -> bool:
        return self.model.needs_words or self.making.get("gestures", "off") != "off"

    def make_all(self, lines: Sequence[Line], progress: Progress) -> Generator[Outcome]:
        if len(lines) < 2:
            yield from (self._make(line, progress) for line in lines)
            return
        stopping = threading.Event()

        def watch(stage: str, done: float) -> None:
            if stopping.is_set():
                raise _Stopped

        self._check_options()
        pool = ThreadPoolExecutor(min(thread_count(), MAX_WORKERS))
        try:
            for done, outcome in enumerate(pool.map(lambda line: self._make(line, watch), lines)):
                progress("Gesturing", (done + 1) / len(lines))
                yield outcome
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)

    def _check_options(self) -> None:
        """Start on silence and stop at once, so that a bad option is one error and not 500."""

        def stop(stage: str, done: float) -> None:
            raise _Stopped

        with suppress(_Stopped):
            self.model.generate(([0.0], RATE), **self.making, progress=stop)

    def _uses(self, transcript: Path) -> bool:
        """Aligning text takes a hundred times as long as gesturing, and only tags would need it."""
        if self._needs_words or transcript == self.asked:
            return True
        tags = _tags(transcript)
        if self.asked or not tags:
            return bool(tags)
        # Nobody asked for this file, and its brackets may be an actor's, as in [sighs].
        bank = Bank.open(self.making.get("bank"))
        return any(tag.name in bank for tag in tags)

    def _make(self, line: Line, progress: Progress) -> Outcome:
        try:
            words = line.transcript if line.transcript and self._uses(line.transcript) else None
            with self._listening if words or self._needs_words else nullcontext():
                motion = self.model.generate(
                    line.speech, seed=line.seed, transcript=words, **self.making, progress=progress
                )
            _make_folder(line.output.parent)
            writing = replace(self.writing, audio=motion.audio, progress=progress)
            formats.write(line.output, motion.animation, writing)
        except GesticulateError as error:
            return Outcome(line, error=error)
        return Outcome(line, motion.cues)


def _tags(transcript: Path) -> list[Tag]:
    try:
        return read_transcript(transcript).tags
    except GesticulateError:
        # A file of the same name may be a game's own JSON, but a broken script must not lose tags.
        with explained("read", transcript):
            if transcript.suffix.lower() == ".json" or b"[" not in transcript.read_bytes():
                return []
        raise
