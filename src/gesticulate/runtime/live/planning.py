"""A stream's sampling: plan the next second or so, settle its first few frames, and plan again.

A frame keeps its noise from plan to plan. So each plan is the last one with a little more heard,
and a gesture that one began is carried through by the next.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.smplx import FPS
from gesticulate.conditions import STREAMED
from gesticulate.conditions.declared.heard import HEARD
from gesticulate.conditions.declared.known import KNOWN
from gesticulate.conditions.declared.latent import LATENT
from gesticulate.representation.normalisation import Normalisation
from gesticulate.representation.space import Space
from gesticulate.runtime.denoiser import Backend
from gesticulate.runtime.live.hearing import Hearing
from gesticulate.runtime.live.tape import Tape
from gesticulate.runtime.prediction import predict, sampler_of
from gesticulate.settings import LIVE_FUTURE, LIVE_PAST, Preset

AUDIO_DELAY = 0.006
"""Seconds past a frame's end that resampling and prosody wait for."""
LINGERING = 0.86
"""The share of its disagreement with a new plan that the body keeps from one frame to the next."""
KNOWN_FRAMES = LIVE_PAST - 12
"""Of a plan's past, those that the network is given. It makes the rest again from their noise: a
plan that is tied to the very last frame puts each gesture off, and the next does so again."""
PLANNED_FRAMES = 16
"""The least that a plan looks on. Further costs more, and does not move any better."""
SHORTEST_ROW = 0.8
"""Of a settled 6D rotation. Lingering can carry one towards zero, where the joint would flip."""
NOISE_BLOCK = 64


class Planner:
    def __init__(
        self,
        preset: Preset,
        denoiser: Backend,
        space: Space,
        past: Floats,
        seed: int,
        lookahead: float,
    ) -> None:
        self.preset, self.denoiser = preset, denoiser
        self.ahead = min(math.floor((lookahead - AUDIO_DELAY) * FPS), LIVE_FUTURE)
        """Frames that must be heard, from the first that a plan settles."""
        self.hop = 2 * max(1, self.ahead // 6)
        """Frames that a plan settles."""
        spare = max(0, LIVE_FUTURE - max(PLANNED_FRAMES, self.ahead))
        self.size = LIVE_PAST + LIVE_FUTURE - spare + spare % preset.network.frame_multiple
        """Of its windows."""
        self.settled = Tape(past)
        self._rows = space.layout.table[:, :6].reshape(-1, 3)
        """The channels of each row of each joint's rotation."""
        mean, scale = space.normalisation.mean, space.normalisation.scale
        self._normalisation = Normalisation(mean[self._rows], scale[self._rows])

        @lru_cache(maxsize=2)
        def noise_block(draw: int, block: int) -> Floats:
            rng = np.random.default_rng([seed, draw, block])
            return rng.standard_normal((NOISE_BLOCK, past.shape[1]), np.float32)

        self._noise_block = noise_block

    def noise(self, draw: int) -> Floats:
        """For the next window."""
        first, size = self.settled.stop, self.size
        blocks = range(first // NOISE_BLOCK, (first + size - 1) // NOISE_BLOCK + 1)
        noise = np.concatenate([self._noise_block(draw, block) for block in blocks])
        return noise[first % NOISE_BLOCK :][:size]

    def past(self) -> Floats:
        return self.settled[self.settled.stop - LIVE_PAST : self.settled.stop]

    def settle(self, plan: Floats) -> None:
        """Join a window's plan to the past in place and speed, as a damped spring would."""
        now = LIVE_PAST
        older, gap = self.past()[-2:] - plan[now - 2 : now]
        fresh = plan[now : now + self.hop]
        for frame in fresh:
            older, gap = gap, LINGERING * (2 * gap - LINGERING * older)
            frame += gap
        rows = self._normalisation.undo(fresh[:, self._rows])
        lengths = np.sqrt(np.vecdot(rows, rows))[..., None]
        if lengths.min() < SHORTEST_ROW:
            rows *= np.maximum(1, SHORTEST_ROW / (lengths + 1e-6))
            fresh[:, self._rows] = self._normalisation.apply(rows)
        self.settled.extend(fresh)

    def cut(self, frame: int) -> None:
        """Unsettle the hops that begin at `frame` or later."""
        self.settled.cut(math.ceil(frame / self.hop) * self.hop)


def plan_together(
    planners: Sequence[Planner],
    hearings: Sequence[Hearing],
    manners: Sequence[Mapping[str, Floats]],
) -> None:
    """Settle one more hop of each, in one batch. They share their settings, size and denoiser."""
    preset, denoiser = planners[0].preset, planners[0].denoiser
    now, known, size = LIVE_PAST, KNOWN_FRAMES, planners[0].size
    windows = [
        hearing.window(planner.settled.stop, now, planner.ahead, size)
        for planner, hearing in zip(planners, hearings, strict=True)
    ]
    rows, heard = (np.stack(each) for each in zip(*windows, strict=True))
    given = {HEARD.name: heard}
    for name, condition in STREAMED.items():
        if condition.used(preset):
            given[name] = condition.of_heard(np.concatenate(rows), preset).reshape(
                *rows.shape[:2], -1
            )
    for index, manner in enumerate(manners):
        for name, code in manner.items():
            given.setdefault(name, np.empty((len(manners), len(code)), np.float32))[index] = code
    given[KNOWN.name] = np.zeros_like(given[HEARD.name])
    given[KNOWN.name][:, :known] = 1
    pasts, draws = np.stack([planner.past()[:known] for planner in planners]), itertools.count()

    def noise() -> Floats:
        draw = next(draws)
        return np.stack([planner.noise(draw) for planner in planners])

    def denoise(noisy: Floats, t: float) -> Floats:
        noisy[:, :known] = pasts
        if preset.adversarial:
            given[LATENT.name] = noise()[:, now, : LATENT.width()]
        return predict(denoiser, noisy, t, given, preset.diffusion.guidance)

    plans = sampler_of(preset.diffusion).sample(denoise, noise)
    for planner, plan in zip(planners, plans, strict=True):
        planner.settle(plan)
