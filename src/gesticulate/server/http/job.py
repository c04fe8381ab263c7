"""A recording made into a file. It runs in a process of its own, on files that a client chose."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from gesticulate import formats
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.errors import GesticulateError
from gesticulate.files import DEMO_SPEECH, PathLike, check_writable
from gesticulate.formats.options import WriteOptions
from gesticulate.runtime.model import Model, load
from gesticulate.server.rigs import RigChoice, poser_for

# FFmpeg's names for containers that hold their own sound. Playlists would open other files.
_CONTAINERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,"
    "nistsphere,ogg,w64,wav,wv"
)
_COUNTING_RATE = 1000
_load_once: Callable[..., Model] = cache(load)


@dataclass(frozen=True)
class Job:
    model: PathLike | None
    speech: Path
    longest_seconds: float
    target: Path
    making: dict[str, Any]
    """Keywords of `Model.generate`."""
    saving: dict[str, Any]
    """Keywords of `Motion.save`."""
    rig: RigChoice | None
    """If there is one, the file is its poses as JSON."""

    def __call__(self) -> None:
        # Temporary files are then removed with the upload, even if this process is killed.
        tempfile.tempdir = os.environ["TMPDIR"] = str(self.target.parent)
        check_writable(self.target, [self.speech, *self.making.values(), *self.saving.values()])
        _check_speech(self.speech, self.longest_seconds)
        poser = poser_for(self.rig) if self.rig else None
        if not poser:
            formats.check_target(self.target, WriteOptions.parse(**self.saving))
        motion = _load_once(self.model).generate(self.speech, **self.making)
        if poser:
            content = {
                "ready": {"fps": FPS, **poser.describe()},
                "poses": poser.pose(motion).as_lists(),
            }
            self.target.write_bytes(to_json(content))
        else:
            motion.save(self.target, **self.saving)


def warm_up(model: PathLike | None, bank: PathLike | None) -> None:
    """Do all that is slow only in a process's first job: imports, the model and the mannequin."""
    _check_speech(DEMO_SPEECH, float("inf"))
    with suppress(GesticulateError):  # a job will report it
        motion = _load_once(model).generate(DEMO_SPEECH, bank=bank)
        with tempfile.TemporaryDirectory() as folder:
            motion[:2].save(Path(folder, "motion.glb"))


def _check_speech(path: Path, longest_seconds: float) -> None:
    import av

    try:
        av.open(str(path), container_options={"format_whitelist": _CONTAINERS}).close()
    except av.FFmpegError as error:
        raise GesticulateError(f"{path} is not an audio or video file") from error
    samples = 0
    for block in Audio.open(path).blocks(_COUNTING_RATE):  # a header may understate the length
        samples += len(block)
        if samples > longest_seconds * _COUNTING_RATE:
            raise GesticulateError(f"{path} is longer than the limit of {longest_seconds:g} s")
