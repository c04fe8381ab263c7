"""Which speech sound is being made, by a small causal network. docs/face-card.md describes it."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats, spans
from gesticulate.audio.prosody import RATE
from gesticulate.body.smplx import FPS
from gesticulate.devices import import_onnxruntime

GRAPH = Path(__file__).parents[1] / "assets" / "face" / "phones.onnx"
SOUNDS = {
    "sil": "SIL", "PP": "P B M", "FF": "F V", "TH": "TH DH", "DD": "T D", "kk": "K G",
    "CH": "CH JH SH ZH", "SS": "S Z", "nn": "N L NG", "RR": "R ER", "aa": "AA AE AW AY",
    "E": "EH EY", "I": "IH IY Y", "O": "AO OW OY", "U": "UH UW W", "uh": "AH HH",
}  # fmt: skip
"""The ARPAbet phones of each viseme, and last the vowel of "but", an `aa` that is half as open."""
DELAYS = range(-2, 6)
"""On hearing frame t, the network names the sound at the start of frame t - delay, for each."""
WIDTH = len(DELAYS) * (len(SOUNDS) - 1)
PER_FRAME, WINDOW, FFT = 3, 400, 512
"""Spectra in a frame, and the samples in each."""
BINS = FFT // 2 + 1
OVERHANG = 53
"""Samples past a frame's end at which its last window ends. Prosody waits as long."""

_FALL = 100  # short, so that the newest samples count
_TAPER = np.concatenate(
    [np.hanning(2 * (WINDOW - _FALL))[: WINDOW - _FALL], np.hanning(2 * _FALL)[_FALL:]], dtype="f4"
)
_CACHED_FRAMES = 128


class Spectra:
    """Push mono samples at `RATE`, cut anywhere. A shallow copy goes on by itself."""

    def __init__(self) -> None:
        self._pending = np.zeros(_start(1) * -1, np.float32)
        self._frames = 0

    def push(self, samples: Floats, frames: int, skip: bool = False) -> list[Floats]:
        """The next `frames`, in blocks of (1, frames, `PER_FRAME`, `BINS`), or with `skip` none.
        Samples that have yet to come count as zeros."""
        heard = self._pending = np.concatenate([self._pending, samples], dtype=np.float32)
        starts = _start(PER_FRAME * self._frames + np.arange(1, PER_FRAME * frames + 2))
        starts -= starts[0]
        self._pending, self._frames = heard[starts[-1] :], self._frames + frames
        if skip or not frames:
            return []
        if (missing := starts[-2] + WINDOW - len(heard)) > 0:
            heard = np.pad(heard, (0, missing))
        blocks = (starts[span] for span in spans(PER_FRAME * frames, PER_FRAME * _CACHED_FRAMES))
        return [magnitudes(heard, block).reshape(1, -1, PER_FRAME, BINS) for block in blocks]


class PhoneReader:
    """Push consecutive blocks of `Spectra`. A shallow copy goes on by itself."""

    def __init__(self) -> None:
        self._state: list[Floats] | None = None
        self._has_sounded = False

    def push(self, spectra: Floats) -> Floats:
        """(frames, `WIDTH`): for each delay, the chance of each sound but silence."""
        session, names, start = _network()
        inputs = spectra, *(self._state or start)
        chances, *self._state = session.run(None, dict(zip(names, inputs, strict=True)))
        if not self._has_sounded:  # with nothing at all to go by, the network guesses
            sounded = np.logical_or.accumulate(spectra[0].any(axis=(1, 2)))
            chances *= sounded[:, None]
            self._has_sounded = bool(sounded[-1])
        return chances


def magnitudes(samples: Floats, starts: NDArray[np.intp]) -> Floats:
    """The spectra (windows, `BINS`) of the windows that start at these float32 `samples`."""
    windows: Floats = np.ndarray((len(samples) - WINDOW + 1, WINDOW), "f4", samples, 0, (4, 4))
    # Given its own padding and a scale, numpy transforms several rows at once, in float32.
    padded = np.zeros((len(starts), FFT), np.float32)
    np.multiply(windows[starts], _TAPER, out=padded[:, :WINDOW])
    return np.abs(np.fft.rfft(padded, norm="forward"))


def _start(window: Any) -> Any:
    """The first sample of each window, counted from 1."""
    return window * RATE // (FPS * PER_FRAME) + OVERHANG - WINDOW


@cache
def _network() -> tuple[Any, list[str], list[Floats]]:
    """The session, its inputs' names, and its state after a silence."""
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(GRAPH.read_bytes(), options, ["CPUExecutionProvider"])
    inputs = session.get_inputs()
    start = [np.zeros(each.shape, "f8" if "double" in each.type else "f4") for each in inputs[1:]]
    names, silence = [each.name for each in inputs], np.zeros((1, FPS, PER_FRAME, BINS), "f4")
    # So that a word with no silence before it is heard as it would be after some.
    return session, names, session.run(None, dict(zip(names, [silence, *start], strict=True)))[1:]
