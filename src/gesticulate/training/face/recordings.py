"""Labelled recordings as one long spectrogram, from which any frames can be drawn."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
import torch
from torch import Tensor

from gesticulate.audio.phones import SOUNDS, WINDOW, magnitudes
from gesticulate.audio.prosody import RATE

HOP = 80
"""Samples from one row to the next."""
SOUND_OF = {phone: index for index, each in enumerate(SOUNDS.values()) for phone in each.split()}
"""For each ARPAbet phone, its place in `SOUNDS`."""
PHONES = tuple(SOUND_OF)
SILENCE, UNKNOWN = PHONES.index("SIL"), -1


class Recordings:
    """Row r of a recording has the window that ends at sample r * `HOP`, and the phone there."""

    def __init__(self, sounds: Sequence[Path], device: str) -> None:
        spectra, phones = zip(*map(_read, sounds), strict=True)
        self.magnitudes, self.phones = torch.cat(spectra).to(device), torch.cat(phones).to(device)
        self.lengths = torch.tensor([len(each) for each in phones], device=device)
        self.starts = self.lengths.cumsum(0) - self.lengths
        self.groups = [sound.parent.name for sound in sounds]


def _read(sound: Path) -> tuple[Tensor, Tensor]:
    samples = soundfile.read(sound, dtype="float32")[0]
    ends = np.arange(0, len(samples), HOP)
    spectra = magnitudes(np.pad(samples / samples.std(), (WINDOW, 0)), ends)
    labels = json.loads(sound.with_suffix(".json").read_text())
    numbers = [PHONES.index(name) if name in PHONES else UNKNOWN for _, name in labels]
    places = np.searchsorted([end for end, _ in labels], ends / RATE + 1e-6)
    return torch.from_numpy(spectra).bfloat16(), torch.from_numpy(
        np.array([*numbers, SILENCE])[places]
    )
