"""A recording, given as a file or as samples, read block by block at any rate."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gesticulate.arrays import Floats, spans
from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike, check_readable, explained

if TYPE_CHECKING:
    from av import AudioFrame

type AudioLike = Audio | PathLike | tuple[ArrayLike, int]

SOUNDS = (
    ".wav", ".flac", ".aiff", ".aif", ".aifc", ".caf", ".w64", ".au", ".wv", ".ape",
    ".ogg", ".oga", ".opus", ".m4a", ".m4b", ".mka", ".weba", ".aac", ".mp3", ".mp2", ".ac3",
    ".wma", ".amr",
)  # fmt: skip
"""The usual suffixes of sound files, the lossless first."""
MAX_HOURS = 6
MAX_SECONDS = MAX_HOURS * 3600
MAX_CHANNELS = 64
BLOCK_SAMPLES = 1 << 18


def media_kind(path: Path) -> Literal["recording", "video"] | None:
    """What a file holds: sound alone, sound with pictures, or (None) no sound.

    A file with a suffix in `SOUNDS` is a recording even if it is damaged.
    """
    if path.suffix.lower() in SOUNDS:
        return "recording"
    from gesticulate.audio.decoding import tracks

    has_sound, has_pictures = tracks(path) if path.is_file() else (False, False)
    return None if not has_sound else "video" if has_pictures else "recording"


class Audio:
    """A recording. It is decoded on demand, so memory does not grow with its length."""

    seconds: float | None
    """The length that the source declares, if it does."""

    @staticmethod
    def open(source: AudioLike) -> Audio:
        """Open a path or `(samples, rate)`. What is plainly unusable is refused at once."""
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
        """The whole recording: mono, float32, at `rate`."""
        return np.concatenate(list(self.blocks(rate)))

    def share_at(self, seconds: float) -> float:
        """The share of the recording that lies before `seconds`, for a progress bar."""
        return min(1, seconds / (self.seconds or MAX_SECONDS))

    def _frames(self) -> Iterator[AudioFrame | float]:
        """Frames of sound, and the seconds of any silent gaps between them."""
        raise NotImplementedError

    def _resampled(self, rate: int) -> Iterator[Floats]:
        from av import AudioResampler

        # Joined recordings may change rate or channels midway, and a resampler cannot.
        for encoding, run in groupby(self._frames(), _encoding):
            if encoding is None:
                _check_length(self, gap := sum(each for each in run if isinstance(each, float)))
                for span in spans(round(gap * rate), BLOCK_SAMPLES):
                    yield np.zeros(span.stop - span.start, np.float32)
                continue
            resampler, downmix = AudioResampler("flt", rate=rate, threads=1), Downmix()
            for frame in chain(_joined(run), [None]):
                for piece in resampler.resample(frame):
                    yield downmix(piece.to_ndarray().reshape(piece.samples, -1))


@dataclass
class _File(Audio):
    path: Path
    absolute: Path
    """A `Motion` reads its audio again when it is saved, perhaps from another working folder."""
    seconds: float | None
    version: tuple[int, int]

    @staticmethod
    def at(path: Path) -> _File:
        from gesticulate.audio.decoding import probe

        check_readable(path)
        return _File(path, path.absolute(), probe(path), _version(path))

    def __str__(self) -> str:
        return str(self.path)

    def _frames(self) -> Iterator[AudioFrame | float]:
        from gesticulate.audio.decoding import decode

        if _version(self.absolute) != self.version:
            raise GesticulateError(f"{self} has changed since it was opened; generate again")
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


class Downmix:
    """Averages the channels of consecutive blocks, (samples, channels), into mono.

    A channel that has so far been in anti-phase with the others is inverted, or they would cancel.
    """

    def __init__(self) -> None:
        self._products = np.zeros((1, 1))

    def __call__(self, block: NDArray[Any]) -> Floats:
        block, channels = block.astype(np.float32, copy=False), block.shape[1]
        if channels == 1:
            return block[:, 0]
        with np.errstate(all="ignore"):  # samples that are not finite are refused later
            products = np.nan_to_num(block.T @ block).astype(np.float64)
            self._products = products + (self._products if len(self._products) == channels else 0)
            powers = self._products.diagonal()
            first = np.argmax(powers >= powers.max() / 10)
            opposed = self._products[first] < -0.5 * np.sqrt(powers[first] * powers)
            return block @ (np.where(opposed, -1, 1) / channels).astype(np.float32)


def samples_to_mono(samples: ArrayLike, rate: float, downmix: Downmix | None = None) -> Floats:
    """Float32 from -1 to 1, from numbers of any type, with time along either axis.

    Give the same `downmix` for each piece of one recording.
    """
    array = np.asarray(samples)
    if array.size == 0:
        return np.zeros(0, np.float32)
    if array.ndim == 2 and max(array.shape[0], 2) < array.shape[1]:
        array = array.T  # libraries disagree on which axis is time
    if array.dtype.kind not in "fiu" or array.ndim not in (1, 2) or array[0].size > MAX_CHANNELS:
        raise GesticulateError("samples must be numbers, with an axis for time and channels")
    _check_length("the audio", len(array) / rate)
    floats = array.reshape(len(array), -1).astype(np.float32)
    if array.dtype.kind != "f":
        # 64-bit integers are what a Python list of 16-bit samples turns into.
        floats /= 2.0 ** (8 * (2 if array.itemsize == 8 else array.itemsize) - 1)
        floats -= array.dtype.kind == "u"
    return (downmix or Downmix())(floats)


def _check_length(audio: object, seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise GesticulateError(f"{audio} is longer than the limit of {MAX_HOURS} hours")


def _version(path: Path) -> tuple[int, int]:
    """What tells a file from another that takes its place."""
    with explained("read", path):
        status = path.stat()
    return status.st_size, status.st_mtime_ns


def _encoding(frame: AudioFrame | float) -> tuple[str, str, int] | None:
    return None if isinstance(frame, float) else (frame.format.name, frame.layout.name, frame.rate)


def _joined(frames: Iterable[Any]) -> Iterator[AudioFrame]:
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
