"""A recording, with what conditions are computed from. Each part is worked out once, if needed."""

import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from gesticulate.arrays import Floats, cubic
from gesticulate.audio.listener import listen
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.progress import Progress, unwatched
from gesticulate.words import Word


class Analysis:
    def __init__(
        self,
        audio: Audio,
        words: Callable[[], Sequence[Word]] = tuple,
        device: str = "cpu",
        progress: Progress = unwatched,
        speech_only: bool = False,
    ) -> None:
        """Listen to `audio`, block by block. `words` is called only if a condition needs them."""
        self.audio, self.words, self.device = audio, words, device
        self.checksum = 0
        """Of the samples, so the same for one sound under any name."""
        self.heard = listen(self._blocks(progress), speech_only)
        """A `Listener`'s row for each frame at 30 fps."""

    @property
    def frames(self) -> int:
        """At 30 fps."""
        return len(self.heard)

    @cached_property
    def samples(self) -> Floats:
        """Mono, at `prosody.RATE`."""
        return self.audio.samples(RATE)

    def frames_at(self, fps: int) -> int:
        return math.ceil(self.frames * fps / FPS)

    def resampled(self, values: Floats, fps: float, to_fps: int) -> Floats:
        """Rows that span the recording at `fps`, as `frames_at(to_fps)` rows."""
        frames = self.frames_at(to_fps)
        if fps == to_fps and len(values) == frames:
            return values
        return cubic(values, (np.arange(frames) + 0.5) * fps / to_fps - 0.5)

    def _blocks(self, progress: Progress) -> Iterator[Floats]:
        seconds = 0.0
        for block in self.audio.blocks(RATE):
            yield block
            self.checksum = zlib.crc32(np.ascontiguousarray(block).data, self.checksum)
            seconds += len(block) / RATE
            progress("Listening", self.audio.share_at(seconds))
