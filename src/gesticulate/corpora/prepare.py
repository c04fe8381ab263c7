"""`data prepare`: corpora in, one prepared folder out."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.conditions.analysis import Analysis
from gesticulate.conditions.features import Features
from gesticulate.corpora.conversion import Conversion, Unusable
from gesticulate.corpora.output import claimed, find_manifest
from gesticulate.corpora.prepared import TAKES, CorpusIndex, Take
from gesticulate.corpora.recording import Skipped
from gesticulate.corpora.selection import Selected, Speakers, select
from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.files import PathLike
from gesticulate.presets import find_preset
from gesticulate.progress import Progress, unwatched

MAX_THREADS = 8


@dataclass(frozen=True)
class Report:
    takes: list[Take]
    skipped: list[Skipped]
    """Takes that are not in the data, and transcripts that were not used."""


def prepare(
    corpora: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    preset: str | None = None,
    set: Mapping[str, Any] = {},
    speakers: Speakers = None,
    additional: bool = False,
    device: str = "cpu",
    progress: Progress = unwatched,
) -> Report:
    """Convert corpora to the folder that `train` reads. What it already holds is not done again.

    preset, set  the settings to compute features for, as `train` takes them
    speakers     of BEAT's and BEAT2's speakers, only these: numbers or names
    additional   train on BEAT2's additional split too
    device       where pretrained encoders and Whisper run
    """
    settings, folder = find_preset(preset or "compact").changed(set), Path(output)
    sources = list(map(Path, [corpora] if isinstance(corpora, str | os.PathLike) else corpora))
    if not sources:
        raise GesticulateError("name at least one corpus")
    earlier = find_manifest(folder)
    chosen, skipped = select(sources, speakers, additional, {t.key: t.split for t in earlier.takes})
    if device != "cpu":
        with needs_extra("speech"):
            from gesticulate.devices import torch_device
        torch_device(device)
    features = Features(settings)
    if any(choice.recording.audio for choice in chosen):
        # Now, so that an encoder that is missing is reported before the long work.
        features.of_sound(Analysis(Audio.open((np.zeros(RATE), RATE)), device=device))
    pretrained = settings.conditions.audio_encoder not in ("prosody", "waveform")
    threads = min(MAX_THREADS, os.cpu_count() or 1)

    def convert(choice: Selected) -> tuple[Take, Conversion] | Skipped:
        conversion = Conversion(choice.recording, folder / TAKES / choice.recording.key)
        try:
            return _take(choice, conversion.convert()), conversion
        except Unusable as error:
            return Skipped(choice.name, str(error))

    def complete(job: tuple[Take, Conversion]) -> Skipped | None:
        take, conversion = job
        problem = conversion.transcribe(features.needs_words, device)
        conversion.add_features(features, device)
        return Skipped(f"the transcript of {take.name}", problem) if problem else None

    with claimed(folder, earlier):
        results = _each(convert, chosen, threads, "Converting", progress)
        skipped += [result for result in results if isinstance(result, Skipped)]
        jobs = [result for result in results if not isinstance(result, Skipped)]
        if not jobs:
            raise GesticulateError(f"no take is usable; {skipped[-1].name}: {skipped[-1].reason}")
        if pretrained or features.needs_words:
            threads = 1  # torch uses every core by itself
        skipped += filter(None, _each(complete, jobs, threads, "Computing features", progress))
        names = sorted({*earlier.features, *features.names.values()})
        names = [name for name in names if all(conversion.has(name) for _, conversion in jobs)]
        takes = [take for take, _ in jobs]
        CorpusIndex(format=CorpusIndex.FORMAT, takes=takes, features=names).write(folder)
    listed = {choice.recording.key for choice in chosen}
    reason = "prepared earlier, but not named this time"
    return Report(
        takes, skipped + [Skipped(t.name, reason) for t in earlier.takes if t.key not in listed]
    )


def _take(choice: Selected, frames: int) -> Take:
    recording = choice.recording
    return Take(
        name=choice.name,
        key=recording.key,
        split=choice.split,
        frames=frames,
        style=recording.style,
        has_motion=bool(recording.motion),
        has_audio=bool(recording.audio),
    )


def _each[Item, Result](
    work: Callable[[Item], Result],
    items: Sequence[Item],
    threads: int,
    stage: str,
    progress: Progress,
) -> list[Result]:
    """In threads: processes would run a user's script again on Windows and macOS."""
    pool, results = ThreadPoolExecutor(threads), []
    try:
        for result in pool.map(work, items) if threads > 1 else map(work, items):
            results.append(result)
            progress(stage, len(results) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
