"""Audio files, through FFmpeg's libraries, which would play a cut-off file without a word."""

import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import av
from av.container import InputContainer

from gesticulate.errors import GesticulateError
from gesticulate.files import explained

_OPTIONS = {"protocol_whitelist": "file"}  # a playlist must not reach the network
_WAV_OPTIONS = _OPTIONS | {"max_probe_packets": "1"}
"""FFmpeg searches a WAV's samples for other codecs, for ten times as long as it decodes a line."""
_LONG_WAV_OPTIONS, _LONG_WAV_BYTES = _WAV_OPTIONS | {"max_size": "32768"}, 500_000
"""Larger packets make that search longer, and Python's loop over them shorter."""
_PADDING_SECONDS = 0.2
_LONGEST_OGG_PAGE = 65_307
_MOST_CHUNKS = 1000


class _Chunks(NamedTuple):
    """How WAV and its kin are laid out."""

    first: int
    header: str
    """A chunk's name and length, for `struct`."""
    alignment: int
    samples: bytes
    counts_header: bool = False


_LAYOUTS = {
    b"RIFF": _Chunks(12, "<4sI", 2, b"data"),
    b"RF64": _Chunks(12, "<4s12xq", 2, b"ds64"),  # its first chunk has the samples' length
    b"riff": _Chunks(40, "<4s12xq", 8, b"data", counts_header=True),
    b"FORM": _Chunks(12, ">4sI", 2, b"SSND"),
    b"caff": _Chunks(8, ">4sq", 1, b"data"),
}
"""By a file's first bytes."""


def probe(path: Path) -> float | None:
    """Check that a file has sound and is whole, as far as its ends tell; return its length."""
    with _opened(path) as container, path.open("rb") as file:
        if file.read(4) == b"RIFX":  # FFmpeg would decode it as little-endian, to noise
            raise GesticulateError(f"{path} is a big-endian WAV; save it as an ordinary one")
        if _ends_early(path):
            raise GesticulateError(f"{path} is truncated: it is shorter than its header says")
        return _declared_seconds(container)


def decode(path: Path) -> Iterator[av.AudioFrame]:
    """The frames of the file's first sound track."""
    with _opened(path) as container:
        stream = container.streams.audio[0]
        decoded = reached = 0.0
        for packet in container.demux(stream):
            # Tags between or after the frames of an MP3 are common, and do not decode.
            with suppress(av.InvalidDataError):
                for frame in packet.decode():
                    length = frame.samples / frame.sample_rate
                    decoded, reached = decoded + length, (frame.time or 0) + length
                    yield frame
        declared, seconds = _declared_seconds(container), max(decoded, reached)
        if declared and _length_is_exact(container) and seconds < declared - _PADDING_SECONDS:
            raise GesticulateError(
                f"{path} is truncated or damaged: only {seconds:.1f} of its {declared:.1f} s decode"
            )


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    with explained("read", path):
        options = _OPTIONS
        if path.suffix.lower() == ".wav":
            options = _LONG_WAV_OPTIONS if path.stat().st_size > _LONG_WAV_BYTES else _WAV_OPTIONS
        try:
            with av.open(str(path.absolute()), container_options=options) as container:
                if not container.streams.audio:
                    problem = "has no sound" if container.streams.video else "is not an audio file"
                    raise GesticulateError(f"{path} {problem}")
                yield container
        except FileNotFoundError, PermissionError:
            raise
        except av.FFmpegError as error:
            raise GesticulateError(f"{path} is not an audio file, or is truncated") from error


def _declared_seconds(container: InputContainer) -> float | None:
    stream = container.streams.audio[0]
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.\d+)", stream.metadata.get("DURATION", "")):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])  # Matroska's
    if container.duration and len(container.streams) == 1:
        return container.duration / av.time_base
    return None


def _length_is_exact(container: InputContainer) -> bool:
    """Whether the length was stored, and not guessed from the bit rate."""
    if container.format.name == "mp3":
        return bool(container.streams.audio[0].start_time)  # set by the header that has the length
    return container.format.name.split(",")[0] in {"flac", "mov", "matroska", "au"}


def _ends_early(path: Path) -> bool:
    """For WAV, its kin and Ogg, where FFmpeg takes the length from however much is there."""
    with path.open("rb") as file:
        head, size = file.read(4), file.seek(0, os.SEEK_END)
        if head == b"OggS":
            file.seek(max(0, size - _LONGEST_OGG_PAGE))
            page = file.read().rpartition(b"OggS\0")[2]
            return len(page) < 22 or len(page) < 22 + page[21] + sum(page[22 : 22 + page[21]])
        start, length = _samples_chunk(file, size, _LAYOUTS[head]) if head in _LAYOUTS else (0, 0)
    # A writer that cannot seek leaves a placeholder: zero, -1, or near the top of 31 or 32 bits.
    return size < start + length and length % 2**31 < 0x7F000000


def _samples_chunk(file: BinaryIO, size: int, layout: _Chunks) -> tuple[int, int]:
    """Its start and length, or zeros. A search for its name would also find that in a comment."""
    start, header = layout.first, struct.Struct(layout.header)
    for _ in range(_MOST_CHUNKS):
        if not 0 <= start <= size - header.size:
            break
        file.seek(start)
        name, length = header.unpack(file.read(header.size))
        if name == layout.samples:
            return start, length
        start += length + -length % layout.alignment + (0 if layout.counts_header else header.size)
    return 0, 0
