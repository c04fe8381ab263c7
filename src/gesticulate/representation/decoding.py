"""Channels back to motion, block by block."""

import copy
from collections.abc import Sequence

import numpy as np

from gesticulate.arrays import Floats, spans
from gesticulate.body.animation import Animation
from gesticulate.body.planting import LEG_JOINTS, FootPlanter
from gesticulate.body.rotations import matrix_to_rotvec, sixd_to_matrix, sixd_to_rotvec
from gesticulate.body.smplx import BODY, FINGERS, FPS, SMPLX
from gesticulate.representation.channels import Representation

_JOINTS = BODY + FINGERS  # the voice moves the jaw, and the eyes are the user's
_CACHED_FRAMES = 256
"""As many as can be converted without the temporary arrays leaving the processor's cache."""


class Decoder:
    """Push consecutive blocks of one motion's channels, at 30 fps. It starts at the origin."""

    def __init__(self, representation: Representation) -> None:
        self._representation = representation
        # A push replaces these and never writes into them, so copies may share them.
        self._planting: bytes | None = None
        self._last: Floats | None = None
        self._place = np.zeros(2)

    def copy(self) -> Decoder:
        """One that goes on from the same frame, on its own. It takes a few hundred bytes."""
        return copy.copy(self)

    def push(self, channels: Floats) -> Animation:
        return self._decode([self], channels[:, None])[0]

    @staticmethod
    def push_together(decoders: Sequence[Decoder], blocks: Sequence[Floats]) -> list[Animation]:
        """What each decoder's `push` makes of its block, at little more than the cost of one.

        The decoders have one representation, and the blocks one length.
        """
        return Decoder._decode(decoders, np.stack(blocks, axis=1))

    @staticmethod
    def _decode(decoders: Sequence[Decoder], channels: Floats) -> list[Animation]:
        """`channels` is (frames, decoders, channels)."""
        layout, (frames, count, _) = decoders[0]._representation, channels.shape
        table = layout.table[: len(_JOINTS)]
        sixd = channels[..., : table.size].reshape(frames, count, *table.shape)[..., :6]
        rotations = np.zeros((frames, count, len(SMPLX), 3), np.float32)
        for span in spans(frames, _CACHED_FRAMES):
            rotations[span, :, _JOINTS] = sixd_to_rotvec(sixd[span])

        root = channels[..., layout.root].copy()
        paths = list(zip(decoders, root.swapaxes(0, 1), strict=True))
        if layout.settings.absolute_root:
            for decoder, path in paths:
                decoder._to_steps(path)
        if layout.settings.plant_feet:
            planter = FootPlanter([decoder._planting for decoder in decoders])
            legs = sixd_to_matrix(sixd[:, :, LEG_JOINTS])
            legs, root = planter.push(legs, root, channels[..., layout.contacts])
            rotations[:, :, LEG_JOINTS] = matrix_to_rotvec(legs)
            for decoder, memory in zip(decoders, planter.memories, strict=True):
                decoder._planting = memory
        else:
            for decoder, path in paths:
                decoder._to_places(path)
        return [Animation(SMPLX, rotations[:, i], root[:, i], FPS) for i in range(count)]

    def _to_steps(self, root: Floats) -> None:
        places = root[:, ::2].copy()
        before = places[:1] if self._last is None else self._last
        root[:, ::2], self._last = np.diff(places, axis=0, prepend=before), places[-1:]

    def _to_places(self, root: Floats) -> None:
        places = self._place + np.cumsum(root[:, ::2], axis=0, dtype=np.float64)
        root[:, ::2], self._place = places, places[-1]
