"""The experiments that score models, or ways to sample them, on the held-out takes."""

import numpy as np
from columns import (
    ACCELERATION,
    BEATS,
    COST,
    DIVERSITY,
    FGD,
    FINGER_SPEED,
    FINGER_SPREAD,
    JERK,
    JUDGES,
    KINEMATIC,
    SHIFTED_BEATS,
    SLIDING,
    Recordings,
    measure,
)
from trial import Table, Trial, only

from gesticulate import Motion
from gesticulate.evaluation.trace import Trace

QUALITY = FGD, KINEMATIC, DIVERSITY, JERK
TIMING = BEATS, SHIFTED_BEATS


def references(trial: Trial) -> Table:
    """What real motion scores, and a body that does not move."""
    real = trial.held_out("didiffges")
    training = Recordings.of(real.data, "train")
    seen = Recordings(real.data, training.takes[: len(real.takes)])
    rows = {
        "The held-out takes": (real.traces, real.sounds),
        "As many training takes": (seen.traces, seen.sounds),
        "Those, frozen in their mean pose": (list(map(_frozen, seen.traces)), seen.sounds),
    }
    table = {name: measure(*row, real.traces, trial.encoder) for name, row in rows.items()}
    return only([*QUALITY, ACCELERATION, *TIMING, SLIDING, FINGER_SPEED, FINGER_SPREAD], table)


def samplers(trial: Trial) -> Table:
    """DIDiffGes, tables 1 and 2: against DDPM, and against other ways to take ten steps."""
    table = {
        "DIDiffGes, 10 steps": trial.score("didiffges"),
        "DDPM, 1000 steps": trial.score("ddpm"),
        "DDPM, 10 steps": trial.score("ddpm", steps=10),
        "DDIM, 10 steps": trial.score("ddpm", steps=10, sampler="ddim"),
        "DPM-Solver-2, 10 steps": trial.score("ddpm", steps=10, sampler="dpm-solver-2"),
        "Naive DDGAN": trial.score("ddgan"),
        "Naive SIDDM": trial.score("siddm"),
    }
    return only([*QUALITY, *TIMING, COST, JUDGES], table)


def trained_steps(trial: Trial) -> Table:
    """DIDiffGes, table 3: a model trained for each number of steps."""
    runs = {f"T = {n}": "control" if n == 10 else f"steps-{n}" for n in (1, 5, 10, 20, 50)}
    return _compare(trial, runs, *QUALITY, COST, JUDGES)


def reconstruction(trial: Trial) -> Table:
    """DIDiffGes, table 3: the weight of the reconstruction loss."""
    weights = 0, 1, 10, 100
    runs = {f"Weight {w}": "control" if w == 10 else f"reconstruction-{w}" for w in weights}
    return _compare(trial, runs, *QUALITY, JUDGES)


def forward_diffusion(trial: Trial) -> Table:
    """DIDiffGes, table 3: with and without the auxiliary forward diffusion term."""
    return _compare(trial, {"With AFD": "control", "Without": "no-afd"}, *QUALITY, JUDGES)


def sequential(trial: Trial) -> Table:
    """DIDiffGes: the root denoised after the pose, or with it. Feet are not planted."""
    return _compare(trial, {"Sequential": "control", "Joint": "joint"}, SLIDING, *QUALITY)


def discriminators(trial: Trial) -> Table:
    """DIDiffGes: one discriminator for the body and one for the hands, or one for both."""
    runs = {"Two": "control", "One": "one-discriminator"}
    return _compare(trial, runs, FINGER_SPEED, FINGER_SPREAD, FGD, JUDGES)


def adversarial_tuning(trial: Trial) -> Table:
    """In neither paper: DIDiffGes's objective as fine-tuning, against more of the plain one."""
    table = {
        "DDPM, then DIDiffGes": trial.score("ddpm-then-didiffges"),
        "DDPM, then DDPM": trial.score("ddpm-then-ddpm", steps=10),
    }
    return only([*QUALITY, FINGER_SPEED, JUDGES], table)


def sampled_steps(trial: Trial) -> Table:
    """SiGnature, section 7.1: one model, sampled with fewer and fewer steps."""
    table = {f"{n} steps": trial.score("signature", steps=n) for n in (1000, 100, 20)}
    return only([*QUALITY, ACCELERATION, *TIMING, COST], table)


def conditioning(trial: Trial) -> Table:
    """SiGnature, section 9: without the sentence and FiLM, and with the sentence alone."""
    runs = {"All": "signature", "No CLIP or FiLM": "no-clip-or-film", "CLIP only": "clip-only"}
    return _compare(trial, runs, *QUALITY, *TIMING)


def prompts(trial: Trial) -> Table:
    """SiGnature, section 9: the sentence that is being said, none, or another."""
    table = {
        "True": trial.score("signature"),
        "Empty": trial.score("signature", "empty"),
        "Wrong": trial.score("signature", "wrong"),
    }
    return only(QUALITY, table)


def pretraining(trial: Trial) -> Table:
    """SiGnature, section 9: with and without pretraining on motion alone."""
    runs = {
        "Pretrained": "signature",
        "Not pretrained": "no-prior",
        "Not pretrained, as many steps in all": "no-prior-longer",
    }
    return _compare(trial, runs, *QUALITY, ACCELERATION)


def _compare(trial: Trial, runs: dict[str, str], *columns: str) -> Table:
    return only(columns, {name: trial.score(run) for name, run in runs.items()})


def _frozen(trace: Trace) -> Trace:
    parts = trace.motion.poses, trace.motion.trans
    return Trace(Motion(*(np.tile(part.mean(axis=0), (len(trace), 1)) for part in parts)))
