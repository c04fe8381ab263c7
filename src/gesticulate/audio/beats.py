"""Where the beats of music, or of speech, fall."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gesticulate.arrays import Floats, spans
from gesticulate.audio.prosody import RATE

_WINDOW = 1024
_BAND_EDGES = np.unique(np.geomspace(2, _WINDOW // 2, 32).astype(int))
_ONSET_WINDOW, _ONSET_HOP, _MELS = 2048, 512, 128


def onset_strength(samples: Floats, fps: int) -> Floats:
    """How much louder each frame is than the last, over bands of frequency; 1 for a strong beat."""
    starts = np.arange(max(1, round(len(samples) * fps / RATE))) * RATE // fps
    padded = np.pad(samples, (max(0, (_WINDOW - RATE // fps) // 2), _WINDOW))
    windows = sliding_window_view(padded, _WINDOW)[starts]
    spectrum = np.abs(np.fft.rfft(windows * np.hanning(_WINDOW).astype(np.float32)))
    bands = np.sqrt(np.add.reduceat(spectrum, _BAND_EDGES, axis=1))
    flux = np.maximum(np.diff(bands, axis=0, prepend=bands[:1]), 0).sum(axis=1)
    return flux / (np.quantile(flux, 0.95) + 1e-6)


def onsets(samples: Floats) -> Floats:
    """The times, in seconds, that librosa's `onset_detect` gives by default at 16 kHz.

    The BEAT2 benchmark takes them for the audio's beats. At this rate librosa's peak picking
    keeps every hop that stands out from its neighbours' mean, so one sound often gives two.
    """
    windows = sliding_window_view(np.pad(samples, _ONSET_WINDOW // 2), _ONSET_WINDOW)[::_ONSET_HOP]
    taper, bands = np.hanning(_ONSET_WINDOW + 1)[:-1].astype(np.float32), _mel_bands()
    decibels = np.empty((len(windows), _MELS), np.float32)
    for span in spans(len(windows), 256):
        power = np.abs(np.fft.rfft(windows[span] * taper)) ** 2
        decibels[span] = 10 * np.log10(np.maximum(power @ bands, 1e-10))
    rises = np.diff(np.maximum(decibels, decibels.max() - 80), axis=0).clip(0).mean(axis=1)
    flux = np.pad(rises, (1 + _ONSET_WINDOW // 2 // _ONSET_HOP, 0))[: len(windows)]
    around = sliding_window_view(np.pad(flux, 3, constant_values=np.nan), 7)
    standing_out = flux - np.nanmean(around, axis=1) > 0.07 * flux.max()
    return np.flatnonzero(standing_out) * (_ONSET_HOP / RATE)


def _mel_bands() -> Floats:
    """Triangles of equal area, (bins, `_MELS`), on Slaney's scale: linear up to 15 mel, 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, _MELS + 2)
    corners = 1000 * np.where(mels < 15, mels / 15, np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(_ONSET_WINDOW, 1 / RATE)
    bands = [
        np.interp(hertz, c, [0, 2 / (c[2] - c[0]), 0]) for c in sliding_window_view(corners, 3)
    ]
    return np.stack(bands, axis=1, dtype=np.float32)
