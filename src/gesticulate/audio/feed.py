"""Live audio, which comes in pieces that are cut anywhere."""

import numpy as np
from numpy.typing import ArrayLike

from gesticulate.arrays import Floats
from gesticulate.audio.source import Downmix, samples_to_mono
from gesticulate.errors import GesticulateError

LOWEST_RATE, HIGHEST_RATE = 8_000, 48_000


class Feed:
    """Push arrays or PCM16 bytes at `rate`; get mono float32 at `to_rate`, up to 2 ms behind."""

    def __init__(self, rate: int, to_rate: int) -> None:
        if not isinstance(rate, int | np.integer) or not LOWEST_RATE <= rate <= HIGHEST_RATE:
            raise GesticulateError(
                f"the sample rate must be from {LOWEST_RATE} to {HIGHEST_RATE} Hz, not {rate!r}"
            )
        self.rate, self._samples, self._odd_byte, self._resampler = int(rate), 0, b"", None
        self._downmix = Downmix()
        if rate != to_rate:
            from av import AudioResampler

            # By default it keeps a thread for each core, until the garbage collector finds it.
            self._resampler = AudioResampler("flt", "mono", to_rate, threads=1)

    @property
    def seconds(self) -> float:
        return self._samples / self.rate

    def push(self, samples: ArrayLike | bytes) -> Floats:
        if isinstance(samples, bytes | bytearray | memoryview):
            data = self._odd_byte + bytes(samples)
            samples = np.frombuffer(data, "<i2", len(data) // 2)
            self._odd_byte = data[samples.nbytes :]
        mono = samples_to_mono(samples, self.rate, self._downmix)
        if not np.isfinite(mono).all():
            raise GesticulateError("the audio has samples that are not finite")
        self._samples += len(mono)
        if self._resampler is None or not len(mono):
            return mono
        from av import AudioFrame

        frame = AudioFrame.from_ndarray(np.ascontiguousarray(mono[None], np.float32), "flt", "mono")
        frame.sample_rate = self.rate
        pieces = [piece.to_ndarray()[0] for piece in self._resampler.resample(frame)]
        return np.concatenate([mono[:0], *pieces])
