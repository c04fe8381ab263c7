"""A video with the speech: of the mannequin, drawn here, or of anything else, in a browser."""

from pathlib import Path

from gesticulate.body.animation import Animation
from gesticulate.face.track import Face
from gesticulate.formats import html
from gesticulate.formats.options import WriteOptions
from gesticulate.formats.video import filming
from gesticulate.formats.video.encoding import write_mp4
from gesticulate.formats.video.film import film

SIZE = 864


def check(options: WriteOptions) -> None:
    if options.avatar or options.close_up:
        filming.check()
        html.check(options)


def write(path: Path, animation: Animation, face: Face | None, options: WriteOptions) -> None:
    if options.avatar or options.close_up:
        filming.film(path, html.page_of(path.stem, animation, face, options), options.progress)
        return
    pictures = film(animation, SIZE, SIZE, face)
    write_mp4(path, pictures, len(animation), animation.fps, options.audio, options.progress)
