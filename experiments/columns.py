"""The columns of the experiments' tables."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from gesticulate import GesticulateError, Motion
from gesticulate.arrays import Floats
from gesticulate.audio.prosody import RATE
from gesticulate.body.smplx import FINGERS
from gesticulate.corpora.prepared import MOTION, TAKES, Prepared, Split, Take
from gesticulate.evaluation import movement
from gesticulate.evaluation.encoder import Encoder
from gesticulate.evaluation.likeness import kinematic_distance
from gesticulate.evaluation.timing import MIN_FRAMES, Sound, beat_consistency
from gesticulate.evaluation.trace import Trace, length

FGD, KINEMATIC, DIVERSITY = "FGD", "Kinematic distance", "Diversity"
BEATS, SHIFTED_BEATS = "BC", "BC, shifted"
JERK, ACCELERATION, SLIDING = "Jerk", "Acceleration", "Foot sliding"
FINGER_SPEED, FINGER_SPREAD = "Finger speed", "Finger spread"
COST, JUDGES = "CPU ms a frame", "Discriminators' loss"


@dataclass(frozen=True, eq=False)
class Recordings:
    """Real takes with sound, for a model to gesture to and be compared with."""

    data: Prepared
    takes: list[Take]

    @staticmethod
    def of(data: Prepared, *splits: Split) -> Recordings:
        """From the first of `splits` that has any."""
        usable = [t for t in data.takes if t.has_motion and t.has_audio and t.frames >= MIN_FRAMES]
        for split in splits:
            if takes := [take for take in usable if take.split == split]:
                return Recordings(data, takes)
        raise GesticulateError(
            f"{data.folder} has no {splits[-1]} take with motion, sound and {MIN_FRAMES} frames"
        )

    @cached_property
    def traces(self) -> list[Trace]:
        return [Trace(Motion.load(self.data.folder / TAKES / t.key / MOTION)) for t in self.takes]

    @cached_property
    def sounds(self) -> list[Sound]:
        return [Sound.of((self.data.audio(take), RATE), take.frames) for take in self.takes]


def finger_spread(trace: Trace) -> Floats:
    """In degrees, roughly, how far the finger joints are from their mean pose."""
    turns = trace.turns[:, FINGERS].reshape(len(trace), -1, 9)
    return np.degrees(length(turns - turns.mean(axis=0)).mean(axis=1) * 0.5**0.5)


_BY_FRAME: dict[str, Callable[[Trace], Floats]] = {
    DIVERSITY: movement.diversity,
    JERK: movement.jerk,
    ACCELERATION: movement.acceleration,
    SLIDING: movement.foot_sliding,
    FINGER_SPEED: movement.finger_speed,
    FINGER_SPREAD: finger_spread,
}


def measure(
    traces: Sequence[Trace], sounds: Sequence[Sound], real: Sequence[Trace], encoder: Encoder
) -> dict[str, float]:
    beats = [beat_consistency(*pair) for pair in zip(traces, sounds, strict=True)]
    samples = {name: list(map(metric, traces)) for name, metric in _BY_FRAME.items()}
    samples |= {BEATS: [b.own for b in beats], SHIFTED_BEATS: [b.shifted for b in beats]}
    means = {name: float(np.concat(values).mean()) for name, values in samples.items()}
    return means | {FGD: encoder.fgd(traces, real), KINEMATIC: kinematic_distance(traces, real)}


def judges_loss(model: Path) -> float:
    """The discriminators' mean loss in the last fifth of training. Guessing scores 2 log 2."""
    log = EventAccumulator(f"{model}.run", size_guidance={"scalars": 0}).Reload()
    tags = [tag for tag in log.Tags()["scalars"] if tag.startswith("training/judging")]
    curves = np.array([[event.value for event in log.Scalars(tag)] for tag in tags])
    return float(curves[:, curves.shape[1] * 4 // 5 :].mean()) if tags else math.nan
