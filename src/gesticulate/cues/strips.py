"""Stills of a gesture, from the front and from the side."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.body.rotations import rotvec_to_matrix
from gesticulate.body.smplx import FINGERS
from gesticulate.cues.clip import Clip
from gesticulate.files import whole
from gesticulate.formats.video.camera import FOCAL_LENGTH, TILT, Camera
from gesticulate.formats.video.figure import DrawnFigure
from gesticulate.formats.video.floor import studio

Picture = NDArray[np.uint8]

WAIST = 0.84
"""Where the picture of a gesture without the legs ends, in metres."""
MARK = (230, 40, 60, 255)


def strip(
    animation: Animation,
    frames: Sequence[int],
    height: int,
    *,
    whole_body: bool = False,
    views: Sequence[float] = (0, 80),
    marked: Collection[int] = (),
) -> Picture:
    """RGBA: a row, `height` pixels high, for each view, in degrees round to the body's right."""
    figure, rows = DrawnFigure(), []
    rotations, positions = (each[list(frames)] for each in animation.world())
    positions -= positions[:, 0].mean(axis=0) * np.array([1, 0, 1], np.float32)
    low = -0.08 if whole_body else WAIST
    high = max(positions[..., 1].max() + 0.07, positions[:, 15, 1].max() + 0.24)
    distance = FOCAL_LENGTH * (high - low) + 0.2
    level = float((low + high) / 2 + distance * TILT[2, 1] / TILT[2, 2])
    turns = rotvec_to_matrix(np.radians([(0, view, 0) for view in views]).astype(np.float32))
    across = (positions[None] @ turns[:, None].mT)[..., 0].reshape(len(views), -1)
    width = round(height * (np.ptp(across, axis=1).max() + 0.22) / (high - low))

    for turn, seen in zip(turns, across, strict=True):
        camera = Camera((float(seen.min() + seen.max()) / 2, level, float(distance)), width, height)
        row = []
        for turned, joints in zip(turn @ rotations, positions @ turn.T, strict=True):
            vertices, normals = figure.pose(turned, joints)
            row.append(studio(camera, vertices, figure.faces))
            figure.draw(row[-1], camera, vertices, normals)
            _mark(row[-1], camera.project(joints.T), marked)
        rows.append(np.hstack(row))
    return np.vstack(rows)


def key_frames(clip: Clip, count: int, first: int, last: int) -> list[int]:
    """Choose `count` frames that show how a clip moves. Even spacing can miss a clap's beats."""
    path = clip.animation.rotations[:, [joint for joint in clip.joints if joint not in FINGERS]]
    path = np.hstack([path.reshape(len(path), -1), clip.animation.root])[first : last + 1]
    frames, chosen = np.arange(len(path)), [0, len(path) - 1]
    for _ in range(count - 2):
        # Douglas and Peucker's choice, and in a hold the middle of the widest gap.
        straight = np.column_stack([np.interp(frames, chosen, each[chosen]) for each in path.T])
        apart = np.abs(frames[:, None] - chosen).min(axis=1)
        missed = np.linalg.norm(path - straight, axis=1) + 0.01 * apart
        chosen = sorted([*chosen, int(missed.argmax())])
    return [first + frame for frame in chosen]


def write_png(path: Path, picture: Picture) -> None:
    import av

    codec = av.CodecContext.create("png", "w")
    codec.height, codec.width, codec.pix_fmt = *picture.shape[:2], "rgb24"
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture[..., :3]), "rgb24")
    with whole(path) as draft:
        draft.write_bytes(b"".join(map(bytes, codec.encode(frame) + codec.encode())))


def _mark(picture: Picture, projected: Floats, joints: Collection[int]) -> None:
    down, right = np.ogrid[: len(picture), : picture.shape[1]]
    for joint in joints:
        x, y, distance = projected[:, joint]
        radius = (0.005 if joint in FINGERS else 0.018) * FOCAL_LENGTH * len(picture) / distance
        picture[(right - x) ** 2 + (down - y) ** 2 <= radius**2] = MARK
