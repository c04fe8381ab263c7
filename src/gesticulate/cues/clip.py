"""A gesture's movement, and which joints carry it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gesticulate.body.animation import Animation
from gesticulate.body.smplx import MIRRORED
from gesticulate.cues.activity import leading_hand, touches_head
from gesticulate.cues.joints import HEAD, LEGS, TRUNK


@dataclass(frozen=True, eq=False)
class Clip:
    animation: Animation
    """On SMPL-X, at 30 fps."""
    joints: frozenset[int]
    """The active ones."""
    stroke: float
    """Seconds from its start to the moment that lands on the word."""
    strength: float | None = None

    @cached_property
    def riding(self) -> list[int]:
        """Joints whose movement is added to the speaker's own posture. The rest take the clip's."""
        return TRUNK + LEGS + ([] if touches_head(self.animation) else HEAD)

    @cached_property
    def hand(self) -> str:
        return leading_hand(self.animation)

    @cached_property
    def mirrored(self) -> Clip:
        clip = self.animation
        rotations = clip.rotations[:, MIRRORED] * np.array([1, -1, -1], np.float32)
        root = clip.root * np.array([-1, 1, 1], np.float32)
        joints = frozenset(MIRRORED[joint] for joint in self.joints)
        return replace(self, animation=replace(clip, rotations=rotations, root=root), joints=joints)
