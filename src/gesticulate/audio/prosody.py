"""Loudness, voicing and pitch at the motion's frame rate, for files and live streams alike.

Each is measured against the recording's own past, so that gain, steady noise and the height of a
voice do not matter, and silence is all zeros. A frame waits for 4 ms of audio past its end.
"""

import numpy as np

from gesticulate.arrays import Floats, clamped, leaky_sum, smoothstep, spans
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS

RATE = 16_000
FEATURES = LOUDNESS, VOICING, PITCH = range(3)

_WINDOW, _FFT = 640, 1024
_LEAD = (_WINDOW - RATE // FPS) // 2
_TAPER = np.hanning(_WINDOW).astype(np.float32)
_SPEECH_BAND = slice(80 * _FFT // RATE, 3800 * _FFT // RATE)  # what a telephone keeps, and pitch
_PITCH_BAND = slice(60 * _FFT // RATE, 1200 * _FFT // RATE)
_HERTZ = np.fft.rfftfreq(_FFT, 1 / RATE)[: _SPEECH_BAND.stop]
_WITHOUT_RUMBLE = _HERTZ**4 / (_HERTZ**4 + 180.0**4)
_WEIGHTING = np.sqrt(_WITHOUT_RUMBLE * 2 * _FFT / np.square(_TAPER).sum(), dtype=np.float32)
"""Scales a spectrum so that its squares add up to the power."""
_PITCHES = np.geomspace(65, 450, 64)
_OCTAVES = np.log2(_PITCHES)
_HARMONICS = np.cos(2 * np.pi * _HERTZ[_PITCH_BAND, None] / _PITCHES).astype(np.float32)
"""Takes a spectrum to its autocorrelation at the period of each of `_PITCHES`."""

_CACHED_FRAMES = 64
_NOISE_FRAMES = 2 * FPS
_MEMORY_FRAMES = 4 * FPS
_INAUDIBLE = 1e-10  # the rounding of 16-bit audio
_GATE = 0.25  # 24 dB below the voice's usual level
_HIGH = 420 * _FFT // RATE  # where 500 Hz falls in the speech band
_WITH_RUMBLE = _WITHOUT_RUMBLE[_SPEECH_BAND][:_HIGH] ** -0.5


class Prosody:
    """Push mono samples at `RATE`, cut anywhere; get (frames, `FEATURES`) as they are ready."""

    def __init__(self) -> None:
        self._pending = np.zeros(_LEAD, np.float32)
        self._frames = 0
        self._samples = 0
        self._recent_power = np.full(_NOISE_FRAMES - 1, np.inf)
        self._sums = np.zeros(3)
        self.timbre: Floats = np.zeros((2, 0))
        """Of the frames last returned: the log of their power above 500 Hz over that below, and
        their pitch in octaves. Unlike the features, neither is measured against the past."""

    def push(self, samples: Floats) -> Floats:
        self._samples += len(samples)
        self._pending = np.concatenate([self._pending, samples], dtype=np.float32)
        return self._advance(((self._samples + _LEAD - _WINDOW + 1) * FPS - 1) // RATE + 1)

    def finish(self) -> Floats:
        """The remaining frames: in all, the audio's length to the nearest frame, and at least 1."""
        self._pending = np.pad(self._pending, (0, _WINDOW))
        return self._advance(max(1, round(self._samples * FPS / RATE)))

    def _advance(self, until: int) -> Floats:
        if until <= self._frames:
            return np.zeros((0, len(FEATURES)), np.float32)
        starts = np.arange(self._frames, until + 1) * RATE // FPS
        starts -= starts[0]
        windows = _sliding(self._pending, _WINDOW)
        measured = np.empty((4, until - self._frames))
        for span in spans(until - self._frames, _CACHED_FRAMES):
            measured[:, span] = _measure(windows[starts[span]])
        self._pending, self._frames = self._pending[starts[-1] :], until
        self.timbre = measured[[3, 2]]
        return self._normalise(*measured[:3])

    def _normalise(self, power: Floats, periodicity: Floats, octaves: Floats) -> Floats:
        recent = np.concatenate([self._recent_power, power])
        self._recent_power = recent[len(power) :]
        noise = _sliding(recent, _NOISE_FRAMES).min(axis=1)
        voice = np.maximum(power - 3 * noise - _INAUDIBLE, 0)
        voicing = smoothstep(periodicity, 0.22, 0.45) * voice / (power + _INAUDIBLE)

        # Running means over voiced frames alone, which a pause therefore leaves as they are.
        weight, level = voicing[:, None] ** 2, np.sqrt(np.sqrt(voice))
        values = np.array([np.ones(len(voice)), level, octaves]).T
        sums = leaky_sum(1 - weight / _MEMORY_FRAMES, weight * values, self._sums)
        self._sums = sums[-1]
        # Until a voice has been heard, a sound is its own reference and counts for little.
        heard, levels, pitches = (sums + 0.01 * values).T
        familiar = smoothstep(sums[:, 0], -0.3, 1)

        relative = level / (levels / heard + 1e-9)
        loudness = familiar * clamped((relative - _GATE) / (1 - _GATE), 0, 2.5)
        voicing *= smoothstep(loudness, 0, 0.3)
        pitch = voicing * clamped(2 * (octaves - pitches / heard), -1.5, 1.5)
        return np.array([loudness, voicing, pitch], np.float32).T.copy()


def _sliding(values: Floats, size: int) -> Floats:
    """As `sliding_window_view`, whose checks would be a quarter of a live stream's push."""
    return np.ndarray((len(values) - size + 1, size), values.dtype, values, 0, 2 * values.strides)


def _measure(windows: Floats) -> tuple[Floats, ...]:
    """Each window's power, how periodic it is (0 to 1), its pitch in octaves, and its balance."""
    windows -= windows.sum(axis=1, keepdims=True) / _WINDOW
    # Given its own padding and a scale, numpy transforms several rows at once, in float32.
    padded = np.zeros((len(windows), _FFT), np.float32)
    np.multiply(windows, _TAPER, out=padded[:, :_WINDOW])
    spectrum = np.abs(np.fft.rfft(padded, norm="forward")[:, : _SPEECH_BAND.stop]) * _WEIGHTING
    speech = spectrum[:, _SPEECH_BAND].astype(np.float64)
    low = spectrum[:, _PITCH_BAND]  # not squared, so that one strong formant is not a pitch
    # Row by row: for one large product, BLAS would start threads that spin against the network's.
    correlation = (low[:, None] @ _HARMONICS)[:, 0]
    periodicity = correlation.max(axis=1) / (low.sum(axis=1) + 1e-30)
    lower, upper = speech[:, :_HIGH] * _WITH_RUMBLE, speech[:, _HIGH:]
    balance = np.log((np.vecdot(upper, upper) + 1e-30) / (np.vecdot(lower, lower) + 1e-30))
    return np.vecdot(speech, speech), periodicity, _OCTAVES[correlation.argmax(axis=1)], balance


def prosody(audio: Audio) -> Floats:
    """The features of a whole recording, (frames, `FEATURES`)."""
    tracker = Prosody()
    return np.concatenate([*map(tracker.push, audio.blocks(RATE)), tracker.finish()])
