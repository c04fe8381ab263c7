"""A recording, given as a file or as samples, read block by block at any rate."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from gesticulate.arrays import Floats, spans
from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike, check_readable

if TYPE_CHECKING:
    from av import AudioFrame

type AudioLike = Audio | PathLike | tuple[ArrayLike, int]

SOUNDS = (".wav", ".flac", ".aiff", ".aif", ".ogg", ".opus", ".m4a", ".aac", ".mp3", ".wma")
"""The files in a folder that are taken for recordings, the lossless first."""
MAX_HOURS = 6
MAX_SECONDS = MAX_HOURS * 3600
MAX_CHANNELS = 64
BLOCK_SAMPLES = 1 << 18


class Audio:
    """Nothing is decoded until it is asked for, so memory does not grow with the length."""

    seconds: float | None
    """The length that the source declares, if it does."""

    @staticmethod
    def open(source: AudioLike) -> Audio:
        """Take a path or `(samples, rate)`, refusing at once what is plainly not usable."""
        match source:
            case Audio():
                return source
            case (samples, Real() as rate):
                audio: Audio = _Samples.of(samples, rate)
            case str() | os.PathLike():
                audio = _File.at(Path(source))
            case _:
                raise GesticulateError("give audio as a path or as (samples, rate)")
        _check_length(audio, audio.seconds or 0)
        return audio

    @property
    def file(self) -> Path | None:
        """The file that it is read from, if any."""
        return self.absolute if isinstance(self, _File) else None

    def blocks(self, rate: int) -> Iterator[Floats]:
        """Consecutive pieces of the recording: mono, float32, at `rate`."""
        count = 0
        for block in self._resampled(rate):
            if not np.isfinite(block).all():
                raise GesticulateError(f"{self} has samples that are not finite")
            count += len(block)
            _check_length(self, count / rate)
            yield block
        if count == 0:
            raise GesticulateError(f"{self} has no samples")

    def samples(self, rate: int) -> Floats:
        return np.concatenate(list(self.blocks(rate)))

    def share_at(self, seconds: float) -> float:
        """How much of it lies before that time, for a progress bar."""
        return min(1, seconds / (self.seconds or MAX_SECONDS))

    def _frames(self) -> Iterator[AudioFrame]:
        raise NotImplementedError

    def _resampled(self, rate: int) -> Iterator[Floats]:
        from av import AudioResampler

        # Joined recordings may change rate or channels midway, and a resampler cannot.
        for _, frames in groupby(self._frames(), lambda f: (f.format.name, f.layout.name, f.rate)):
            resampler = AudioResampler("flt", rate=rate)
            for frame in chain(_joined(frames), [None]):
                for piece in resampler.resample(frame):
                    yield _mono(
                        np.asarray(piece.to_ndarray(), np.float32).reshape(piece.samples, -1)
                    )


@dataclass
class _File(Audio):
    path: Path
    absolute: Path
    """A `Motion` reads its audio again when it is saved, perhaps from another working folder."""
    seconds: float | None

    @staticmethod
    def at(path: Path) -> _File:
        from gesticulate.audio.decoding import probe

        check_readable(path)
        return _File(path, path.absolute(), probe(path))

    def __str__(self) -> str:
        return str(self.path)

    def _frames(self) -> Iterator[AudioFrame]:
        from gesticulate.audio.decoding import decode

        return decode(self.absolute)


@dataclass(eq=False)
class _Samples(Audio):
    mono: Floats
    rate: int
    seconds: float | None

    @staticmethod
    def of(samples: ArrayLike, rate: Real) -> _Samples:
        if not 1000 <= float(rate) <= 768_000:
            raise GesticulateError(f"{rate} is not a sample rate in hertz")
        mono = samples_to_mono(samples, float(rate))
        if not len(mono):
            raise GesticulateError("the audio has no samples")
        return _Samples(mono, round(float(rate)), len(mono) / float(rate))

    def __str__(self) -> str:
        return "the audio"

    def _resampled(self, rate: int) -> Iterator[Floats]:
        if rate != self.rate:
            return super()._resampled(rate)
        return (self.mono[span].copy() for span in spans(len(self.mono), BLOCK_SAMPLES))

    def _frames(self) -> Iterator[AudioFrame]:
        from av import AudioFrame

        for span in spans(len(self.mono), BLOCK_SAMPLES):
            frame = AudioFrame.from_ndarray(
                np.asarray(self.mono[None, span], np.float32), "flt", "mono"
            )
            frame.sample_rate = self.rate
            yield frame


def samples_to_mono(samples: ArrayLike, rate: float) -> Floats:
    """Float32 from -1 to 1, from numbers of any type, with time along either axis."""
    array = np.asarray(samples)
    if array.size == 0:
        return np.zeros(0, np.float32)
    if array.ndim == 2 and max(array.shape[0], 2) < array.shape[1]:
        array = array.T  # libraries disagree on which axis is time
    if array.dtype.kind not in "fiu" or array.ndim not in (1, 2) or array[0].size > MAX_CHANNELS:
        raise GesticulateError("samples must be numbers, with an axis for time and channels")
    _check_length("the audio", len(array) / rate)
    mono = _mono(array.reshape(len(array), -1).astype(np.float32))
    if array.dtype.kind == "f":
        return mono
    # 64-bit integers are what a Python list of 16-bit samples turns into.
    half_range = 2.0 ** (8 * (2 if array.itemsize == 8 else array.itemsize) - 1)
    return mono / half_range - (array.dtype.kind == "u")


def _check_length(audio: object, seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise GesticulateError(f"{audio} is longer than the limit of {MAX_HOURS} hours")


def _mono(samples: Floats) -> Floats:
    channels = samples.shape[1]
    return samples[:, 0] if channels == 1 else samples @ np.full(channels, 1 / channels, np.float32)


def _joined(frames: Iterable[AudioFrame]) -> Iterator[AudioFrame]:
    """Gather a codec's many small frames into blocks that are worth an array operation."""
    from av import AudioFifo

    waiting = AudioFifo()
    for frame in frames:
        frame.pts = None  # or a gap in the file's clock would be refused
        waiting.write(frame)
        if waiting.samples >= BLOCK_SAMPLES:
            yield from waiting.read_many(waiting.samples)
    if last := waiting.read():
        yield last
