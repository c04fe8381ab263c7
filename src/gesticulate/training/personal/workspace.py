"""MODEL.run, where a personal model is made, and from which an interrupted run goes on.

personal.json  the format's version, and the options that the run started with
.takes/        what is trained on. Hidden, as MODEL may be inside the user's folder of takes.
data/          those, prepared
model.run/     the training run
model/         its result, which becomes MODEL once the report is in it
"""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.audio.wav import write_wav
from gesticulate.errors import GesticulateError
from gesticulate.files import check_vacant, explained, whole
from gesticulate.motion import Motion
from gesticulate.records import Record
from gesticulate.training.checkpoint import path_for
from gesticulate.training.personal.takes import Excerpt

GENERATED = "generated idling"
"""The name of the one take that is not the user's."""
_SAME_POSES = 0.05
"""Mean radians. A release may read one file a little differently from the last."""


class Origin(Record):
    FILE = "personal.json"
    KIND = "a run of `personalize`"
    FORMAT = 2

    options: dict[str, str] | None
    """Those that the user gave. Format 1 did not keep them."""

    @classmethod
    def upgrade(cls, stored: dict[str, Any], version: int) -> None:
        stored.pop("digest")
        stored["options"] = None


class Workspace:
    def __init__(self, output: Path, resume: bool) -> None:
        self._output, self._folder = output, path_for(output).parent
        self._takes, self.data, self.model = (self._folder / n for n in (".takes", "data", "model"))
        with explained("write", self._folder):
            if not (self._folder / Origin.FILE).exists():
                check_vacant(self._folder)
            elif not resume:
                shutil.rmtree(self._folder)

    def begin(
        self, options: dict[str, str], clips: Sequence[Excerpt], voices: Sequence[Path]
    ) -> None:
        """Note what the run starts from, or check that an unfinished one started from the same."""
        if (self._folder / Origin.FILE).exists():
            same = Origin.read(self._folder).options in (options, None)
            if not same or (self._takes.exists() and not self._holds(clips, voices)):
                raise GesticulateError(
                    f"{self._folder} holds an unfinished run with other takes or options: "
                    "go back to those, or add --restart"
                )
        with explained("write", self._folder):
            self._folder.mkdir(exist_ok=True)
        Origin(format=Origin.FORMAT, options=options).write(self._folder)

    def corpora(self, clips: Sequence[Excerpt], voices: Sequence[Path]) -> list[Path]:
        """A folder for each, so that `prepare` mixes up no names and sets no more aside."""
        if not self._takes.exists():
            with whole(self._takes) as draft:
                for number, clip in enumerate(clips):
                    (take := draft / _place(number, clip)).parent.mkdir(parents=True)
                    clip.motion.save(take)
                    if clip.samples is not None:
                        write_wav(take.with_suffix(".wav"), clip.samples, RATE)
                for number, voice in enumerate(voices):
                    (folder := draft / f"voice-{number}").mkdir()
                    shutil.copyfile(voice, folder / voice.name)
        return sorted(self._takes.iterdir())

    def deliver(self) -> None:
        with whole(self._output) as draft:
            shutil.copytree(self.model, draft)
        with explained("remove", self._folder):
            shutil.rmtree(self._folder)

    def _holds(self, clips: Sequence[Excerpt], voices: Sequence[Path]) -> bool:
        """Whether these are the takes and voices that were copied here."""
        kept = {path for path in self._takes.glob("take-*/*/*.npz") if path.stem != GENERATED}
        given = {self._takes / _place(number, clip): clip for number, clip in enumerate(clips)}
        names = sorted(path.name for path in self._takes.glob("voice-*/*"))
        if kept != given.keys() or names != sorted(voice.name for voice in voices):
            return False
        return all(_is_copy(path, clip) for path, clip in given.items())


def _is_copy(path: Path, clip: Excerpt) -> bool:
    poses = Motion.load(path).poses
    if len(poses) != len(clip) or np.abs(poses - clip.motion.poses).mean() > _SAME_POSES:
        return False
    if clip.samples is None:
        return True
    kept = Audio.open(path.with_suffix(".wav")).samples(RATE)
    return len(kept) == len(clip.samples) and np.corrcoef(kept, clip.samples)[0, 1] > 0.99


def _place(number: int, clip: Excerpt) -> Path:
    # `printable` writes escapes, which Windows takes for folders.
    style, name = (text.replace("\\", "_") for text in (clip.style, clip.name))
    return Path(f"take-{number}", f"style={style}", f"{name}.npz")
