"""A model's motion for the speech of a corpus's test split."""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from gesticulate.corpora.layouts.beat import with_speaker
from gesticulate.corpora.prepared import WORDS, Prepared
from gesticulate.corpora.recording import Recording, printable
from gesticulate.corpora.selection import Speakers, select, wanted_speakers
from gesticulate.errors import GesticulateError
from gesticulate.evaluation.clips import LazyClip, is_prepared
from gesticulate.files import PathLike, explained, whole
from gesticulate.motion import Motion
from gesticulate.progress import Progress
from gesticulate.runtime.folder import DEFAULT_MODEL, ModelFolder
from gesticulate.runtime.model import Model, load

NAMES_SHOWN = 5


@dataclass(frozen=True)
class CorpusRun:
    """What the model `name` made for each test take, beside the real takes."""

    name: str
    made: list[LazyClip]
    real: list[LazyClip]
    warnings: list[str]

    def save(self, folder: Path) -> None:
        """Write the motion into a new folder, named as the BEAT2 benchmark's code expects."""
        with whole(folder) as draft:
            draft.mkdir()
            for clip in self.made:
                clip.read().save(draft / f"{clip.name.replace('/', '_')}_output.npz")


def run_on_corpus(
    model: PathLike | None,
    data: Path,
    speakers: Speakers,
    seed: int,
    device: str,
    settings: Mapping[str, object],
    progress: Progress,
) -> CorpusRun:
    takes, warnings = _test_split(data, speakers)
    name = printable(Path(model or DEFAULT_MODEL).resolve().name)
    # Takes that share a name get their folders in front of it, which differ between corpora.
    known = {take.rpartition("/")[2] for take in ModelFolder.read(model).manifest.trained_on}
    if seen := [take.name for take in takes if take.name.rpartition("/")[2] in known]:
        listed = ", ".join(seen[:NAMES_SHOWN]) + ", ..." * (len(seen) > NAMES_SHOWN)
        warnings.append(
            f"{name} was trained on {len(seen)} of these {len(takes)} test takes ({listed}), "
            "so its scores on them are no test"
        )
    loaded, made = load(model, device=device), []
    for index, take in enumerate(takes):
        # One seed for all would give every take the same noise.
        made.append(_perform(loaded, take, seed + index, settings))
        progress("Gesturing", len(made) / len(takes))
    return CorpusRun(name, made, takes, warnings)


def _test_split(data: Path, speakers: Speakers) -> tuple[list[LazyClip], list[str]]:
    """The test takes that have motion and sound, and a warning for each without sound."""
    if is_prepared(data):
        prepared = Prepared.open(data)
        clips = [LazyClip.of_take(prepared, take) for take in prepared.takes if take.has_motion]
    else:
        clips = [
            replace(LazyClip.of_recording(recording), name=name, split=split)
            for recording, name, split in select([data], None, False, {})[0]
            if recording.motion
        ]
    recordings = [with_speaker(Recording(Path(clip.name))) for clip in clips]
    wanted = wanted_speakers(speakers, recordings)
    tests = [
        clip
        for clip, recording in zip(clips, recordings, strict=True)
        if clip.split == "test" and (not wanted or wanted.intersection(recording.speaker))
    ]
    if not any(clip.audio for clip in tests):
        whose = " of these speakers" if wanted else ""
        raise GesticulateError(f"{data} has no test take{whose} with both motion and audio")
    warnings = [f"no audio pairs with {c.place}, so it is left out" for c in tests if not c.audio]
    return sorted((clip for clip in tests if clip.audio), key=lambda clip: clip.name), warnings


def _perform(model: Model, take: LazyClip, seed: int, settings: Mapping[str, object]) -> LazyClip:
    """Generate for a take's speech, in its style if the model has it, cut to its length."""
    assert take.audio
    style = take.style if take.style in model.styles else None
    words = take.transcript if model.needs_words else None
    with tempfile.TemporaryDirectory() as scratch:
        words = words and as_transcript(words, Path(scratch))
        made = model.generate(take.audio(), seed=seed, style=style, transcript=words, set=settings)
    frames = len(take.read())
    motion = Motion(made.poses[:frames], made.trans[:frames])
    return replace(take, place=f"the motion made for {take.name}", read=lambda: motion)


def as_transcript(path: Path, scratch: Path) -> Path:
    """Prepared data keeps its words in a form of its own, which is rewritten as Whisper's."""
    if path.name != WORDS:
        return path
    with explained("read", path):
        words = json.loads(path.read_bytes())
    entries = [{"word": text, "start": start, "end": end} for text, start, end in words]
    (scratch / WORDS).write_text(json.dumps(entries), "utf-8")
    return scratch / WORDS
