"""A recording made into a file. It runs in a process of its own, on files that a client chose."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gesticulate import formats
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike
from gesticulate.formats.options import WriteOptions
from gesticulate.runtime.model import load
from gesticulate.server.messages import RigChoice
from gesticulate.server.poser import poser_for

# FFmpeg's names for containers that hold their own sound. Playlists would open other files.
_CONTAINERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,"
    "nistsphere,ogg,w64,wav,wv"
)
_COUNTING_RATE = 1000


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
        _check_speech(self.speech, self.longest_seconds)
        poser = poser_for(self.rig) if self.rig else None
        if not poser:
            formats.check_target(self.target, WriteOptions.parse(**self.saving))
        motion = load(self.model).generate(self.speech, **self.making)
        if poser:
            content = {"ready": {"fps": FPS, **poser.describe()}, "poses": poser.frames(motion)}
            self.target.write_text(json.dumps(content, separators=(",", ":")), "utf-8")
        else:
            motion.save(self.target, **self.saving)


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
