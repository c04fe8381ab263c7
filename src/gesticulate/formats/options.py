"""What a writer may need besides the animation."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FINGERS, FPS, SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike
from gesticulate.formats.joint_map import JointMapLike, read_joint_map
from gesticulate.progress import Progress, unwatched

MAX_FPS = 240

_LEG = ("hip", "knee", "ankle", "foot")
PARTS = {
    "jaw": {"jaw"},
    "head": {"neck", "head"},
    "fingers": {SMPLX.names[joint] for joint in FINGERS},
    # Whatever drives the legs must drive the hips too, or its feet would slide.
    "legs": {"pelvis", *(f"{side}_{joint}" for side in ("left", "right") for joint in _LEG)},
}
EYES = {"left_eye_smplhf", "right_eye_smplhf"}


@dataclass(frozen=True)
class WriteOptions:
    audio: Audio | None = None
    """The sound track, for formats that have one."""
    progress: Progress = unwatched
    avatar: Path | None = None
    """The user's character, in place of the mannequin."""
    animation_only: bool = False
    """Leave the meshes out."""
    exclude: frozenset[str] = frozenset()
    """Names from `PARTS`."""
    joint_map: Mapping[str, str] = field(default_factory=dict)
    """SMPL-X's names to the avatar's, for joints that the user has chosen."""
    fps: float = FPS
    kept: dict[object, Any] = field(default_factory=dict, compare=False, repr=False)
    """What `once` has made. Copies share it, so they must have the same avatar and joint map."""

    def __post_init__(self) -> None:
        if unknown := sorted(self.exclude - PARTS.keys()):
            raise GesticulateError(f"cannot exclude {unknown[0]!r}: use {', '.join(PARTS)}")
        if not 1 <= self.fps <= MAX_FPS:
            raise GesticulateError(f"fps must be from 1 to {MAX_FPS}, not {self.fps:g}")

    @staticmethod
    def parse(
        *,
        avatar: PathLike | None = None,
        animation_only: bool = False,
        fps: float | None = None,
        exclude: str | Iterable[str] | None = None,
        map: JointMapLike | None = None,
        audio: Audio | None = None,
        progress: Progress = unwatched,
    ) -> WriteOptions:
        """From the options as users give them: `exclude` may be "jaw,head", and `map` a file."""
        listed = exclude if isinstance(exclude, str) else ",".join(exclude or ())
        return WriteOptions(
            audio,
            progress,
            None if avatar is None else Path(avatar),
            animation_only,
            frozenset(listed.lower().replace(",", " ").split()),
            read_joint_map(map),
            FPS if fps is None else fps,
        )

    def once[Made](self, make: Callable[[WriteOptions], Made]) -> Made:
        """Read the avatar for the first clip that is written with these options, and no later."""
        if make not in self.kept:
            self.kept[make] = make(self)
        return self.kept[make]

    @property
    def unkeyed(self) -> set[str]:
        """The SMPL-X joints to write no track for. "pelvis" stands for its translation too."""
        return EYES.union(*(PARTS[part] for part in self.exclude))
