"""A whole recording, played through a stream."""

from collections.abc import Sequence

from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.cues.cue import Cue
from gesticulate.motion import Motion
from gesticulate.progress import Progress
from gesticulate.runtime.offline import SHORTEST_WITH_REST_ENDS
from gesticulate.runtime.options import Options
from gesticulate.runtime.stream import Stream


def perform_live(
    stream: Stream, audio: Audio, options: Options, cues: Sequence[Cue], progress: Progress
) -> Motion:
    """All that a new `stream` returns for `audio`. `cues` are in order of time."""
    waiting, pieces = list(reversed(cues)), []
    for block in audio.blocks(RATE):
        # A stream holds only so many cues, so each is given shortly before its time.
        while waiting and waiting[-1].at < stream.time + 2 * len(block) / RATE:
            stream.cue(waiting.pop())
        pieces.append(stream.push(block))
        progress("Gesturing", audio.share_at(stream.time))
    for cue in reversed(waiting):
        stream.cue(cue)
    if options.rest_ends:
        pieces.append(stream.come_to_rest(SHORTEST_WITH_REST_ENDS / FPS))
    else:  # the shortest recording still has a frame
        pieces.append(stream.idle(max(0, 1 / FPS - stream.time)))
    return Motion.overlay(pieces)
