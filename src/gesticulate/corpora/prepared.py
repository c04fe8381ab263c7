"""The prepared-data folder. Reading it needs no audio library, and no more memory for more takes.

corpus.json               the format's version, the takes, and the features that they all have
takes/KEY/source.json     which files the take was made from
takes/KEY/motion.npz      SMPL-X at 30 fps, if it has motion
takes/KEY/audio.npy       mono, 16 kHz, 16 bits, if it has sound
takes/KEY/words.json      a list of [text, start, end], if its words are known
takes/KEY/FEATURE.npy     what a preset computes from those
"""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from gesticulate.arrays import Floats
from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike, explained
from gesticulate.records import Record, Settings

type Split = Literal["train", "val", "test"]

TAKES, MOTION, AUDIO, WORDS = "takes", "motion.npz", "audio.npy", "words.json"


class Take(Settings):
    name: str
    """The corpus's own; with its folders in front, where two takes share one."""
    key: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
    """Names its folder."""
    split: Split
    frames: int
    """At 30 fps."""
    style: str | None = None
    has_motion: bool
    has_audio: bool


class CorpusIndex(Record):
    FILE = "corpus.json"
    KIND = "prepared data"
    FORMAT = 1

    takes: list[Take]
    """Empty until the first run has ended."""
    features: list[str]


@dataclass(frozen=True)
class Prepared:
    folder: Path
    takes: list[Take]
    features: list[str]

    @staticmethod
    def open(folder: PathLike) -> Prepared:
        manifest = CorpusIndex.read(Path(folder))
        if not manifest.takes:
            raise GesticulateError(f"{folder} is unfinished: run `data prepare` again to resume")
        return Prepared(Path(folder), manifest.takes, manifest.features)

    def feature(self, take: Take, name: str) -> Floats:
        """One of `Features(preset).names`, memory-mapped."""
        if name not in self.features:
            raise GesticulateError(
                f"{self.folder} lacks this preset's {name.partition('-')[0]} features: "
                "run `data prepare` on it with the same --preset and --set"
            )
        return mapped(self.folder / TAKES / take.key / f"{name}.npy")

    def audio(self, take: Take) -> NDArray[np.int16]:
        """Samples at 16 kHz, memory-mapped."""
        return mapped(self.folder / TAKES / take.key / AUDIO)


def store(path: Path, values: NDArray[Any]) -> None:
    """By way of memory: when the disk fills, `np.save` may cut a file short without an error."""
    np.save(buffer := io.BytesIO(), values)
    path.write_bytes(buffer.getvalue())


def mapped(path: Path) -> NDArray[Any]:
    with explained("read", path):
        try:
            return np.asarray(np.load(path, mmap_mode="r"))
        except (ValueError, EOFError) as error:
            raise damaged(path) from error


def damaged(path: Path) -> GesticulateError:
    return GesticulateError(f"{path} is damaged: remove {path.parent} and run `data prepare` again")
