"""Plain text to audio: a recogniser spells out what it hears, and the text is matched to that."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers

from gesticulate.arrays import spans
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.devices import torch_device
from gesticulate.progress import Progress, unwatched
from gesticulate.words import Word
from gesticulate.words.matching import match
from gesticulate.words.mismatch import Mismatch
from gesticulate.words.pretrained import load_pretrained
from gesticulate.words.recognition import recognise

SPELLER = "facebook/wav2vec2-base-960h"
_CHUNK, _CONTEXT = 14 * RATE, RATE
_LETTER_SECONDS = 0.08  # it marks a letter with one frame, but a sound lasts longer
_SURE, _ENOUGH = 0.6, 0.45


def align(
    texts: Sequence[str], audio: Audio, progress: Progress = unwatched, device: str = "cpu"
) -> list[Word]:
    """Each of the written `texts` with its time in the audio, or else a `Mismatch`."""
    words, share = match(texts, _spell(audio, progress, device))
    if share < _SURE:  # Whisper's times are coarser, but it knows other languages and bears noise
        second = match(texts, recognise(audio, progress, device))
        words, share = max((words, share), second, key=lambda result: result[1])
    if share < _ENOUGH:
        raise Mismatch(f"only {share:.0%} of its text is heard")
    return words


@torch.inference_mode()
def _spell(audio: Audio, progress: Progress, device: str) -> list[Word]:
    """Each English letter that is heard, with its time."""
    model, processor = _speller(device)
    samples, hop = audio.samples(RATE), model.config.inputs_to_logits_ratio
    seconds, samples, best = len(samples) / RATE, np.pad(samples, (0, 2 * hop)), []
    for chunk in spans(len(samples), _CHUNK):
        progress("Aligning words", chunk.start / len(samples))
        start = max(0, chunk.start - _CONTEXT)
        heard = samples[start : chunk.stop + _CONTEXT]
        inputs = processor(audio=heard, sampling_rate=RATE, return_tensors="pt").input_values
        tokens = model(inputs.to(model.device)).logits[0].argmax(-1).cpu().numpy()
        best.append(tokens[(chunk.start - start) // hop : (chunk.stop - start) // hop])
    tokens = np.concatenate(best)
    frames = np.flatnonzero(np.diff(tokens, prepend=-1))
    letters = processor.tokenizer.convert_ids_to_tokens(tokens[frames].tolist())
    times = (frames[:, None] + 0.5) * hop / RATE + np.array([-0.5, 0.5]) * _LETTER_SECONDS
    return [
        Word(letter, *span)
        for letter, span in zip(letters, times.clip(0, seconds).tolist(), strict=True)
        if letter.isalpha()
    ]


@cache
def _speller(device: str) -> tuple[Any, Any]:
    model = load_pretrained(transformers.AutoModelForCTC, SPELLER).to(torch_device(device))
    return model, load_pretrained(transformers.AutoProcessor, SPELLER)
