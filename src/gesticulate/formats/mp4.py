"""A video of the mannequin with its speech."""

from pathlib import Path

from gesticulate.body.animation import Animation
from gesticulate.face.track import Face
from gesticulate.formats.options import WriteOptions
from gesticulate.formats.video.encoding import write_mp4
from gesticulate.formats.video.film import film

SIZE = 864


def write(path: Path, animation: Animation, face: Face | None, options: WriteOptions) -> None:
    pictures = film(animation, SIZE, SIZE, face)
    write_mp4(path, pictures, len(animation), animation.fps, options.audio, options.progress)
