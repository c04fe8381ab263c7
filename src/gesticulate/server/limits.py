"""How much one client may ask of the server."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

Name = Annotated[str, Field(max_length=200)]


@dataclass(frozen=True)
class Limits:
    message_bytes: int = 4 << 20
    text_bytes: int = 1 << 20
    messages_per_second: int = 500
    """A message counts once more for each `bytes_per_message` in it."""
    bytes_per_message: int = 4096
    changes_per_second: int = 10
    """Cues, adjustments and interrupts, which have frames made again."""
    burst_seconds: int = 20
    """How much of either rate may be saved up."""
    seconds_ahead: int = 100
    """Audio queued past playback. A stream can go back only a little further than this."""
    lookahead_seconds: int = 4
    joints: int = 2000
    moving_joints: int = 100
    """Counting the joints between them. Each frame's work grows with it."""
    patience_seconds: float = 10
    """For `start`, for a pong, for the next piece of an upload, and for a reader to make room."""
    upload_bytes: int = 200 << 20
    upload_seconds: int = 300
    uploads: int = 4
    """How many may be arriving, waiting or being worked on at once."""
    speech_seconds: int = 600
    job_seconds: int = 600
    skeleton_seconds: int = 60


LIMITS = Limits()


class Allowance:
    """A token bucket, which gains `rate` a second. `wall` is a monotonic clock's reading."""

    def __init__(self, rate: float, wall: float) -> None:
        self._rate, self._wall = rate, wall
        self._left = self._most = rate * LIMITS.burst_seconds

    def take(self, amount: float, wall: float) -> bool:
        self._left = min(self._left + (wall - self._wall) * self._rate, self._most)
        self._wall = wall
        if amount > self._left:
            return False
        self._left -= amount
        return True
