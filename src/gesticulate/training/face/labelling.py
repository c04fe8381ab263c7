"""Gather the training speech in a folder: `GROUP/NAME.ogg`, with its phones in `NAME.json`.

What is there already is kept, so an interrupted run goes on.
"""

import csv
import json
import shutil
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile

from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.training.face.alignment import Phones, align, transcribe
from gesticulate.training.face.synthesis import FLITE_VOICES, PIPER_VOICES, babble, speak

UTTERANCES = dict.fromkeys(PIPER_VOICES, 60) | dict.fromkeys(FLITE_VOICES, 30) | {"cori": 6}
"""Of about 12 s, by each synthetic voice."""
_SAMPA = (
    ". SIL, a AA, a6 AA, aI AY, aU AW, e EY, E EH, i IY, I IH, o OW, O AO, OY OY, u UW, y UW, "
    "U UH, Y UH, @ AH, 6 AH, p P, b B, m M, f F, v V, t T, d D, n N, l L, k K, g G, N NG, s S, "
    "z Z, S SH, j Y, h HH"
)
_NEAREST_ENGLISH = dict(pair.split() for pair in _SAMPA.split(", "))


def gather(data: Path, folder: Path) -> None:
    """`data` is laid out as docs/face-card.md says."""
    synthesise(folder)
    for sound in sorted(folder.glob("synthetic/*.ogg")):
        _align_once(sound)
    for source in sorted(data.glob("voices/train/*.ogg")):
        if "_" not in source.name:  # those are BEAT2's, which is not for commercial use
            _align_once(_copied(source, folder / "read"))
    german = _emodb_phones(data / "voices/emotional/phones.tsv")
    for source in sorted(data.glob("voices/emotional/train/*/*.ogg")):
        if source.stem in german:
            _write_phones(_copied(source, folder / "acted"), german[source.stem])
    for source in sorted(data.glob("music/*.ogg")):
        _write_phones(_copied(source, folder / "music"), [])


def synthesise(folder: Path) -> None:
    for voice, count in UTTERANCES.items():
        for index in range(count):
            sound = folder / "synthetic" / f"{voice}-{index}.ogg"
            if not sound.with_suffix(".txt").exists():
                rng = np.random.default_rng(zlib.crc32(sound.stem.encode()))
                text = babble(rng, phrases=4)
                sound.parent.mkdir(parents=True, exist_ok=True)
                soundfile.write(sound, 0.9 * speak(voice, text, rng), RATE)
                sound.with_suffix(".txt").write_text(text.translate(str.maketrans("", "", ",.?!")))


def _align_once(sound: Path) -> None:
    if sound.with_suffix(".json").exists():
        return
    samples, words = Audio.open(sound).samples(RATE), sound.with_suffix(".txt")
    if not words.exists():
        words.write_text(transcribe(samples))
    if phones := align(samples, words.read_text()):
        _write_phones(sound, phones)


def _emodb_phones(table: Path) -> dict[str, Phones]:
    """By recording. A phone that English lacks gets no name, and so teaches nothing."""
    phones: dict[str, Phones] = defaultdict(list)
    for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
        label, before = row["label"].strip(), phones[row["file"]]
        if label.startswith("_"):  # a stop's closure, which the pause before it hides
            name = "SIL"
        elif label.startswith(("+", "-")) and before:  # a change of voice within a phone
            name = before[-1][1]
        else:
            name = _NEAREST_ENGLISH.get(label.removeprefix("!").removesuffix("asp"), "")
        before.append((float(row["end_s"]), name))
    return phones


def _copied(source: Path, group: Path) -> Path:
    group.mkdir(parents=True, exist_ok=True)
    copy = group / source.name
    if soundfile.info(source).samplerate == RATE:
        return shutil.copyfile(source, copy)
    with soundfile.SoundFile(copy, "w", RATE, 1) as file:
        for block in Audio.open(source).blocks(RATE):
            file.write(block)
    return copy


def _write_phones(sound: Path, phones: Phones) -> None:
    sound.with_suffix(".json").write_text(json.dumps(phones))
