"""MPJPE of cued gestures (SiGnature, section 7): to the bank's clip, and to the uncued motion."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue
from gesticulate.cues.joints import parts_to_joints
from gesticulate.evaluation.movement import mpjpe
from gesticulate.evaluation.trace import NotEnoughData, Trace
from gesticulate.motion import Motion


class CuedSpan(NamedTuple):
    """The middle half of a cued gesture, where it is neither fading in nor out."""

    frames: slice
    """In the motion."""
    source: Trace
    """The bank's clip over those frames."""
    joints: dict[str, frozenset[int]]
    """The `active` ones, and the `other` ones, which no active joint carries."""

    @staticmethod
    def of(cue: Cue, bank: Bank) -> CuedSpan:
        clip = bank.clip(cue.name, cue.hand)
        active = parts_to_joints(cue.joints) if cue.joints else clip.joints
        other = frozenset(j for j in range(1, len(SMPLX)) if active.isdisjoint(SMPLX.lineage(j)))
        start, length = round(cue.at * FPS) - round(clip.stroke * FPS), len(clip.animation)
        first, stop = max(length // 4, -start), length - length // 4
        source = Trace(Motion.from_animation(clip.animation)).cut(slice(first, stop))
        frames = slice(start + first, start + max(first, stop))
        return CuedSpan(frames, source, {"active": active, "other": other})


def gesture_error(
    trace: Trace, gestures: Sequence[CuedSpan], kind: str, base: Trace | None = None
) -> Floats:
    """In cm, for the joints of one `kind`: from the gestures' clips, or from `base` if given."""
    errors = []
    for frames, source, joints in gestures:
        made, other = trace.cut(frames), source if base is None else base.cut(frames)
        if len(made) and len(other) and joints[kind]:
            errors.append(mpjpe(made, other, joints[kind]))
    if not errors:
        raise NotEnoughData(f"it needs a gesture within the clip, and {kind} joints")
    return np.concat(errors)
