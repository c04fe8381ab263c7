"""Re-timing: fit a stretch of real motion to a sound that it was not recorded with.

Two minutes of paired data are too few to discover how gestures follow speech. So the timing is
taught: of several smooth time warps of a take, keep the one whose accents best anticipate the
voice's stresses, as people's do, and that is most at rest while the voice is silent. A dancer
instead arrives in a pose on the music's beats, and lingers there.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gesticulate.arrays import Floats, blur_matrix, cubic
from gesticulate.body.smplx import FEET, SMPLX
from gesticulate.cues.joints import LEGS, TRUNK
from gesticulate.representation.channels import Representation
from gesticulate.settings import Preset

WARPS_IN_SILENCE = 400
"""Further candidates for a silent window: a take has few good holds."""
KNOT_SECONDS = 0.45
WOBBLE = 0.2
"""Standard deviation of the logarithm of a warp's rate."""
LEAD_SECONDS = {"speech": 0.13, "music": 0.0}
PACE_IN_PAUSES = 0.2
PACE_BY_ENERGY = 0.2
LINGERING = 1.5
"""How much a dance slows on a beat and hurries between: log pace for a unit of `stresses`."""
UNHEARD_WARPS = 2
"""Times as many candidates where a stream must guess the stresses to come."""

_WRISTS = SMPLX.indices("left_wrist", "right_wrist")
_HEAD = SMPLX.indices("neck", "head")


@dataclass(frozen=True)
class Dynamics:
    """How accented, how lively and how far from rest each frame of a take is; about 1 each."""

    accents: Floats
    liveliness: Floats
    effort: Floats
    haste: Floats
    """The speed of the faster wrist, as a share of the most that a warp may give it."""


@dataclass(frozen=True)
class Phrasing:
    """What a window's sound asks of the body, at each frame."""

    stresses: Floats
    """Where accents should come."""
    sounding: Floats
    """1 from just before a phrase until just after it, easing to 0 in longer pauses."""
    resting: Floats
    """1 where a pause has gone on for long enough to let the arms down."""
    warps: int


class Retimer:
    """For windows of `frames`, whose sound comes with a `margin` more on either side.

    In a pause the take slows down. If the body `idles` there, the take can stop.
    """

    def __init__(self, preset: Preset, frames: int, margin: int, idles: bool = False) -> None:
        self._slowest = 0 if idles else PACE_IN_PAUSES
        self._layout, self._sound = Representation(preset.channels), preset.conditions.sound
        self._settings, self._fps = preset.augmentation, preset.channels.fps
        rng, speed = np.random.default_rng(preset.training.seed), self._settings.speed
        places = np.arange(frames) / (KNOT_SECONDS * self._fps)
        count = 10 * (UNHEARD_WARPS * self._settings.warps + WARPS_IN_SILENCE)
        knots = rng.normal(0, WOBBLE, (int(places[-1]) + 2, count))
        log_rates = cubic(knots, places).T + rng.uniform(-speed, speed, (count, 1))
        self._rates = np.exp(log_rates, dtype=np.float32, order="C")
        self._beats = blur_matrix(frames, self._fps / 15) - blur_matrix(frames, self._fps / 2.5)
        self._inside = slice(margin, margin + frames)
        self._ease, self._sink = (
            blur_matrix(frames + 2 * margin, seconds * self._fps)[self._inside]
            for seconds in (0.17, 0.23)
        )

    def dynamics(self, take: Floats) -> Dynamics:
        positions = self._layout.body_positions(take)
        if self._sound == "speech":
            wrists = np.sqrt(_change(positions[:, _WRISTS], order=2).mean(axis=1))
            head = np.sqrt(_change(take[:, self._layout.table[_HEAD, :6].ravel()], order=2))
            accents = _mean_relative(wrists, head)
        else:  # a dance's beats are its slowest moments
            accents = -_mean_relative(_change(positions, order=1).mean(axis=1))
        speed = _change(positions[:, _WRISTS + FEET], order=1).mean(axis=1)
        height = positions[:, _WRISTS, 1].mean(axis=1)
        raised = np.maximum(height - np.quantile(height, 0.1), 0)
        effort = [speed, raised]
        if self._settings.resting:  # the legs and trunk stay as they are, so they must stand well
            stance = take[:, self._layout.channels_of([0, *LEGS, *TRUNK])]
            effort += [np.square(stance - np.median(stance, axis=0)).sum(axis=1)]
            effort += [(1 - take[:, self._layout.contacts]).sum(axis=1)]
        speeds = _change(positions[:, _WRISTS], order=1)
        haste = speeds.max(axis=1) * self._fps / (self._settings.fastest or np.inf)
        liveliness = _mean_relative(speeds.mean(axis=1))
        return Dynamics(accents, liveliness, _mean_relative(*effort), haste)

    def phrasing(self, stress: Floats, foresight: int | None) -> Phrasing:
        """`foresight` is how many frames a stream hears ahead: a body cannot prepare sooner."""
        lead = round(LEAD_SECONDS[self._sound] * self._fps)
        ahead = 0.5 if foresight is None else min(0.5, foresight / self._fps - 0.35)
        sounding = self._ease @ self._voiced_within(stress, 0.85, ahead)
        awake = self._sink @ self._voiced_within(stress, 1.1, min(ahead, 0.35))
        warps = self._settings.warps
        if foresight is not None and foresight <= lead:
            warps *= UNHEARD_WARPS
        elif foresight is not None:
            warps //= 2  # a short window is easier to fit
        stresses = self._beats @ np.roll(stress, -lead)[self._inside]
        return Phrasing(stresses, sounding, np.where(awake > 0.999, 0, 1 - awake), max(1, warps))

    def times(
        self, take: Dynamics, sound: Phrasing, energy: float, rng: np.random.Generator
    ) -> Floats:
        """The take's frame to show at each frame of the sound."""
        sounding, keenness = sound.sounding, energy - 1
        silent = 1 - sounding.mean()
        count = round(sound.warps * (1 + abs(keenness)) + WARPS_IN_SILENCE * silent**2)
        first = rng.integers(len(self._rates) - count)
        pace = (self._slowest + (1 - self._slowest) * sounding) * (1 + PACE_BY_ENERGY * keenness)
        pace = pace * self._settings.pace
        if self._sound == "music":
            pace = pace * np.exp(-LINGERING * sound.stresses)
        rates = self._rates[first : first + count] * pace
        times = np.cumsum(rates, axis=1)

        # Stay near one place, so that all of the take is used; look further for a pause's hold,
        # and for the stretches that are as calm or as lively as is asked.
        last = len(take.accents) - 1
        times *= np.minimum(1, last / (times[:, -1:] + 1e-6))
        reach = self._fps * (0.5 + 40 * silent**2 + 20 * abs(keenness))
        starts = rng.uniform(0, last) + rng.uniform(-reach, reach, (count, 1)) - times[:, -1:] / 2
        times += starts % np.maximum(last - times[:, -1:], 1e-3)
        shown = np.rint(times).astype(int)

        accents = (take.accents[shown] * rates) @ self._beats.T
        agreement = accents @ sound.stresses / (np.linalg.norm(accents, axis=1) + 1e-6)
        agreement /= np.linalg.norm(sound.stresses) + 0.1
        manner = keenness * take.liveliness[shown] @ sounding
        manner -= 3 * take.effort[shown] @ (1 - sounding)
        excess = np.maximum((take.haste[shown] * rates).max(axis=1) - 1, 0)
        return times[np.argmax(agreement + manner / len(sounding) - 10 * excess)]

    def _voiced_within(self, stress: Floats, seconds: float, ahead: float) -> Floats:
        """For each frame, whether there is sound in the so many seconds that end `ahead` of it."""
        length, after = round(seconds * self._fps), round(ahead * self._fps)
        padded = np.pad(stress, (length - after, max(after, 0)), "edge")
        loudest = sliding_window_view(padded, length + 1).max(axis=1)[: len(stress)]
        return (loudest > 0.25).astype(np.float32)


def _change(values: Floats, order: int) -> Floats:
    for _ in range(order):
        values = np.gradient(values, axis=0)
    return np.linalg.norm(values, axis=-1)


def _mean_relative(*signals: Floats) -> Floats:
    return np.mean([signal / (signal.mean() + 1e-9) for signal in signals], axis=0)
