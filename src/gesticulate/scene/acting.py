"""A script, acted turn by turn: each character's motion in its own frame, and the mixed sound."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.audio.listener import PROSODY, listen
from gesticulate.audio.prosody import LOUDNESS, RATE
from gesticulate.audio.source import Audio
from gesticulate.body.retargeting import Rig
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue, check_within
from gesticulate.cues.points import Point, check_outside
from gesticulate.errors import GesticulateError
from gesticulate.formats.gltf.ensemble import size_of
from gesticulate.motion import Motion
from gesticulate.progress import Progress
from gesticulate.runtime.model import Model
from gesticulate.runtime.options import Options
from gesticulate.scene.script import Script, Turn

MIX_RATE = 48_000
NOTICING = 0.25
"""Seconds after a new speaker begins at which the others start to turn."""
PAUSE_FRAMES, BETWEEN_NODS, NOD_ROOM = 6, 3.5, 0.7
"""The silence that invites a nod; and the least seconds between two, and from a turn's ends."""
_STANDING_EYES, _EYES_ABOVE_NECK = 1.6, 0.06


class Company:
    def __init__(
        self, script: Script, model: Model, rigs: Mapping[str, Rig], seed: int | None
    ) -> None:
        """All of the script's notes are checked now."""
        self._script, self._model, self._rigs = script, model, rigs
        self._options: dict[str, Options] = {}
        self._sounds = [turn.audio.samples(RATE) for turn in script.turns]
        row = 0
        try:
            for index, (name, each) in enumerate(script.cast.items()):
                row = each.row
                own = Options.parse(**each.options, planted=True, seed=seed)
                self._options[name] = replace(own, seed_offset=index * len(script.turns))
                model.check(own)
            for turn, sound in zip(script.turns, self._sounds, strict=True):
                row = turn.row
                model.check(options := self._speaking(turn))
                check_within(options.cues, len(sound) / RATE + turn.pause)
        except GesticulateError as error:
            raise script.fault(row, error) from error

    def act(self, progress: Progress) -> tuple[dict[str, Motion], Audio]:
        """Each character's motion, from the origin and facing +Z; and all the lines' sound."""
        script, mix = self._script, []
        pieces: dict[str, list[Motion]] = {name: [] for name in script.cast}
        sights: dict[str, Point] = {}
        for number, (turn, sound) in enumerate(zip(script.turns, self._sounds, strict=True)):
            ends = map(_end_of, turn.notes.get("cues", ()))  # a gesture is never cut short
            frames = math.ceil(max([len(sound) / RATE + turn.pause, *ends]) * FPS)
            sound = _padded(sound, frames * RATE // FPS)
            mix.append(_padded(turn.audio.samples(MIX_RATE), frames * MIX_RATE // FPS))
            for name, made in pieces.items():
                speaks = name == turn.speaker
                options = self._speaking(turn) if speaks else self._listening(name, sound)
                sight = self._sight(name, self._addressed(number) if speaks else turn.speaker)
                looks = (0.0, sights.get(name, sight)), (0.1 if speaks else NOTICING, sight)
                options = replace(
                    options,
                    look_at=options.look_at or looks,
                    continue_from=made[-1] if made else None,
                    seed_offset=options.seed_offset + number,
                )
                made.append(self._model.perform((sound * speaks, RATE), options))
                sights[name] = options.look_at[-1][1]
            progress("Acting", (number + 1) / len(script.turns))
        motions = {name: Motion.concatenate(made) for name, made in pieces.items()}
        return motions, Audio.open((np.concatenate(mix), MIX_RATE))

    def _speaking(self, turn: Turn) -> Options:
        """A line's points are in the scene's frame, and the options' in the speaker's own."""
        notes, name = dict(turn.notes), turn.speaker
        targets = (cue.target for cue in notes.get("cues", ()))
        for point in filter(None, [*dict(notes.get("look_at", ())).values(), *targets]):
            check_outside(point, self._script.cast[name].stand[:2])
        notes["look_at"] = tuple((t, self._seen_by(name, p)) for t, p in notes.get("look_at", ()))
        notes["cues"] = tuple(
            replace(cue, target=cue.target and self._seen_by(name, cue.target))
            for cue in notes.get("cues", ())
        )
        return replace(self._options[name], **notes)

    def _listening(self, name: str, sound: Floats) -> Options:
        nods = (Cue("nod", at, strength=0.6) for at in nod_times(sound))
        return replace(self._options[name], cues=tuple(nods))

    def _addressed(self, number: int) -> str | None:
        """Whom a line is for: as written, or else the last other speaker, or else the next."""
        turns = self._script.turns
        names = [turn.speaker for turn in (*turns[:number][::-1], *turns[number:])]
        others = (name for name in (*names, *self._script.cast) if name != turns[number].speaker)
        return turns[number].to or next(others, None)

    def _sight(self, name: str, other: str | None) -> Point:
        """Where the other's eyes are, in the frame of the one who looks."""
        if other is None:
            return 0, _STANDING_EYES, 3
        pose, (x, z) = self._options[other].pose, self._script.cast[other].stand[:2]
        sunk = 0 if pose is None else SMPLX.rest[0, 1] - pose.animation.root[0, 1]
        rig = self._rigs[other]
        return self._seen_by(name, (x, _eye_height(rig) - sunk * size_of(rig), z))

    def _seen_by(self, name: str, point: Point) -> Point:
        x, z, facing = self._script.cast[name].stand
        way = complex(point[2] - z, point[0] - x) * complex(math.cos(facing), -math.sin(facing))
        size, above = size_of(self._rigs[name]), point[1] - _eye_height(self._rigs[name])
        return way.imag / size, _STANDING_EYES + float(above) / size, way.real / size


def nod_times(sound: Floats) -> list[float]:
    """The seconds at which a listener nods: just into some of the speaker's pauses."""
    loud = np.flatnonzero(listen([sound])[:, PROSODY][:, LOUDNESS] > 0.3).tolist()
    frames, times = len(sound) * FPS // RATE, [-math.inf]
    for last, following in pairwise([*loud, frames]):
        at = (last + PAUSE_FRAMES / 2) / FPS
        has_room = NOD_ROOM <= at <= frames / FPS and at >= times[-1] + BETWEEN_NODS
        if following - last > PAUSE_FRAMES and has_room:
            times.append(min(at, max(NOD_ROOM, frames / FPS - NOD_ROOM)))
    return times[1:]


def _end_of(cue: Cue) -> float:
    clip = Bank.open(None).clip(cue.name, cue.hand)
    return max(cue.at - clip.stroke, 0) + len(clip.animation) / FPS + (cue.hold or 0)


def _eye_height(rig: Rig) -> float:
    """In the scene's metres, standing. A cartoon's head is not where its legs would put it."""
    if "head" not in rig.joints:
        return _STANDING_EYES * size_of(rig)
    head = (rig.skeleton.rest[rig.joints["head"]] @ rig.axes[:, 1] - rig.floor) / rig.scale
    return (float(head) + _EYES_ABOVE_NECK) * size_of(rig)


def _padded(samples: Floats, count: int) -> Floats:
    return np.pad(samples[:count], (0, max(0, count - len(samples))))
