import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gesticulate.arrays import Floats
from gesticulate.audio.beats import onset_strength
from gesticulate.audio.listener import PROSODY
from gesticulate.audio.prosody import LOUDNESS, RATE
from gesticulate.body.smplx import FPS
from gesticulate.conditions.analysis import Analysis
from gesticulate.conditions.condition import Streamed
from gesticulate.errors import needs_extra
from gesticulate.settings import Preset

OWN_ENCODERS = "prosody", "waveform"


class Speech(Streamed):
    """The sound of each frame: its prosody, its samples, or a pretrained encoder's states."""

    name = "speech"

    def used(self, preset: Preset) -> bool:
        return preset.conditions.audio_encoder != "none"

    def recipe(self, preset: Preset) -> object:
        return preset.conditions.audio_encoder, preset.conditions.sound

    def silence_is_zero(self, preset: Preset) -> bool:
        return preset.conditions.audio_encoder in OWN_ENCODERS

    def of_heard(self, heard: Floats, preset: Preset) -> Floats:
        return heard[:, PROSODY]

    def measure(self, analysis: Analysis, preset: Preset) -> Floats:
        encoder, fps = preset.conditions.audio_encoder, preset.channels.fps
        if encoder == "waveform":
            return _waveform(analysis.samples, fps, analysis.frames_at(fps))
        if encoder not in OWN_ENCODERS:
            with needs_extra("speech"):
                from gesticulate.conditions.encoders import audio_encoder
            encode = audio_encoder(encoder, analysis.device)
            return analysis.resampled(encode(analysis.samples), encode.fps, fps)
        prosody = super().measure(analysis, preset)
        if preset.conditions.sound == "music":
            return np.column_stack([prosody, stress(analysis, preset)])
        return prosody


SPEECH = Speech()


def stress(analysis: Analysis, preset: Preset) -> Floats:
    """Each frame's loudness, or for music the strength of its beat, (frames,)."""
    if preset.conditions.sound == "music":
        strength = onset_strength(analysis.samples, FPS)
    else:
        strength = analysis.heard[:, PROSODY][:, LOUDNESS]
    return analysis.resampled(strength[:, None], FPS, preset.channels.fps)[:, 0]


def _waveform(samples: Floats, fps: int, frames: int) -> Floats:
    """Each frame's samples, with the whole recording at one level."""
    level = 0.1 / max(float(np.sqrt(np.square(samples).mean())), 1e-3)
    padded = np.pad(samples * level, (0, 3 * RATE // fps))
    return sliding_window_view(padded, RATE // fps)[np.arange(frames) * RATE // fps]
