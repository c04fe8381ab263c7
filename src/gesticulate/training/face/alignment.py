"""Phone times for English speech: wav2vec 2.0 hears the words, and PocketSphinx aligns them."""

import subprocess
from functools import cache
from typing import Any

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.audio.prosody import RATE

type Phones = list[tuple[float, str]]
"""The second at which each ends, and its ARPAbet name, or SIL."""

RECOGNISER = "facebook/wav2vec2-base-960h"
_FRAME_SECONDS = 0.01
_LAG = 0.005  # by which the boundaries of other aligners follow those of PocketSphinx


def transcribe(samples: Floats) -> str:
    import torch

    processor, network = _recogniser()
    heard = processor(samples, sampling_rate=RATE, return_tensors="pt").input_values
    with torch.inference_mode():
        return processor.decode(network(heard).logits[0].argmax(-1)).lower()


def align(samples: Floats, text: str) -> Phones:
    """The phones of lower-case words without punctuation. Empty if they do not fit the sound."""
    decoder = _aligner()
    for word in text.split():
        if decoder.lookup_word(word) is None:
            decoder.add_word(word, _guessed_pronunciation(word), False)
    pcm = (samples / np.abs(samples).max() * 20_000).astype("<i2").tobytes()

    def listen() -> None:
        decoder.start_utt()
        decoder.process_raw(pcm, full_utt=True)
        decoder.end_utt()

    try:
        decoder.set_align_text(text)
        listen()  # for the words' times and pronunciations
        decoder.set_alignment()
        listen()
    except RuntimeError:
        return []
    return [
        ((phone.start + phone.duration) * _FRAME_SECONDS + _LAG, phone.name)
        for phone in decoder.get_alignment().phones()
    ]


def _guessed_pronunciation(word: str) -> str:
    command = ["flite", "-ps", "-t", word, "-o", "none"]
    phones = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return phones.replace("pau", "").replace("ax", "ah").upper().strip()


@cache
def _aligner() -> Any:
    from pocketsphinx import Decoder

    return Decoder(
        lm=None, bestpath=False, beam=1e-100, wbeam=1e-80, pbeam=1e-100, loglevel="FATAL"
    )


@cache
def _recogniser() -> tuple[Any, Any]:
    from transformers import AutoModelForCTC, AutoProcessor

    from gesticulate.words.pretrained import load_pretrained

    network = load_pretrained(AutoModelForCTC, RECOGNISER)
    return load_pretrained(AutoProcessor, RECOGNISER), network
