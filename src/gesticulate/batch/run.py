"""From files to files: one recording, or a game's whole dialogue."""

import logging
import os
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from gesticulate import formats
from gesticulate.batch.ledger import Ledger
from gesticulate.batch.lines import Line, lines_into, takes_of
from gesticulate.batch.maker import Maker, Outcome
from gesticulate.batch.table import with_notes
from gesticulate.cues.cue import write_cues
from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike, check_writable, explained, identity, protect_inputs
from gesticulate.formats.options import Retaken, WriteOptions
from gesticulate.progress import Progress, unwatched
from gesticulate.runtime.model import Model, load
from gesticulate.runtime.options import CLIPS, Options

_SAVING = ("avatar", "animation_only", "close_up", "fps", "exclude", "map")
_log = logging.getLogger(__name__)


def generate(
    speech: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    format: str | None = None,
    takes: int = 1,
    skip_done: bool = False,
    overwrite: bool = False,
    table: PathLike | None = None,
    transcript: PathLike | None = None,
    save_cues: PathLike | None = None,
    model: Model | PathLike | None = None,
    device: str = "cpu",
    progress: Progress = unwatched,
    report: Callable[[Outcome], object] = lambda outcome: None,
    **keywords: Any,
) -> list[Outcome]:
    """Write gestures for a recording to a file, or with `format` for many into a folder.

    speech      files, and folders of them
    format      a suffix. Each clip then has its recording's name, and a seed of its own.
    takes       so many alternatives for each: NAME_take1 with the seed, NAME_take2 with the next
    skip_done   leave a clip that was made from the same recording, transcript and options
    overwrite   with `format`, also replace files that no run wrote, or that were edited since
    table       a CSV or XLSX file with each recording's own mood, energy, style, seed, look, cues
    transcript  with `format`, each recording's is found by name, beside it or in this folder
    save_cues   a file for the cues that were used
    report      called as each clip is made or fails, in order
    keywords    those of `Model.generate` and `Motion.save`

    If some recordings fail, the rest are made before the error is raised.
    """
    paths = [Path(speech)] if isinstance(speech, str | os.PathLike) else list(map(Path, speech))
    words, output = None if transcript is None else Path(transcript), Path(output)
    named = [keywords.get(key) for key in ("avatar", "map", *CLIPS)]
    writing = WriteOptions.parse(**{key: keywords.pop(key) for key in _SAVING if key in keywords})
    options = Options.parse(transcript=words, **keywords)
    clip = keywords.get("retake")
    if options.between and str(clip).lower().endswith((".glb", ".gltf")):
        writing = replace(writing, retaken=Retaken(Path(str(clip)), *options.between))
    lines = _lines(paths, output, format, words)
    loaded = model if isinstance(model, Model) else load(model, device=device)
    loaded.check(options)
    if table:
        lines = with_notes(lines, Path(table), lambda own: loaded.check(replace(options, **own)))
    lines = [take for line in lines for take in takes_of(line, takes)]
    if save_cues and len(lines) > 1:
        raise GesticulateError("cues can be saved for only one recording and take at a time")

    inputs = [table, *named, *(options.bank.files if options.bank else ())]
    inputs += [path for line in lines for path in (line.speech, line.transcript)]
    protect_inputs(outputs := _distinct_outputs(lines), [*inputs, *options.cue_files])
    if save_cues:  # it may be a file that the cues were read from
        check_writable(Path(save_cues), [*inputs, *outputs])
    first = lines[0].output
    if format:
        formats.check_suffix(first)
        with explained("write", output):
            output.mkdir(parents=True, exist_ok=True)
    formats.check_target(output / first.name if format else first, writing)
    if found := formats.describe_face(first, writing):
        _log.info(found)

    ledger = Ledger(output if format else output.parent) if format or skip_done else None
    maker, outcomes = Maker(loaded, options, writing, ledger, skip_done, overwrite), []
    with closing(maker.make_all(lines, progress)) as made:
        for outcome in filter(None, made):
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
    speech: list[Path], output: Path, format: str | None, transcript: Path | None
) -> list[Line]:
    if not speech:
        raise GesticulateError("give at least one recording")
    if format:
        return lines_into(output, f".{format.lstrip('.')}", speech, transcript)
    if len(speech) > 1 or speech[0].is_dir() or output.is_dir():
        raise GesticulateError("to write into a folder, give --format, as in --format glb")
    return [Line(speech[0], output, transcript)]


def _distinct_outputs(lines: list[Line]) -> list[Path]:
    """The lines' outputs, of which no two may be one file."""
    makers: dict[object, Line] = {}
    for line in lines:
        if (first := makers.setdefault(identity(line.output), line)) is not line:
            raise GesticulateError(
                f"{first.speech} and {line.speech} would both become {line.output}"
            )
    return [line.output for line in lines]


def _named(outcome: Outcome) -> Outcome:
    """The outcome with its recording's name in any error, as it needs among many."""
    speech, error = str(outcome.line.speech), outcome.error
    if error is None or speech in str(error):
        return outcome
    return Outcome(outcome.line, error=GesticulateError(f"{speech}: {error}"))
