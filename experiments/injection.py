"""SiGnature's experiments on Joint Motion Integration: the bank's gestures, put into speech."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from columns import FGD, JERK, KINEMATIC, Recordings, measure
from trial import Row, Table, Trial, mean, only

from gesticulate import Cue, GesticulateError, Motion
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.cues.bank import Bank
from gesticulate.cues.clip import Clip
from gesticulate.evaluation.movement import mpjpe
from gesticulate.evaluation.trace import Trace

GAP = 2 * FPS
"""Frames before each gesture, and after the last."""
TO_GESTURE, TO_UNEDITED = "To the gesture", "To the unedited motion"


class Injection(NamedTuple):
    cue: Cue
    clip: Clip
    start: int


class Edit(NamedTuple):
    """One take, with its gestures and from the same noise without them."""

    gestures: list[Injection]
    edited: Trace
    unedited: Trace


def variants(trial: Trial) -> Table:
    """SiGnature, section 7.2: all joints or the active ones, at every step or only the last."""
    real = trial.held_out("signature")
    changes: dict[str, dict[str, Any]] = {
        "Active joints, every step": {},
        "Active joints, last step": {"last_step_only": True},
        "All joints, every step": {"all_joints": True},
    }
    table = {}
    for name, change in changes.items():
        table[name] = mean(
            measure([edit.edited for edit in edits], real.sounds, real.traces, trial.encoder)
            | {"Active joints to the gesture": _distances(edits, active=True)[TO_GESTURE]}
            for edits in _draws(trial, "signature", **change)
        )
    return only([FGD, KINEMATIC, JERK, "Active joints to the gesture"], table)


def precision(trial: Trial) -> Table:
    """SiGnature, section 7.4: how far joints are, in cm, while a gesture is made."""
    edits = [edit for draw in _draws(trial, "signature") for edit in draw]
    return {
        "Active joints": _distances(edits, active=True),
        "Other joints": _distances(edits, active=False),
    }


def identity(trial: Trial) -> Table:
    """SiGnature, section 7.5: FGD to each speaker's real motion, with gestures injected."""
    second = Recordings.of(trial.lab.data("second-speaker", "second"), "test", "train")
    speakers = {"First speaker": trial.held_out("signature"), "Second speaker": second}

    def row(traces: list[Trace]) -> Row:
        return {name: trial.encoder.fgd(traces, real.traces) for name, real in speakers.items()}

    table: dict[str, Row] = {}
    for name, run in {"First's model": "signature", "Second's model": "second-speaker"}.items():
        table[name] = mean(row([edit.edited for edit in edits]) for edits in _draws(trial, run))
    return table | {"The gestures themselves": row(list(map(trace_of, clips(trial))))}


def clips(trial: Trial) -> list[Clip]:
    bank = Bank.open(trial.bank)
    return [bank.clip(entry.name) for entry in bank.entries]


def trace_of(clip: Clip) -> Trace:
    return Trace(Motion.from_animation(clip.animation))


def _draws(trial: Trial, run: str, **changes: Any) -> Iterator[list[Edit]]:
    bank, takes = Bank.open(trial.bank), trial.held_out(run).takes
    order = np.random.default_rng(trial.seed).permutation(len(bank.entries))
    names = cycle(bank.entries[index].name for index in order)
    plain, editing = trial.performer(run), trial.performer(run, **changes)
    for draw in trial.draws(plain):
        edits = []
        for take in takes:
            gestures = list(_one_after_another(bank, names, take.frames))
            edited = editing.perform(take, draw, [gesture.cue for gesture in gestures])
            edits.append(Edit(gestures, edited.trace, plain.perform(take, draw).trace))
        yield edits


def _one_after_another(bank: Bank, names: Iterator[str], frames: int) -> Iterator[Injection]:
    start = GAP
    for name in names:
        clip = bank.clip(name)
        if (after := start + len(clip.animation) + GAP) > frames:
            return
        yield Injection(Cue(name, at=(start + round(clip.stroke * FPS)) / FPS), clip, start)
        start = after


def _distances(edits: list[Edit], active: bool) -> Row:
    """MPJPE over the middle half of each gesture, which is clear of its ramps."""
    rows = []
    for gestures, edited, unedited in edits:
        for _, clip, start in gestures:
            joints = [joint for joint in range(len(SMPLX)) if (joint in clip.joints) == active]
            first, count = len(clip.animation) // 4, len(clip.animation) // 2
            ours = _part(edited, start + first, count)
            others = {
                TO_GESTURE: _part(trace_of(clip), first, count),
                TO_UNEDITED: _part(unedited, start + first, count),
            }
            rows.append({name: mpjpe(ours, each, joints).mean() for name, each in others.items()})
    if not rows:
        raise GesticulateError("no held-out take is long enough for a gesture")
    return mean(rows)


def _part(trace: Trace, start: int, count: int) -> Trace:
    frames = slice(start, start + count)
    return Trace(Motion(trace.motion.poses[frames], trace.motion.trans[frames]))
