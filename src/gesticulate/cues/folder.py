"""A user's bank on disk: `bank.json`, and an `.npz` motion for each gesture."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from gesticulate import formats
from gesticulate.body.animation import Animation
from gesticulate.cues.activity import active_joints
from gesticulate.cues.clip import Clip
from gesticulate.cues.entry import Entry
from gesticulate.cues.joints import part_names, parts_to_joints
from gesticulate.errors import GesticulateError
from gesticulate.files import explained
from gesticulate.records import Record
from gesticulate.settings import Share, Weight

SHORTEST, LONGEST = 0.2, 60
"""A clip's length, in seconds."""


class StoredGesture(Entry):
    """One gesture in `bank.json`."""

    joints: Annotated[tuple[str, ...], AfterValidator(part_names)] | None = None
    """The active joints or parts. If None, they are found from the clip."""
    stroke: Weight | None = None
    """The stroke's time in the clip, in seconds. If None, it is the middle."""
    strength: Share | None = None

    def path(self, folder: Path) -> Path:
        return folder / f"clip-{self.name}.npz"  # Windows allows no file named con.npz


class BankIndex(Record):
    FILE, KIND, FORMAT = "bank.json", "a bank of gestures, nor SeG with its spreadsheet", 1

    gestures: tuple[StoredGesture, ...]


def make_clip(animation: Animation, stored: StoredGesture | None) -> Clip:
    seconds = (len(animation) - 1) / animation.fps
    if not SHORTEST <= seconds <= LONGEST:
        raise GesticulateError(
            f"a gesture lasts from {SHORTEST} to {LONGEST} s, and this lasts {seconds:.2f} s"
        )
    joints = (
        parts_to_joints(stored.joints) if stored and stored.joints else active_joints(animation)
    )
    if not joints:
        raise GesticulateError("nothing in it moves; name its joints, such as right_arm")
    stroke = seconds / 2 if stored is None or stored.stroke is None else stored.stroke
    if stroke > seconds + 1 / animation.fps:
        raise GesticulateError(f"its stroke, at {stroke:g} s, is past its end at {seconds:.2f} s")
    return Clip(animation, joints, stroke, stored.strength if stored else None)


def read_clip(path: Path, stored: StoredGesture | None, hand: str | None) -> Clip:
    with explained("read", path):
        modified = path.stat().st_mtime_ns
        clip = _read(path.resolve(), modified, stored)
    return clip if hand is None or hand == clip.hand else clip.mirrored


@lru_cache(maxsize=256)
def _read(path: Path, _modified: int, stored: StoredGesture | None) -> Clip:
    animation, _ = formats.read(path)
    with formats.naming(path):
        return make_clip(animation, stored)
