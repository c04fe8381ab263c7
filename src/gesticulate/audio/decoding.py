"""Sound files and the sound of videos, decoded by FFmpeg's libraries as a player would play them.

FFmpeg plays a cut-off file without complaint, so this module also checks that a file is whole.
"""

import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer
from av.stream import Disposition

from gesticulate.errors import GesticulateError
from gesticulate.files import explained

_WAV_HEADER = re.compile(rb"RIFF.{4}WAVE", re.DOTALL)
_WAV_TRAILERS = (b"TAG", b"ID3", b"id3", b"LIS")
_LONG_WAV_BYTES = 500_000
_PLACEHOLDER_BYTES = 10**9
"""A writer that streams does not know the length, and states at least this."""
_PADDING_SECONDS = 0.2
_DRIFT_SECONDS = 0.015
"""How far the samples may stray from their timestamps: under half a frame of motion."""
_CLOCK_RESET_SECONDS = 0.5
_STORED_LENGTH = {"flac", "mov", "matroska"}
_STORED_BYTES = {"mp3", "aiff", "au"}


class _Part(NamedTuple):
    """One recording in a file: all of it, unless several WAVs were joined."""

    url: str
    options: dict[str, str]
    is_whole: bool = False
    """Its header states no more bytes than it has, or no true length at all."""


def probe(path: Path) -> float | None:
    """Check that a file has sound and is not plainly cut off. Returns its stated seconds."""
    lengths = []
    for part in _parts(path):
        with _opened(path, part) as container:
            track = _track(container)
            seconds = _stated_end(container, track)
            bytes_a_second = (track.cctx.bit_rate or 0) / 8
            size = container.size or 0
            if "ignore_length" in part.options and bytes_a_second:
                seconds = size / bytes_a_second
            if _kind(container) in _STORED_BYTES:
                stated = (seconds or 0) * bytes_a_second
                if stated >= _PLACEHOLDER_BYTES > size:
                    seconds = None
                elif stated > 1.02 * size:
                    raise _truncated(path)
            lengths.append(seconds and seconds - _origin(container))
    return sum(filter(None, lengths)) or None


def decode(path: Path) -> Iterator[av.AudioFrame | float]:
    """The frames of the default sound track, and between them the seconds of each gap.

    Time starts with the first picture or sound. A frame that overlaps those before is left out.
    """
    for part in _parts(path):
        with _opened(path, part) as container:
            track, clock = _track(container), _origin(container)
            for frame in _frames(path, part, container, track):
                late = 0 if frame.time is None else frame.time - clock
                length = frame.samples / frame.sample_rate
                if late > _DRIFT_SECONDS:
                    yield late
                    clock += late
                elif late < -_CLOCK_RESET_SECONDS:  # joined files each start a new clock
                    clock += late
                elif late < -max(length, 3 * _DRIFT_SECONDS):
                    continue
                yield frame
                clock += length
            end = _stated_end(container, track) or 0
            if _kind(container) in _STORED_LENGTH and clock < end - _PADDING_SECONDS:
                raise GesticulateError(
                    f"{path} is truncated or damaged: only {clock:.1f} of its {end:.1f} s decode"
                )


def tracks(path: Path) -> tuple[bool, bool]:
    """Whether a file has sound, and whether it has pictures other than a cover."""
    with suppress(av.FFmpegError, OSError), _container(_Part(_url(path), {})) as container:
        pictures = (not v.disposition & Disposition.attached_pic for v in container.streams.video)
        return any(track.cctx for track in container.streams.audio), any(pictures)
    return False, False


def _frames(
    path: Path, part: _Part, container: InputContainer, track: av.AudioStream
) -> Iterator[av.AudioFrame]:
    # For these, FFmpeg takes the length from the file's size, but marks the packet that is cut.
    is_checked = _kind(container) in ("wav", "w64", "caf") and not part.is_whole
    for packet in container.demux(track):
        if is_checked and packet.is_corrupt:
            raise _truncated(path)
        with suppress(av.InvalidDataError):  # tags between the frames of an MP3 do not decode
            yield from packet.decode()


def _parts(path: Path) -> list[_Part]:
    """Split joined WAVs, and refuse the few faults that FFmpeg would misread unawares."""
    with (
        explained("read", path),
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        if data[:4] == b"RIFX":
            raise GesticulateError(f"{path} is a big-endian WAV; save it as an ordinary one")
        if data[:4] == b"OggS":  # each page lists the sizes of its segments, from byte 26
            page = data[data.rfind(b"OggS\0") :]
            if len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]]):
                raise _truncated(path)
        if not _WAV_HEADER.match(data):
            is_streamed_caf = b"data" + b"\xff" * 8 in data[:8192]
            return [_Part(_url(path), {}, is_whole=is_streamed_caf)]
        starts = [0]
        if _stated_bytes(data, 0) != len(data):
            starts = [header.start() for header in _WAV_HEADER.finditer(data)]
        return [_wav_part(path, data, *span) for span in pairwise([*starts, len(data)])]


def _wav_part(path: Path, data: mmap.mmap, start: int, end: int) -> _Part:
    stated = _stated_bytes(data, start)
    # Left alone, FFmpeg searches the samples for other codecs, for longer than it decodes a line.
    options = {"max_probe_packets": "1"}
    if end - start > _LONG_WAV_BYTES:
        options["max_size"] = "32768"
    # A recorder that was killed leaves samples past the length that it last wrote.
    surplus = data[start + stated : min(end, start + stated + 1024)]
    if len(surplus) == 1024 and not surplus.lstrip(b"\0").startswith(_WAV_TRAILERS):
        options["ignore_length"] = "1"
    url = f"subfile,,start,{start},end,{end},,:{_url(path)}"
    return _Part(url, options, is_whole=not end - start < stated < _PLACEHOLDER_BYTES)


def _stated_bytes(data: mmap.mmap, start: int) -> int:
    return 8 + int.from_bytes(data[start + 4 : start + 8], "little")


def _url(path: Path) -> str:
    return f"file:{path.absolute()}"


def _container(part: _Part) -> InputContainer:
    local = "file,subfile" if part.url.startswith("subfile") else "file"  # no playlist goes online
    return av.open(part.url, container_options=part.options | {"protocol_whitelist": local})


@contextmanager
def _opened(path: Path, part: _Part) -> Iterator[InputContainer]:
    try:
        with _container(part) as container:
            if not container.streams.audio:
                problem = "has no sound" if container.streams.video else "is not an audio file"
                raise GesticulateError(f"{path} {problem}")
            if not _track(container).cctx:
                raise GesticulateError(f"the sound of {path} is in a codec that cannot be decoded")
            yield container
    except av.FFmpegError as error:
        raise GesticulateError(f"{path} is not an audio file, or is truncated") from error


def _kind(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def _track(container: InputContainer) -> av.AudioStream:
    """The first sound track that is flagged default, or else the first."""
    return max(container.streams.audio, key=lambda t: bool(t.disposition & Disposition.default))


def _origin(container: InputContainer) -> float:
    return (container.start_time or 0) / av.time_base


def _stated_end(container: InputContainer, track: av.AudioStream) -> float | None:
    """When the track ends, on the file's clock."""
    if track.duration and track.time_base:
        return float(((track.start_time or 0) + track.duration) * track.time_base)
    if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.\d+)", track.metadata.get("DURATION", "")):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])  # Matroska's
    if container.duration and len(container.streams) == 1:
        return container.duration / av.time_base
    return None


def _truncated(path: Path) -> GesticulateError:
    return GesticulateError(f"{path} is truncated: it is shorter than its header says")
