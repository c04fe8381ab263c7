"""Samples as 16-bit integers, and as a WAV file of those."""

import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats


def samples_to_int16(samples: Floats) -> NDArray[np.int16]:
    """Turned down if they would clip."""
    scale = 2**15 / max(1.0, float(np.abs(samples).max()))
    return np.rint(samples * scale).clip(max=2**15 - 1).astype(np.int16)


def write_wav(path: Path, samples: Floats, rate: int) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, len(samples), "NONE", ""))
        file.writeframes(samples_to_int16(samples).tobytes())
