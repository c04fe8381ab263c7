"""Words and their times from Whisper, in any of its languages."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import transformers

from gesticulate.arrays import Floats
from gesticulate.audio.prosody import LOUDNESS, RATE, VOICING, prosody
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.devices import torch_device
from gesticulate.progress import Progress, unwatched
from gesticulate.words import Word
from gesticulate.words.pretrained import load_pretrained
from gesticulate.words.transcripts.markup import Passage, spread

WHISPER = "openai/whisper-base"
_SHORTEST, _LONGEST = 18 * FPS, 28 * FPS  # Whisper hears 30 s at a time
_PAUSE_FRAMES = FPS // 4
_LEAST_VOICE = 2  # frames: given silence, Whisper makes words up
_MAX_TOKENS_A_SECOND = 12


def recognise(audio: Audio, progress: Progress = unwatched, device: str = "cpu") -> list[Word]:
    """The words that Whisper hears in the audio, with their times."""
    whisper, samples, measured = _whisper(device), audio.samples(RATE), prosody(audio)
    loudness, passages = measured[:, LOUDNESS], []
    for piece in _pieces(loudness):
        progress("Recognising words", piece.start / len(loudness))
        if measured[piece, VOICING].sum() < _LEAST_VOICE:
            continue
        heard = samples[piece.start * RATE // FPS : piece.stop * RATE // FPS]
        most = 16 + _MAX_TOKENS_A_SECOND * len(heard) // RATE
        options = {"task": "transcribe", "num_beams": 1, "max_new_tokens": most}
        # Unless it returns the language, transformers splits Chinese and Japanese at spaces.
        result = whisper(
            heard / np.abs(heard).max(),
            return_timestamps="word",
            return_language=True,
            generate_kwargs=options,
        )
        for text, start, end in _whole_words(result["chunks"], len(heard) / RATE):
            if span := _audible(loudness[piece], start, end):
                passages.append(Passage(text, *((piece.start + at) / FPS for at in span)))
    return spread(passages).words


@cache
def _whisper(device: str) -> Any:
    place = torch_device(device)
    processor = load_pretrained(transformers.AutoProcessor, WHISPER)
    return transformers.pipeline(
        "automatic-speech-recognition",
        load_pretrained(transformers.AutoModelForSpeechSeq2Seq, WHISPER),
        tokenizer=processor.tokenizer,
        feature_extractor=processor.feature_extractor,
        device=place,
    )


def _pieces(loudness: Floats) -> Iterator[slice]:
    """Spans of frames that are short enough for Whisper, cut at the quietest moments."""
    start = 0
    while len(loudness) - start > _LONGEST:
        near = np.convolve(loudness[start + _SHORTEST : start + _LONGEST], np.ones(9), "valid")
        stop = start + _LONGEST - 5 - int(near[::-1].argmin())
        yield slice(start, stop)
        start = stop
    yield slice(start, len(loudness))


def _whole_words(chunks: list[dict[str, Any]], seconds: float) -> list[Passage]:
    """Rejoin the words that Whisper splits at punctuation, such as "c'est" and "3.5"."""
    words: list[Passage] = []
    for chunk in chunks:
        text, (start, end) = chunk["text"], chunk["timestamp"]
        if words and text.startswith(("'", "-", ".", ",")):
            before = words.pop()
            text, start = before.text + text, before.start
        words.append(Passage(text, start, seconds if end is None else end))
    return words


def _audible(loudness: Floats, start: float, end: float) -> tuple[int, int] | None:
    """A word's frames, without the pauses that Whisper counts to it. None if it is all pause."""
    first = round(start * FPS)
    last = min(max(round(end * FPS), first + 1), len(loudness))
    sounding = first + np.flatnonzero(loudness[first:last] > 0)
    if not len(sounding):
        is_near = loudness[max(first - _PAUSE_FRAMES, 0) : last + _PAUSE_FRAMES].any()
        return (first, last) if is_near and first < last else None
    runs = np.split(sounding, 1 + np.flatnonzero(np.diff(sounding) > _PAUSE_FRAMES))
    run = max(runs, key=len)
    return max(first, int(run[0]) - 2), min(last, int(run[-1]) + 3)
