"""Pictures and sound to an MP4 file: H.264 and AAC, which play everywhere."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from heapq import merge
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from gesticulate.audio.source import Audio
from gesticulate.formats.soundtrack import soundtrack
from gesticulate.progress import Progress

SAMPLE_RATE = 48_000
X264 = {
    "preset": "superfast",
    "crf": "22",
    "x264-params": "colorprim=bt709:transfer=iec61966-2-1:colormatrix=bt709",
}


def write_mp4(
    path: Path,
    pictures: Iterator[NDArray[np.uint8]],
    frames: int,
    fps: float,
    audio: Audio | None,
    progress: Progress,
) -> None:
    """`pictures` gives `frames` RGBA pictures, whose sides are even."""
    first, rate = next(pictures), Fraction(float(fps)).limit_denominator(1001)
    with av.open(str(path), "w", format="mp4", options={"movflags": "+faststart"}) as container:
        video = container.add_stream("libx264", rate, dict(X264))
        codec = video.codec_context
        codec.height, codec.width, codec.pix_fmt = *first.shape[:2], "yuv420p"
        codec.thread_type, codec.thread_count = "FRAME", 2  # encodes while the next is drawn
        tracks = [_packets(video, _frames(chain([first], pictures), frames, progress))]
        if audio is not None:
            quick = {"aac_coder": "fast"}
            sound = container.add_stream("aac", SAMPLE_RATE, quick, layout="mono", bit_rate=96_000)
            tracks.append(_packets(sound, soundtrack(audio, frames / fps, SAMPLE_RATE)))
        # In order of time, so that the muxer need hold nothing back.
        for packet in merge(*tracks, key=lambda packet: packet.dts * packet.time_base):
            container.mux(packet)


def _packets(stream: Any, frames: Iterator[Any]) -> Iterator[Any]:
    for frame in chain(frames, [None]):
        yield from stream.encode(frame)


def _frames(
    pictures: Iterable[NDArray[np.uint8]], count: int, progress: Progress
) -> Iterator[av.VideoFrame]:
    converter = VideoReformatter()
    for index, picture in enumerate(pictures):
        rgba = av.VideoFrame.from_numpy_buffer(picture, format="rgba")
        frame = converter.reformat(
            rgba, format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG"
        )
        frame.pts = index
        yield frame
        progress("Rendering", (index + 1) / count)
