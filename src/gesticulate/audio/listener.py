"""All that is heard in each frame, for the body and the face, from files and streams alike."""

from collections.abc import Iterable
from copy import copy

import numpy as np

from gesticulate.arrays import Floats, clamped, leaky_sum, smoothstep
from gesticulate.audio import phones
from gesticulate.audio.arousal import Arousal
from gesticulate.audio.prosody import LOUDNESS, VOICING, Prosody

PROSODY, AROUSAL, PHONES = slice(0, 3), 3, slice(4, 4 + phones.WIDTH)
WIDTH = PHONES.stop
"""The columns of what is heard. Silence is all zeros."""
_EVIDENCE_KEPT = 0.93
_SURE = 0.04, 0.2
"""Between these, recent evidence of speech lets the sound through."""
_SOUNDS = len(phones.SOUNDS) - 1
_JUST_HEARD = slice((0 - phones.DELAYS[0]) * _SOUNDS, (2 - phones.DELAYS[0]) * _SOUNDS)


class Listener:
    """Push mono samples at `prosody.RATE`, cut anywhere; get (frames, `WIDTH`) once ready."""

    def __init__(self, speech_only: bool = False) -> None:
        """With `speech_only`, the prosody of any other sound is that of silence."""
        self._speech_only = speech_only
        self._prosody, self._phones, self._arousal = Prosody(), phones.PhoneReader(), Arousal()
        self._evidence: Floats = np.zeros(())

    def copy(self) -> Listener:
        """One that goes on from the same sample, on its own."""
        twin = copy(self)
        vars(twin).update({name: copy(part) for name, part in vars(self).items()})
        return twin

    def push(self, samples: Floats, skip: bool = False) -> Floats:
        """With `skip` the samples only mark time, and the frames are silence."""
        return self._rows(self._prosody.push(samples), samples, skip)

    def finish(self) -> Floats:
        """The remaining frames: in all, the audio's length to the nearest frame, and at least 1."""
        return self._rows(self._prosody.finish(), np.zeros(0, np.float32), skip=False)

    def _rows(self, prosody: Floats, samples: Floats, skip: bool) -> Floats:
        rows = np.zeros((len(prosody), WIDTH), np.float32)
        rows[:, PHONES] = self._phones.push(samples, len(rows), skip)
        if skip or not len(rows):
            return rows
        sure = smoothstep(rows[:, PHONES][:, _JUST_HEARD].sum(axis=1) / 2, 0.6, 0.95)
        sure = np.rint(8 * sure) / 8  # or the network's last digits would make the cuts matter
        kept = np.full(len(rows), _EVIDENCE_KEPT)
        evidence = leaky_sum(kept, (1 - kept) * sure, self._evidence)
        self._evidence = evidence[-1]
        voice = prosody * smoothstep(evidence, *_SURE)[:, None]
        rows[:, PROSODY] = voice if self._speech_only else prosody
        weight = voice[:, VOICING] ** 2 * clamped(voice[:, LOUDNESS], 0, 1)
        rows[:, AROUSAL] = self._arousal.push(weight, *self._prosody.timbre)
        return rows


def listen(blocks: Iterable[Floats], speech_only: bool = False) -> Floats:
    """A `Listener`'s rows for a whole recording, from its consecutive blocks."""
    listener = Listener(speech_only)
    return np.concatenate([*map(listener.push, blocks), listener.finish()])
