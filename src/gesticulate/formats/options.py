"""What a writer may need besides the animation."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gesticulate.audio.source import Audio
from gesticulate.body.animation import Animation
from gesticulate.body.smplx import FACE, FINGERS, FPS, SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.face.sets import channels_of_joints, completed
from gesticulate.face.track import Face
from gesticulate.files import PathLike
from gesticulate.formats.joint_map import JointMapLike, read_joint_map
from gesticulate.progress import Progress, unwatched

MAX_FPS = 240

_ARM = ("collar", "shoulder", "elbow", "wrist")
_LEG = ("hip", "knee", "ankle", "foot")
EYES = {"left_eye_smplhf", "right_eye_smplhf"}
PARTS = {
    "face": {"jaw", *EYES},
    "lips": {"jaw"},
    "jaw": {"jaw"},
    "eyes": EYES,
    "brows": set(),
    "head": {"neck", "head"},
    "fingers": {SMPLX.names[joint] for joint in FINGERS},
    "arms": {f"{side}_{joint}" for side in ("left", "right") for joint in _ARM},
    "trunk": {"spine1", "spine2", "spine3"},
    # Whatever drives the legs must drive the hips too, or its feet would slide.
    "legs": {"pelvis", *(f"{side}_{joint}" for side in ("left", "right") for joint in _LEG)},
}
"""The joints of each part that can be excluded. `face.morphs.PARTS` has their shapes."""
_STILL = 1e-3  # radians


class Retaken(NamedTuple):
    """The glTF file that a motion is a retake of, and the seconds that were made anew."""

    clip: Path
    first: float
    last: float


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
    """Our names to the avatar's, for the joints and morph targets that the user has chosen."""
    fps: float = FPS
    close_up: bool = False
    """Frame the face, in formats that have a camera."""
    retaken: Retaken | None = None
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
        close_up: bool = False,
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
            close_up,
        )

    def once[Made](self, make: Callable[[WriteOptions], Made]) -> Made:
        """`make(self)`, remembered, so that many clips with one avatar read it only once."""
        if make not in self.kept:
            self.kept[make] = make(self)
        return self.kept[make]

    @property
    def unkeyed(self) -> set[str]:
        """The SMPL-X joints to write no track for. "pelvis" stands for its translation too."""
        return {joint for part in self.exclude for joint in PARTS[part]}


def shown_face(
    animation: Animation, face: Face | None, options: WriteOptions
) -> tuple[Face, frozenset[str]]:
    """The face to key, and the parts to leave alone.

    A motion with no face still shows its jaw, and its eyes if they move.
    """
    if face is not None:
        return face, options.exclude
    joints = animation.rotations[:, FACE]
    lacking = {"brows"} if np.ptp(joints[:, 1:], axis=0).max() > _STILL else {"brows", "eyes"}
    return completed(channels_of_joints(joints)), options.exclude | lacking
