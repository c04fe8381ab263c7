"""What a reader finds in a file, before anything is known of its anatomy."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.body.retargeting import Rig, find_rig
from gesticulate.body.smplx import SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.face.track import Face

MAX_HOURS = 6
MAX_FRAMES = 3_000_000


def check_length(frames: int, fps: float) -> None:
    """Refuse a rate or a length that no recording has, before any memory is spent on it."""
    if not 1 <= fps <= 10_000:
        raise GesticulateError(f"a rate of {fps:.4g} frames a second is not believable")
    if frames > min(MAX_HOURS * 3600 * fps + 1, MAX_FRAMES):
        raise GesticulateError(
            f"{frames:,} frames is over the limit of {MAX_HOURS} hours or {MAX_FRAMES:,} frames"
        )


@dataclass(frozen=True, eq=False)
class Contents:
    """A file's whole skeleton, its movement and its face, in its own units, axes and rate."""

    animation: Animation
    """Its root may be any node above the hips. An avatar that does not move has no frames."""
    humanoid: Mapping[str, str] = field(default_factory=dict)
    """What the file itself says of its joints: SMPL-X's names to the skeleton's."""
    shifts: Mapping[int, Floats] = field(default_factory=dict)
    """For joints other than the root that translate: what to add to their offset, (frames, 3)."""
    face: Face | None = None
    """If the file holds both of a face's sets."""
    morphed: Floats | None = None
    """Otherwise, the channels of a face that its morph targets show, (frames, 67)."""

    def rig(self, joint_map: Mapping[str, str]) -> Rig:
        """The humanoid in the skeleton. The map's entries for morph targets are passed over."""
        chosen = {ours: its for ours, its in joint_map.items() if ours in SMPLX.names}
        overrides = {**self.humanoid, **chosen}
        return find_rig(self.animation.skeleton, overrides, self.animation, self.shifts)

    def on(self, rig: Rig) -> Animation:
        """The movement on `rig.skeleton`, with all that moves above the hips folded into them."""
        return self.animation.below(rig.origin[0], self.shifts)
