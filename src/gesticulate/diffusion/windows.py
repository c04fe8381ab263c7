"""Any length from a network that sees one window: SiGnature's handshake.

The sampler holds one long sequence, so windows share the noise where they overlap. At every step
their predictions are cross-faded there, and each next sees what its neighbour made of it.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gesticulate.arrays import Floats, smoothstep


@dataclass(frozen=True)
class Tiling:
    """`count` windows of `size` frames, each sharing `overlap` frames with the next."""

    size: int
    overlap: int
    count: int

    @staticmethod
    def covering(frames: int, size: int, overlap: int) -> Tiling:
        return Tiling(size, overlap, max(1, math.ceil((frames - overlap) / (size - overlap))))

    def fitted(self, frames: int, multiple: int) -> Tiling:
        """As many windows, no longer than they need be to cover `frames`."""
        needed = max((frames - self.overlap) / self.count + self.overlap, 2 * self.overlap)
        return replace(self, size=min(self.size, multiple * math.ceil(needed / multiple)))

    @property
    def stride(self) -> int:
        return self.size - self.overlap

    @property
    def frames(self) -> int:
        return self.count * self.stride + self.overlap

    def split(self, sequence: Floats) -> Floats:
        """A view of (frames, ...) as (count, size, ...)."""
        if self.count == 1:
            return sequence[None, : self.size]
        windows = sliding_window_view(sequence, self.size, axis=0)[:: self.stride]
        return np.moveaxis(windows, -1, 1)

    def join(self, windows: Iterable[Floats], sequence: Floats, eased: bool = False) -> Floats:
        """Fill `sequence`, (frames, channels), from the windows in order."""
        fade_in: Floats = np.linspace(0, 1, self.overlap + 2, dtype=np.float32)[1:-1, None]
        fade_in = smoothstep(fade_in, 0, 1) if eased else fade_in
        for index, window in enumerate(windows):
            place = sequence[index * self.stride :][: self.size]
            shared = self.overlap if index else 0
            place[:shared] += fade_in[:shared] * (window[:shared] - place[:shared])
            place[shared:] = window[shared:]
        return sequence
