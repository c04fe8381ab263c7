"""What the `gestures` command does: list a bank, add to one, and show a gesture."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from gesticulate import formats
from gesticulate.body.animation import Animation
from gesticulate.body.rotations import matrix_to_rotvec
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.cues.activity import own_turns
from gesticulate.cues.bank import Bank
from gesticulate.cues.clip import Clip
from gesticulate.cues.entry import Entry
from gesticulate.cues.folder import BankIndex, StoredGesture, make_clip
from gesticulate.cues.joints import LEGS, SIDES, joints_to_parts, part_names
from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike, check_vacant, check_writable, explained, protect_inputs
from gesticulate.formats.joint_map import JointMapLike
from gesticulate.motion import Motion
from gesticulate.records import first_problem

PREVIEW_STILLS, PREVIEW_HEIGHT = 7, 320
_LOCK = ".lock"


def list_gestures(*, bank: PathLike | None = None) -> list[Entry]:
    """The built-in gestures, and those of the folder `bank`."""
    return Bank.open(bank).entries


def add_gesture(
    clip: Motion | PathLike,
    *,
    name: str,
    bank: PathLike,
    start: float = 0,
    end: float | None = None,
    stroke: float | None = None,
    joints: str | Iterable[str] | None = None,
    strength: float | None = None,
    description: str = "",
    meaning: str = "",
    example: str | Iterable[str] = (),
    map: JointMapLike | None = None,
    overwrite: bool = False,
) -> tuple[str, ...]:
    """Put a motion into the folder `bank`, which is made if need be. Returns its active joints.

    start, end  the part to keep, in seconds
    stroke      the moment to land on the word, in seconds of the untrimmed clip; else the middle
    joints      the active joints or parts, such as "right_arm"; else they are found from the clip
    example     sentences that call for it, with the word that carries it marked as `*word*`
    """
    folder = Path(bank)
    _check_bank_or_vacant(folder)
    if stroke is not None and not start <= stroke <= (stroke if end is None else end):
        raise GesticulateError(f"the stroke, at {stroke:g} s, is outside the part that is kept")
    try:
        stored = StoredGesture(
            name=name,
            description=description,
            meaning=meaning,
            examples=(example,) if isinstance(example, str) else tuple(example),
            joints=None if joints is None else part_names(joints),
            stroke=None if stroke is None else round(stroke - start, 3),
            strength=strength,
        )
    except ValidationError as error:
        raise GesticulateError(f"bad gesture: {first_problem(error)}") from error
    protect_inputs([stored.path(folder)], [clip])

    motion = clip if isinstance(clip, Motion) else Motion.load(clip, map=map)
    made = make_clip(_trimmed(motion.animation, start, end), stored)
    parts = joints_to_parts(made.joints)
    _store(folder, stored.model_copy(update={"joints": parts}), made.animation, overwrite)
    return parts


def _check_bank_or_vacant(folder: Path) -> None:
    with explained("write", folder):
        if folder.is_dir():
            names = {path.name for path in folder.iterdir()}
            if not names or names & {BankIndex.FILE, _LOCK}:
                return
        elif folder.parent.is_dir() and not folder.is_file():
            return
    check_vacant(folder)


def _store(folder: Path, gesture: StoredGesture, animation: Animation, overwrite: bool) -> None:
    """Add a clip and its entry, while any other process that adds to this bank waits."""
    with explained("write", folder), _locked(folder):
        old = BankIndex.read(folder).gestures if (folder / BankIndex.FILE).exists() else ()
        gestures = {each.name: each for each in old}
        if gesture.name in gestures and not overwrite:
            raise GesticulateError(
                f"{folder} already has {gesture.name}; replace it with --overwrite"
            )
        gestures[gesture.name] = gesture
        Motion.from_animation(animation).save(gesture.path(folder))
        BankIndex(format=BankIndex.FORMAT, gestures=tuple(gestures.values())).write(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Make the folder and hold its lock. If nothing is added, nothing is left."""
    from filelock import SoftFileLock

    is_new = not folder.exists()
    try:
        with SoftFileLock(folder / _LOCK):
            yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def preview_gesture(
    name: str, output: PathLike, *, bank: PathLike | None = None, hand: str | None = None
) -> tuple[str, ...]:
    """Write a gesture on its own. Returns its active joints.

    A `.png` has stills of the clip, with a red dot on each active joint. In a motion format, such
    as `.mp4`, `.html` or `.glb`, the active joints alone move.
    """
    output = Path(output)
    if hand not in (None, *SIDES):
        raise GesticulateError(f"the hand is left or right, not {hand!r}")
    if output.suffix.lower() not in (suffixes := [".png", *formats.WRITERS]):
        raise GesticulateError(f"cannot write {output}: use {', '.join(suffixes)}")
    opened = Bank.open(bank)
    check_writable(output, opened.files)
    clip = opened.clip(name, hand)
    if output.suffix.lower() == ".png":
        from gesticulate.cues.strips import key_frames, strip, write_png

        frames = key_frames(clip, PREVIEW_STILLS, 0, len(clip.animation) - 1)
        legs = not clip.joints.isdisjoint(LEGS)
        stills = strip(clip.animation, frames, PREVIEW_HEIGHT, whole_body=legs, marked=clip.joints)
        write_png(output, stills)
    else:
        Motion.from_animation(_active_only(clip)).save(output)
    return joints_to_parts(clip.joints)


def _trimmed(animation: Animation, start: float, end: float | None) -> Animation:
    seconds = len(animation) / FPS
    last = seconds if end is None else end
    if not 0 <= start < min(last, seconds):
        raise GesticulateError(
            f"cannot keep from {start:g} s to {last:g} s of a clip that lasts {seconds:.2f} s"
        )
    kept = slice(round(start * FPS), round(min(last, seconds) * FPS) + 1)
    return replace(animation, rotations=animation.rotations[kept], root=animation.root[kept])


def _active_only(clip: Clip) -> Animation:
    moving = np.isin(range(len(SMPLX)), list(clip.joints))[:, None]
    rotations = np.where(
        moving, matrix_to_rotvec(own_turns(clip.animation)), clip.animation.rotations[0]
    )
    root = np.tile(clip.animation.root[0], (len(rotations), 1))
    if not clip.joints.isdisjoint(LEGS):
        root = clip.animation.root
    return replace(clip.animation, rotations=rotations, root=root)
