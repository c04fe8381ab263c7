"""All that is heard in each frame, for the body and the face, from files and streams alike."""

from collections.abc import Iterable
from copy import copy
from itertools import chain
from typing import NamedTuple

import numpy as np

from gesticulate.arrays import Floats, clamped, leaky_sum, smoothstep
from gesticulate.audio import phones
from gesticulate.audio.arousal import Arousal
from gesticulate.audio.prosody import LOUDNESS, VOICING, Prosody
from gesticulate.devices import overlapped

PROSODY, AROUSAL, PHONES = slice(0, 3), 3, slice(4, 4 + phones.WIDTH)
WIDTH = PHONES.stop
"""The columns of what is heard. Silence is all zeros."""
_EVIDENCE_KEPT = 0.93
_SURE = 0.04, 0.2
"""Between these, recent evidence of speech lets the sound through."""
_SOUNDS = len(phones.SOUNDS) - 1
_JUST_HEARD = slice((0 - phones.DELAYS[0]) * _SOUNDS, (2 - phones.DELAYS[0]) * _SOUNDS)


class Measures(NamedTuple):
    prosody: Floats
    timbre: Floats
    spectra: list[Floats]


class Listener:
    """Push mono samples at `prosody.RATE`, cut anywhere; get (frames, `WIDTH`) once ready."""

    def __init__(self, speech_only: bool = False) -> None:
        """With `speech_only`, the prosody of any other sound is that of silence."""
        self._speech_only = speech_only
        self._prosody, self._phones, self._arousal = Prosody(), phones.PhoneReader(), Arousal()
        self._spectra = phones.Spectra()
        self._evidence: Floats = np.zeros(())

    def copy(self) -> Listener:
        """One that goes on from the same sample, on its own."""
        twin = copy(self)
        vars(twin).update({name: copy(part) for name, part in vars(self).items()})
        return twin

    def push(self, samples: Floats, skip: bool = False) -> Floats:
        """With `skip` the samples only mark time, and the frames are silence."""
        measured = self.measure(samples, skip)
        if skip:
            self._phones = phones.PhoneReader()
        return self.interpret(measured)

    def measure(self, samples: Floats | None, skip: bool = False) -> Measures:
        """The first half of `push`. None ends the sound, at its nearest frame and at least 1."""
        prosody = self._prosody.finish() if samples is None else self._prosody.push(samples)
        samples = np.zeros(0, np.float32) if samples is None else samples
        return Measures(
            prosody, self._prosody.timbre, self._spectra.push(samples, len(prosody), skip)
        )

    def interpret(self, measured: Measures) -> Floats:
        """The second half, which another thread may do while the next samples are measured."""
        prosody, timbre, spectra = measured
        rows = np.zeros((len(prosody), WIDTH), np.float32)
        if not spectra:
            return rows
        rows[:, PHONES] = np.concatenate(list(map(self._phones.push, spectra)))
        sure = smoothstep(rows[:, PHONES][:, _JUST_HEARD].sum(axis=1) / 2, 0.6, 0.95)
        sure = np.rint(8 * sure) / 8  # or the network's last digits would make the cuts matter
        kept = np.full(len(rows), _EVIDENCE_KEPT)
        evidence = leaky_sum(kept, (1 - kept) * sure, self._evidence)
        self._evidence = evidence[-1]
        voice = prosody * smoothstep(evidence, *_SURE)[:, None]
        rows[:, PROSODY] = voice if self._speech_only else prosody
        weight = voice[:, VOICING] ** 2 * clamped(voice[:, LOUDNESS], 0, 1)
        rows[:, AROUSAL] = self._arousal.push(weight, *timbre)
        return rows


def listen(blocks: Iterable[Floats], speech_only: bool = False) -> Floats:
    """A `Listener`'s rows for a whole recording, from its consecutive blocks."""
    listener = Listener(speech_only)
    measured = map(listener.measure, chain(blocks, [None]))
    return np.concatenate(list(overlapped(listener.interpret, measured)))
