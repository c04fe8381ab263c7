"""The clip that users hold."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from gesticulate import formats
from gesticulate.arrays import Floats
from gesticulate.audio.source import Audio, AudioLike
from gesticulate.body.animation import Animation
from gesticulate.body.retargeting.polish import smoothed, with_pinned_feet
from gesticulate.body.smplx import FACE, FPS, JAW, PELVIS_OFFSET, SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.face.track import Face
from gesticulate.files import PathLike, protect_inputs
from gesticulate.formats.joint_map import JointMapLike, read_joint_map
from gesticulate.formats.options import WriteOptions
from gesticulate.progress import Progress, unwatched

MAX_SMOOTH = 1
_STILL_JAW = 0.01  # radians


@dataclass(frozen=True, eq=False)
class Motion:
    """SMPL-X poses at 30 fps: metres, Y up, facing +Z, the floor at Y = 0."""

    poses: Floats
    """Rotation vectors of the 55 joints, (frames, 165)."""
    trans: Floats
    """SMPL-X's translation, (frames, 3)."""
    audio: Audio | None = None
    """The speech that it goes with, which formats with sound include."""
    start: float = field(default=0.0, kw_only=True)
    """For a piece of a stream, the time of its first frame, in seconds."""
    face: Face | None = field(default=None, kw_only=True)
    """The mouth, eyes and brows, with a row for each frame."""

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, frames: slice) -> Motion:
        """Those frames, without the audio."""
        face = None if self.face is None else self.face[frames]
        start = self.start + frames.indices(len(self))[0] / FPS
        return Motion(self.poses[frames], self.trans[frames], start=start, face=face)

    @property
    def animation(self) -> Animation:
        rotations = self.poses.reshape(len(self), len(SMPLX), 3)
        return Animation(SMPLX, rotations, self.trans + PELVIS_OFFSET, FPS)

    def with_face(self, face: Face) -> Motion:
        """The same body with this face, which also turns the jaw and the eyes in `poses`."""
        rotations = self.poses.reshape(len(self), len(SMPLX), 3).copy()
        rotations[:, FACE] = face.joint_rotations
        return replace(self, poses=rotations.reshape(self.poses.shape), face=face)

    @staticmethod
    def from_animation(animation: Animation, audio: Audio | None = None) -> Motion:
        poses = animation.rotations.reshape(len(animation), 3 * len(SMPLX))
        return Motion(poses, animation.root - PELVIS_OFFSET, audio)

    @staticmethod
    def load(
        path: PathLike,
        *,
        map: JointMapLike | None = None,
        smooth: float = 0,
        clean_up: bool = False,
    ) -> Motion:
        """Read a motion file on any humanoid; its suffix names the format.

        map       SMPL-X's joint names to the file's, or a JSON file of them, where found wrongly
        smooth    the width in seconds of a Gaussian that takes out jitter
        clean_up  pin planted feet to the floor by IK
        """
        if not 0 <= smooth <= MAX_SMOOTH:
            raise GesticulateError(f"smooth must be from 0 to {MAX_SMOOTH} seconds, not {smooth:g}")
        animation, face = formats.read(Path(path), read_joint_map(map))
        if smooth:
            animation = smoothed(animation, smooth)
        motion = Motion.from_animation(with_pinned_feet(animation) if clean_up else animation)
        return motion if face is None else motion.with_face(face)

    @staticmethod
    def concatenate(motions: Iterable[Motion]) -> Motion:
        """The clips one after another, without their audio. If any has a face, the rest get a
        resting one."""
        motions = [Motion(np.zeros((0, 3 * len(SMPLX)), "f4"), np.zeros((0, 3), "f4")), *motions]
        face = None
        if any(motion.face is not None for motion in motions):
            face = Face.concatenate(motion.face or Face.resting(len(motion)) for motion in motions)
        poses = np.concatenate([motion.poses for motion in motions])
        return Motion(poses, np.concatenate([motion.trans for motion in motions]), face=face)

    @staticmethod
    def overlay(pieces: Iterable[Motion]) -> Motion:
        """A stream's pieces as they play: each at its `start`, in place of all that came after."""
        kept: list[Motion] = []
        for piece in pieces:
            while kept and kept[-1].start >= piece.start:
                kept.pop()
            if kept:
                kept[-1] = kept[-1][: round((piece.start - kept[-1].start) * FPS)]
            kept.append(piece)
        return replace(Motion.concatenate(kept), start=kept[0].start if kept else 0.0)

    def save(
        self,
        path: PathLike,
        *,
        avatar: PathLike | None = None,
        animation_only: bool = False,
        close_up: bool = False,
        fps: float | None = None,
        exclude: str | Iterable[str] | None = None,
        map: JointMapLike | None = None,
        audio: AudioLike | None = None,
        progress: Progress = unwatched,
    ) -> None:
        """Write a motion file, whole or not at all; its suffix names the format.

        avatar          a GLB, glTF, VRM, FBX or BVH character to put the motion on
        animation_only  leave the meshes out
        close_up        in a video or a page, frame the face
        fps             the rate to write at, if not 30
        exclude         parts to write no tracks for: face, lips, eyes, brows, head, trunk, arms,
                        fingers, legs
        map             as for `load`, for the avatar's joints and morph targets
        audio           the sound track. It gives a face to a motion with none and a still jaw.
        """
        protect_inputs([path], [map, self.audio and self.audio.file])
        options = WriteOptions.parse(
            avatar=avatar,
            animation_only=animation_only,
            close_up=close_up,
            fps=fps,
            exclude=exclude,
            map=map,
            audio=self.audio if audio is None else Audio.open(audio),
            progress=progress,
        )
        motion = self
        if options.audio and audio is not None and self._lacks_a_face():
            from gesticulate.face.animator import face_for

            motion = self.with_face(face_for(options.audio, self.animation))
        formats.write(Path(path), motion.animation, motion.face, options)

    def _lacks_a_face(self) -> bool:
        jaw = self.animation.rotations[:, JAW]
        is_still = len(self) > 0 and bool(np.ptp(jaw, axis=0).max() <= _STILL_JAW)
        return self.face is None and is_still
