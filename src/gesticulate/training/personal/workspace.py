"""MODEL.run, where a personal model is made, and from which an interrupted run goes on.

personal.json  the format's version, and a digest of what the run started from
.takes/        what is trained on. Hidden, as MODEL may be inside the user's folder of takes.
data/          those, prepared
model.run/     the training run
model/         its result, which becomes MODEL once the report is in it
"""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from gesticulate.arrays import Floats
from gesticulate.audio.prosody import RATE
from gesticulate.audio.wav import write_wav
from gesticulate.errors import GesticulateError
from gesticulate.files import check_vacant, explained, whole
from gesticulate.records import Record
from gesticulate.training.checkpoint import path_for
from gesticulate.training.personal.takes import Excerpt


class Origin(Record):
    FILE = "personal.json"
    KIND = "a run of `personalize`"
    FORMAT = 1

    digest: str

    @staticmethod
    def of(description: str, arrays: Iterable[Floats]) -> Origin:
        digest = hashlib.sha256(ascii(description).encode())
        for array in arrays:
            digest.update(array.tobytes())
        return Origin(format=Origin.FORMAT, digest=digest.hexdigest())


class Workspace:
    def __init__(self, output: Path, origin: Origin, resume: bool) -> None:
        self._output, self._folder = output, path_for(output).parent
        self._takes, self.data, self.model = (self._folder / n for n in (".takes", "data", "model"))
        with explained("write", self._folder):
            if not (self._folder / Origin.FILE).exists():
                check_vacant(self._folder)
            elif not resume:
                shutil.rmtree(self._folder)
            elif Origin.read(self._folder) != origin:
                raise GesticulateError(
                    f"{self._folder} holds an unfinished run with other takes or options: "
                    "go back to those, or add --restart"
                )
            self._folder.mkdir(exist_ok=True)
            origin.write(self._folder)

    def corpora(self, clips: Sequence[Excerpt], voices: Sequence[Path]) -> list[Path]:
        """A folder for each, so that `prepare` mixes up no names and sets no more aside."""
        if not self._takes.exists():
            with whole(self._takes) as draft:
                for number, clip in enumerate(clips):
                    folder = draft / f"take-{number}" / f"style={_as_filename(clip.style)}"
                    folder.mkdir(parents=True)
                    clip.motion.save(folder / f"{_as_filename(clip.name)}.npz")
                    if clip.samples is not None:
                        write_wav(folder / f"{_as_filename(clip.name)}.wav", clip.samples, RATE)
                for number, voice in enumerate(voices):
                    (folder := draft / f"voice-{number}").mkdir()
                    shutil.copyfile(voice, folder / voice.name)
        return sorted(self._takes.iterdir())

    def deliver(self) -> None:
        with whole(self._output) as draft:
            shutil.copytree(self.model, draft)
        with explained("remove", self._folder):
            shutil.rmtree(self._folder)


def _as_filename(name: str) -> str:
    return name.replace("\\", "_")  # `printable` writes escapes, which Windows takes for folders
