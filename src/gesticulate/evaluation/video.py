"""A video of several motions side by side, each under its name. Needs the `report` extra."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gesticulate.audio.source import Audio, AudioLike
from gesticulate.body.smplx import FPS
from gesticulate.corpora.recording import printable
from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.files import PathLike, check_writable, whole
from gesticulate.formats.video.encoding import write_mp4
from gesticulate.formats.video.film import film
from gesticulate.motion import Motion
from gesticulate.progress import Progress, unwatched

WIDTH, HEIGHT, LABEL_HEIGHT = 400, 500, 40
MAX_MOTIONS = 6


def side_by_side(
    motions: Mapping[str, Motion],
    path: PathLike,
    *,
    audio: AudioLike | None = None,
    seconds: float | None = None,
    progress: Progress = unwatched,
) -> None:
    """Write an MP4 of the motions, under their names, until the shortest ends or for `seconds`.

    Its sound is `audio`, or else that of the first motion that has any.
    """
    path = Path(path)
    if path.suffix.lower() != ".mp4":
        raise GesticulateError(f"cannot write {path}: a side-by-side video is an .mp4")
    if not 1 <= len(motions) <= MAX_MOTIONS:
        raise GesticulateError(f"a video shows 1 to {MAX_MOTIONS} motions, not {len(motions)}")
    frames = min(map(len, motions.values()))
    frames = frames if seconds is None else round(min(frames, seconds * FPS))
    if frames < 1:
        raise GesticulateError(f"cannot write {path}: there are no frames to show")
    check_writable(path)
    own = next((motion.audio for motion in motions.values() if motion.audio), None)
    sound = own if audio is None else Audio.open(audio)
    with whole(path) as draft:
        write_mp4(draft, _pictures(motions, frames), frames, FPS, sound, progress)


def _pictures(motions: Mapping[str, Motion], frames: int) -> Iterator[NDArray[np.uint8]]:
    labels = np.hstack([_label(name) for name in motions])
    clips = (replace(m, poses=m.poses[:frames], trans=m.trans[:frames]) for m in motions.values())
    for panels in zip(*(film(clip.animation, WIDTH, HEIGHT) for clip in clips), strict=True):
        picture = np.vstack([labels, np.hstack(panels)])
        picture[:, WIDTH::WIDTH] = 255
        yield picture


def _label(name: str) -> NDArray[np.uint8]:
    with needs_extra("report"):
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure
    canvas = FigureCanvasAgg(Figure((WIDTH / 100, LABEL_HEIGHT / 100), 100, facecolor="#2b2d38"))
    text = canvas.figure.text(0.5, 0.5, printable(name), parse_math=False, size=14, color="white")
    text.set(ha="center", va="center_baseline")
    text.set_fontsize(14 * min(1, 0.94 * WIDTH / (text.get_window_extent().width + 1)))
    canvas.draw()  # type: ignore[no-untyped-call]
    return np.array(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
