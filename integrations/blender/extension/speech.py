"""The audio file, read and played by Blender's own audio library."""

import math
import time
from pathlib import Path

import aud
import numpy as np

from .errors import Problem

_RATES = (8_000, 48_000)
"""The least and the most that the server takes."""


class Speech:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise Problem(f"There is no file {path}")
        self.path, self.sound = path, aud.Sound(str(path))
        try:
            self._own_rate, _ = self.sound.specs
            self.seconds: float = self.sound.length / self._own_rate
        except aud.error as error:
            raise Problem(f"{path.name} is not audio that Blender can read") from error
        if self.seconds <= 0:
            raise Problem(f"{path.name} holds no sound")
        self.rate = round(np.clip(self._own_rate, *_RATES))

    def samples(self) -> np.ndarray:
        """Mono PCM16, at `rate`."""
        mono = self.sound.rechannel(1)
        if self.rate != self._own_rate:
            mono = mono.resample(self.rate, False)
        return (mono.data()[:, 0].clip(-1, 1) * 32767).astype("<i2")


class Player:
    """The speech, aloud, as a clock. It starts paused."""

    def __init__(self, speech: Speech) -> None:
        self._device = aud.Device()
        self._device.lock()  # so that not a sample is heard before the pause
        self._voice = self._device.play(speech.sound)
        self._voice.pause()
        self._device.unlock()
        self._seconds, self._read_at = 0.0, time.monotonic()
        self.playing = False

    def now(self) -> float:
        """Past the sound's end, or with no sound card, the system's clock goes on for it."""
        read_at = time.monotonic()
        if self.playing:
            heard = self._voice.position if self._voice.status else math.nan
            self._seconds = heard if heard >= 0 else self._seconds + read_at - self._read_at
        self._read_at = read_at
        return self._seconds

    def resume(self) -> None:
        self._voice.resume()
        self.playing, self._read_at = True, time.monotonic()

    def pause(self) -> None:
        self._voice.pause()
        self.playing = False

    def stop(self) -> None:
        self._voice.stop()
