"""The face alone, as the CSV that the Live Link Face app records and Unreal imports."""

from pathlib import Path

import numpy as np

from gesticulate.body.animation import Animation
from gesticulate.errors import GesticulateError
from gesticulate.face.track import BLENDSHAPES, Face
from gesticulate.formats.options import WriteOptions, shown_face

_ANGLES = [
    part + way for part in ("Head", "LeftEye", "RightEye") for way in ("Yaw", "Pitch", "Roll")
]
_COLUMNS = [*(name[0].upper() + name[1:] for name in BLENDSHAPES), *_ANGLES]


def check(options: WriteOptions) -> None:
    if "face" in options.exclude:
        raise GesticulateError(".csv holds only the face, so the face cannot be excluded")
    if options.fps != round(options.fps):
        raise GesticulateError(f".csv has timecodes, so its fps must be whole, not {options.fps:g}")


def write(path: Path, animation: Animation, face: Face | None, options: WriteOptions) -> None:
    """The head's angles are zero, since the body's clip turns the head."""
    face, _ = shown_face(animation, face, options)
    angles = np.zeros((len(face), 3, 3))
    down, left, _ = np.unstack(face.joint_rotations[:, 1:], axis=-1)
    angles[:, 1:, 0], angles[:, 1:, 1] = 0 - left, down
    rows = np.hstack([face.blendshapes, angles.reshape(-1, 9)])
    numbers = ",".join(["%.6f"] * len(_COLUMNS))
    with path.open("w", encoding="ascii", newline="\n") as file:
        file.write(",".join(["Timecode", "BlendShapeCount", *_COLUMNS]) + "\n")
        for index, row in enumerate(rows):
            seconds, frame = divmod(index, round(animation.fps))
            time = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}:{frame:02}.000"
            file.write(f"{time},{len(_COLUMNS)},{numbers % tuple(row)}\n")
