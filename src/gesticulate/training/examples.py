"""Training windows, drawn from a pool of takes with augmentation."""

from functools import lru_cache

import numpy as np

from gesticulate.arrays import Floats, cubic
from gesticulate.conditions import CONDITIONS, MEASURED
from gesticulate.corpora.prepared import Take
from gesticulate.representation.channels import Representation
from gesticulate.runtime.folder import Manifest
from gesticulate.runtime.live.planning import KNOWN_FRAMES
from gesticulate.settings import LIVE_FUTURE, LIVE_PAST
from gesticulate.training.pool import Pool
from gesticulate.training.resting import Resting, rest_pose
from gesticulate.training.retiming import Retimer

MEAN_HORIZON_FRAMES = 10
SHORTEST_HORIZON_SHARE = 0.5
"""Of live windows, those that hear just the two frames that a lookahead of 0.1 s gives."""
USUAL_ENERGY_SHARE = 0.6
REMEMBERED_TAKES = 2048
_PER_WINDOW = {name for name, condition in CONDITIONS.items() if not condition.per_frame}
_DROPPED = {name for name, condition in CONDITIONS.items() if condition.dropped}


class Examples:
    """Batches of a file's windows, and some of a stream's."""

    def __init__(self, pool: Pool, model: Manifest) -> None:
        self._live_share = model.preset.augmentation.live
        self._long = _Windows(pool, model, live=False)
        self._short = _Windows(pool, model, live=True) if self._live_share else self._long

    def batch(self, size: int, rng: np.random.Generator) -> dict[str, Floats]:
        """`clean` channels and the denoiser's conditions. One that a take lacks is all zeros.

        A live batch has as many frames as `size` long windows.
        """
        windows = (
            self._short if self._live_share and rng.random() < self._live_share else self._long
        )
        return windows.batch(max(1, size * self._long.frames // windows.frames), rng)


class _Windows:
    def __init__(self, pool: Pool, model: Manifest, live: bool) -> None:
        preset = model.preset
        self._pool, self._model, self._preset, self._live = pool, model, preset, live
        self._settings, self._layout = preset.augmentation, Representation(preset.channels)
        self.frames = LIVE_PAST + LIVE_FUTURE if live else preset.windows.frames
        self._margin = self._layout.fps
        """Frames of sound either side of a window, which tell a pause from a breath."""
        self._retimer = Retimer(preset, self.frames, self._margin, bool(pool.idles.takes))
        self._resting = Resting(self._layout)
        remembered = lru_cache(REMEMBERED_TAKES)
        self._dynamics = remembered(lambda take: self._retimer.dynamics(self._channels(take)))
        self._mean = remembered(lambda take: self._channels(take).mean(axis=0))
        self._rest = remembered(lambda style: rest_pose(self._layout, pool.sample_of(style)))

    def batch(self, size: int, rng: np.random.Generator) -> dict[str, Floats]:
        batch = {
            name: np.zeros(
                (size, width) if name in _PER_WINDOW else (size, self.frames, width), "f4"
            )
            for name, width in (self._model.widths | {"clean": self._layout.count}).items()
        }
        takes, energy = self._pool.motions, None
        # Across styles or energies, matching could make up for a lack in one with another.
        if self._preset.objective.matching and not self._live:
            takes, energy = takes.of_style(takes.draw(rng).style), self._energy(rng)
        for row in range(size):
            for name, values in self._example(takes.draw(rng), energy, rng).items():
                if name in batch:
                    batch[name][row] = values
        return batch

    def _example(
        self, take: Take, energy: float | None, rng: np.random.Generator
    ) -> dict[str, Floats]:
        known, heard = self._known_and_heard(rng)
        if self._pool.sounds.takes and rng.random() < self._settings.retimed:
            energy = self._energy(rng) if energy is None else energy
            example = self._retimed(take, heard, energy, rng)
        else:
            times = self._steady_times(take, rng)
            example = self._sound(take, times) if take.has_audio else {}
            example["clean"] = self._layout.resample(self._channels(take), times)

        if rng.random() < self._settings.mirrored:
            example |= {"clean": self._layout.mirror(example["clean"]), "mirrored": np.ones(1)}
        example |= {"known": known, "heard": heard * ("stress" in example)}
        example["style"] = np.array([style == take.style for style in self._model.styles], "f4")
        if rng.random() < self._preset.conditions.dropout:
            return {name: example[name] for name in example if name not in _DROPPED}
        return example

    def _energy(self, rng: np.random.Generator) -> float:
        if self._preset.conditions.energy and rng.random() > USUAL_ENERGY_SHARE:
            return float(np.clip(rng.uniform(-0.2, 2.2), 0, 2))
        return 1.0

    def _retimed(
        self, take: Take, heard: Floats, energy: float, rng: np.random.Generator
    ) -> dict[str, Floats]:
        """The take's motion with another's sound, at some energy."""
        sound, inside = self._borrowed_sound(rng), slice(self._margin, -self._margin)
        foresight = int(heard.sum()) - LIVE_PAST if self._live else None
        phrasing = self._retimer.phrasing(sound["stress"], foresight)
        times = self._retimer.times(self._dynamics(take), phrasing, energy, rng)
        clean = self._layout.resample(self._channels(take), times)
        if energy < 1:
            clean = self._resting.calmed(clean, self._rest(take.style), energy)
        if self._settings.resting and phrasing.resting.any():
            rest, idling = self._rest(take.style), self._idling(rng)
            clean = self._resting.settled(clean, rest, idling, phrasing.resting)
        example = {k: v if k in _PER_WINDOW else v[inside] for k, v in sound.items()}
        return example | {"clean": clean, "energy": np.array([energy - 1])}

    def _idling(self, rng: np.random.Generator) -> Floats:
        if not self._pool.idles.takes:
            return np.zeros(self._layout.count, np.float32)
        take = self._pool.idles.draw(rng)
        idling = self._layout.resample(self._channels(take), self._steady_times(take, rng))
        return idling - self._mean(take)

    def _channels(self, take: Take) -> Floats:
        return self._pool.feature(take, "channels")

    def _steady_times(self, take: Take, rng: np.random.Generator, margin: int = 0) -> Floats:
        last = len(self._pool.feature(take, "channels" if take.has_motion else "stress")) - 1
        rate = np.exp(rng.uniform(-self._settings.speed, self._settings.speed))
        length = min(rate * (self.frames - 1), last)
        steps = np.arange(-margin, self.frames + margin) / (self.frames - 1)
        return rng.integers(int(last - length) + 1) + length * steps

    def _sound(self, take: Take, times: Floats) -> dict[str, Floats]:
        feature = self._pool.feature
        sound = {"stress": cubic(feature(take, "stress")[:, None], times)[:, 0]}
        for name in self._pool.heard:
            sound[name] = MEASURED[name].at(feature(take, name), times, self._preset)
        return sound

    def _borrowed_sound(self, rng: np.random.Generator) -> dict[str, Floats]:
        """With its margins."""
        take, seconds = self._pool.sounds.draw(rng), self._layout.fps
        sound = self._sound(take, self._steady_times(take, rng, self._margin))
        if rng.random() < self._settings.paused:
            length, edge = rng.integers(seconds, 9 * seconds), self.frames // 8
            start = self._margin + rng.integers(edge - length, self.frames - edge)
            for name in sound.keys() - _PER_WINDOW:
                sound[name][max(start, 0) : start + length] = 0
        return sound

    def _known_and_heard(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Masks of the frames whose motion is given, and of those whose audio has been heard."""
        windows, past = self._preset.windows, 0
        horizon = ending = self.frames
        if self._live:
            past, brief = LIVE_PAST, rng.random() < SHORTEST_HORIZON_SHARE
            horizon = past + (2 if brief else int(rng.integers(1, 3 * LIVE_FUTURE // 2)))
            if self._preset.objective.matching:  # so that it is held to just what a stream asks
                past = KNOWN_FRAMES
        elif rng.random() < self._settings.with_past:
            past = windows.overlap if windows.chained else int(rng.integers(self.frames - 8))
            if rng.random() < self._settings.with_horizon:
                horizon = past + int(rng.geometric(1 / MEAN_HORIZON_FRAMES))
        if not self._live and rng.random() < self._settings.with_ending:
            past = min(past, windows.overlap)
            ending = int(rng.integers(past + 8, self.frames + 1))
        frame = np.arange(self.frames)[:, None]
        return ((frame < past) | (frame >= ending)).astype("f4"), (frame < horizon).astype("f4")
