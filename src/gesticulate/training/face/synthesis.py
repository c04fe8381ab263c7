"""Synthetic speech with known words, from voices whose terms allow commercial use."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio

PIPER_VOICES = {
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "kristin": "en/en_US/kristin/medium/en_US-kristin-medium.onnx",
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "norman": "en/en_US/norman/medium/en_US-norman-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}
FLITE_VOICES = ("awb", "kal16", "rms")
_VOCABULARY = 3000


def babble(rng: np.random.Generator, phrases: int) -> str:
    """Phrases in which each word follows the last as often as it does in everyday English."""
    said = []
    for _ in range(phrases):
        words = ["<s>"]
        for _ in range(rng.integers(3, 15)):
            words.append(rng.choice(_common_words(), p=_chances_after(words[-1])))
        said.append(" ".join(words[1:]) + rng.choice(list(",,..?!")))
    return " ".join(said)


def speak(voice: str, text: str, rng: np.random.Generator) -> Floats:
    """Samples at `RATE`, at a random pace."""
    slowness = rng.uniform(0.7, 1.15)
    if voice in FLITE_VOICES:
        with tempfile.TemporaryDirectory() as folder:
            pace, path = f"duration_stretch={slowness}", Path(folder) / "speech.wav"
            command = ["flite", "-voice", voice, "--setf", pace, "-t", text, "-o", str(path)]
            subprocess.run(command, check=True)
            return Audio.open(path).samples(RATE)
    from piper import SynthesisConfig

    manner = SynthesisConfig(length_scale=slowness, noise_scale=rng.uniform(0.5, 0.9))
    sentences = list(_piper(voice).synthesize(text, manner))
    rate = sentences[0].sample_rate
    parts = [np.pad(each.audio_float_array, (0, rng.integers(rate // 2))) for each in sentences]
    return Audio.open((np.concatenate(parts), rate)).samples(RATE)


@cache
def _piper(voice: str) -> Any:
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    hf_hub_download("rhasspy/piper-voices", PIPER_VOICES[voice] + ".json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", PIPER_VOICES[voice]))


@cache
def _language_model() -> Any:
    from pocketsphinx import NGramModel, get_model_path

    return NGramModel.readfile(get_model_path("en-us/en-us.lm.bin"))


@cache
def _common_words() -> list[str]:
    from pocketsphinx import get_model_path

    entries = Path(get_model_path("en-us/cmudict-en-us.dict")).read_text().splitlines()
    words = [word for entry in entries if (word := entry.split()[0]).replace("'", "").isalpha()]
    return sorted(words, key=lambda word: -_language_model().prob([word]))[:_VOCABULARY]


@cache
def _chances_after(word: str) -> Floats:
    logarithms = [_language_model().prob([each, word]) for each in _common_words()]
    chances = 1.0001 ** np.array(logarithms, float)  # PocketSphinx's base
    return chances / chances.sum()
