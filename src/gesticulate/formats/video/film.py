"""From an animation to its pictures."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats, spans
from gesticulate.body.animation import Animation
from gesticulate.body.mannequin_face import MORPHS
from gesticulate.face.morphs import bind
from gesticulate.face.track import BLENDSHAPES, Face
from gesticulate.formats.video.camera import Camera, camera_path
from gesticulate.formats.video.figure import DrawnFigure
from gesticulate.formats.video.floor import studio


def film(
    animation: Animation, width: int, height: int, face: Face | None = None
) -> Iterator[NDArray[np.uint8]]:
    """An RGBA picture, (height, width, 4), of each frame of an animation on `SMPLX`."""
    # Once it has freed a block this large, glibc keeps each frame's scratch memory for the next,
    # instead of returning it to the system and faulting it in again.
    np.empty(30 << 20, np.uint8)

    figure = DrawnFigure()
    weights: Floats = np.zeros((len(animation), len(MORPHS)), np.float32)
    if face is not None:
        animation = bind([]).posed(animation, face)
        weights = face.blendshapes[:, [BLENDSHAPES.index(name) for name in MORPHS]]
    path = camera_path(animation, figure.reach + 0.02, width / height)
    for frames in spans(len(animation), 256):
        poses = zip(*animation.world(frames), weights[frames], strict=True)
        for position, pose in zip(path[frames], poses, strict=True):
            camera = Camera(tuple(position.round(4).tolist()), width, height)
            vertices, normals = figure.pose(*pose)
            picture = studio(camera, vertices, figure.faces)
            figure.draw(picture, camera, vertices, normals)
            yield picture
