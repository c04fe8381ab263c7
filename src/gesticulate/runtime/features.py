"""What a preset computes from a recording. Preparing data and generating both come through here.

channels  from motion  (frames, channels)
speech    from audio   (frames, features)
stress    from audio   (frames,)           loudness, or for music the strength of the beat
words     from words   (frames, 1)         the token of the word being said
sentence  from words   (seconds, features) the embedding of the words in a window about each second
"""

import math
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from gesticulate.arrays import Floats, cubic
from gesticulate.audio.beats import onset_strength
from gesticulate.audio.prosody import LOUDNESS, RATE, prosody
from gesticulate.audio.source import Audio
from gesticulate.body.animation import Animation
from gesticulate.body.smplx import FPS
from gesticulate.errors import needs_extra
from gesticulate.representation.channels import Representation, centred
from gesticulate.settings import VOCABULARY, Preset
from gesticulate.words import Word

HEARD = ("speech", "words", "sentence")
"""The conditions that come with a recording."""


class Features:
    def __init__(self, preset: Preset, device: str = "cpu") -> None:
        self._preset, self._device, self._fps = preset, device, preset.channels.fps
        conditions = preset.conditions
        recipes = {
            "channels": preset.channels.model_dump(exclude={"plant_feet"}),
            "speech": (conditions.audio_encoder, conditions.sound),
            "stress": conditions.sound,
            "words": VOCABULARY,
            "sentence": (conditions.text_encoder, preset.windows.frames),
        }
        if conditions.audio_encoder == "none":
            del recipes["speech"]
        if not conditions.words:
            del recipes["words"]
        if conditions.text_encoder == "none":
            del recipes["sentence"]
        self.names = {
            role: f"{role}-{zlib.crc32(repr((recipe, self._fps)).encode()):08x}"
            for role, recipe in recipes.items()
        }
        """For each feature that the preset uses, a name that changes whenever its values would."""
        self.needs_words = "words" in recipes or "sentence" in recipes

    def of_motion(self, animation: Animation) -> dict[str, Floats]:
        return {"channels": Representation(self._preset.channels).encode(centred(animation))}

    def of_audio(self, audio: Audio) -> dict[str, Floats]:
        audio = self.ready(audio)
        return self.of_prosody(prosody(audio), audio)

    def ready(self, audio: Audio) -> Audio:
        """Decoded already, if the features need all its samples as well as its prosody."""
        settings = self._preset.conditions
        if settings.sound == "speech" and settings.audio_encoder in ("prosody", "none"):
            return audio
        return Audio.open((audio.samples(RATE), RATE))

    def of_prosody(self, measured: Floats, audio: Audio) -> dict[str, Floats]:
        """As `of_audio`, for a caller that needs the prosody for itself too."""
        frames, settings = math.ceil(len(measured) * self._fps / FPS), self._preset.conditions
        speech = self._at_rate(measured, FPS, frames)
        if settings.speech_prosody:
            return {"speech": speech, "stress": speech[:, LOUDNESS]}
        samples, stress = audio.samples(RATE), speech[:, LOUDNESS]
        if settings.sound == "music":
            stress = self._at_rate(onset_strength(samples, FPS)[:, None], FPS, frames)[:, 0]
            speech = np.column_stack([speech, stress])
        if settings.audio_encoder == "none":
            return {"stress": stress}
        if settings.audio_encoder == "waveform":
            speech = _waveform(samples, self._fps, frames)
        elif settings.audio_encoder != "prosody":
            encode, fps = self._audio_encoder
            speech = self._at_rate(encode(samples), fps, frames)
        return {"speech": speech, "stress": stress}

    def of_words(self, words: Sequence[Word], seconds: float) -> dict[str, Floats]:
        features: dict[str, Floats] = {}
        if "words" in self.names:
            features["words"] = np.zeros((math.ceil(seconds * self._fps), 1), np.float32)
            for word in words:
                start, end = (max(0, round(time * self._fps)) for time in (word.start, word.end))
                features["words"][start:end] = _token(word)
        if "sentence" in self.names:
            words = sorted(words, key=lambda word: word.start)
            half = self._preset.windows.frames / self._fps / 2
            middles = np.arange(math.ceil(seconds))[:, None] + 0.5
            bounds = np.searchsorted(
                [word.start for word in words], middles + np.array([-half, half])
            )
            texts = [" ".join(word.plain for word in words[a:b]) for a, b in bounds]
            features["sentence"] = self._text_encoder(texts)
        return features

    def _at_rate(self, values: Floats, fps: float, frames: int) -> Floats:
        if fps == self._fps and len(values) == frames:
            return values
        return cubic(values, (np.arange(frames) + 0.5) * fps / self._fps - 0.5)

    @cached_property
    def _audio_encoder(self) -> tuple[Callable[[Floats], Floats], float]:
        with needs_extra("speech"):
            from gesticulate.nets.encoders import AudioEncoder
        encoder = AudioEncoder(self._preset.conditions.audio_encoder, self._device)
        return encoder, encoder.fps

    @cached_property
    def _text_encoder(self) -> Callable[[list[str]], Floats]:
        with needs_extra("speech"):
            from gesticulate.nets.encoders import TextEncoder
        return TextEncoder(self._preset.conditions.text_encoder, self._device)


def _waveform(samples: Floats, fps: int, frames: int) -> Floats:
    """Each frame's samples, with the whole recording at one level."""
    level = 0.1 / max(float(np.sqrt(np.square(samples).mean())), 1e-3)
    padded = np.pad(samples * level, (0, 3 * RATE // fps))
    starts = np.arange(frames) * RATE // fps
    return np.lib.stride_tricks.sliding_window_view(padded, RATE // fps)[starts]


def _token(word: Word) -> int:
    return 1 + zlib.crc32(word.plain.encode()) % (VOCABULARY - 1)
