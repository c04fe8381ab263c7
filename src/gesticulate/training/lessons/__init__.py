"""Lessons: training pairs in which the voice chooses among recorded gestures, by one rule.

Minutes of paired data are too few to discover how gestures follow speech, so the relation is
taught. `score` reads a voice, `repertoire` finds the recorded gestures that fit it, and `stance`
puts a body under them. Only training sees any of this: a model has nothing but its weights.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from gesticulate.arrays import Floats, blurred, cubic
from gesticulate.audio.prosody import LOUDNESS, PITCH
from gesticulate.body.rotations import matrix_to_sixd
from gesticulate.body.smplx import FPS
from gesticulate.representation.channels import Representation
from gesticulate.settings import Preset
from gesticulate.training.lessons import score, stance
from gesticulate.training.lessons.repertoire import Repertoire
from gesticulate.training.pool import Pool
from gesticulate.training.resting import Resting

FRAMES = 576
MARGIN = 15
"""Frames at either end that are not learnt from, since the voice beyond them is unknown."""
LATE_EVERY = 5
"""One lesson in so many is of a body that cannot hear ahead."""
USUAL_ENERGY_SHARE, USUAL_STYLE_SHARE = 0.65, 0.4
AROUSAL_GAIN = 0.6
"""An arousal of 1 multiplies the energy by the exponential of this."""


@dataclass(frozen=True)
class Manner:
    style: str | None
    energy: float
    arousal: float
    valence: float
    anticipates: bool

    @property
    def drive(self) -> float:
        """The energy that the two ask for together."""
        return min(self.energy * float(np.exp(AROUSAL_GAIN * self.arousal)), 2.4)


@dataclass(frozen=True)
class Lesson:
    speech: Floats
    mood: Floats
    clean: Floats
    """In half precision, as thousands are kept."""


class Lessons:
    """A numbered series. Each depends on its number and the run's seed alone."""

    def __init__(self, pool: Pool, preset: Preset) -> None:
        self._pool, self._preset = pool, preset
        self._layout = Representation(preset.channels)
        self._resting = Resting(self._layout)
        self._styles: list[str | None] = [*pool.styles()] or [None]
        self._rest, self._repertoire = cache(pool.rest_of), cache(self._new_repertoire)
        self.manners = [self._manner(number) for number in range(preset.augmentation.lessons)]
        self.composed: dict[int, Lesson] = {}

    def alike(self, number: int, count: int) -> list[int]:
        """The numbers of the lessons whose manner is nearest to this one's."""
        own = self.manners[number]
        gaps = [
            abs(other.drive - own.drive) + 9 * (other.style != own.style or not other.anticipates)
            for other in self.manners
        ]
        return np.argsort(gaps)[:count].tolist()

    def window(self, number: int, frames: int, rng: np.random.Generator) -> dict[str, Floats]:
        """Some consecutive frames of a lesson: `clean` channels, and their conditions."""
        if number not in self.composed:
            self.composed[number] = self.compose(number)
        lesson, manner = self.composed[number], self.manners[number]
        first = rng.integers(MARGIN, FRAMES - MARGIN - frames + 1)
        example = {name: values[first : first + frames] for name, values in vars(lesson).items()}
        style = np.array([each == manner.style for each in self._styles], np.float32)
        return example | {"style": style, "energy": np.array([manner.energy - 1])}

    def compose(self, number: int) -> Lesson:
        manner = self.manners[number]
        rng = np.random.default_rng([self._preset.training.seed, number, 1])
        speech = self._voice(rng)
        mood = np.tile(np.float32([manner.arousal, manner.valence]), (FRAMES, 1))
        if not manner.valence:  # as when it is heard: it wavers, and idling has none
            mood[:, 0] += blurred(rng.normal(0, 0.5, FRAMES), FPS)
            if rng.random() < 0.5:
                mood *= blurred(np.abs(speech[:, :1]), FPS / 10) > 0
        return Lesson(speech, mood, self.perform(speech, mood, manner, rng).astype(np.float16))

    def perform(
        self, speech: Floats, mood: Floats, manner: Manner, rng: np.random.Generator
    ) -> Floats:
        """The channels of a body that follows this prosody."""
        layout, drive = self._layout, manner.drive
        asked, repertoire = score.read(speech, manner.anticipates), self._repertoire(manner.style)
        keenness = drive - 1
        gestures = repertoire.perform(asked, keenness, 0.8 * manner.valence, rng)
        standing = self._pool.feature(self._pool.stances_of(manner.style).draw(rng), "channels")
        clean = stance.stance(layout, standing, (1 + 0.2 * keenness) * (1 - asked.resting), rng)
        clean[:, repertoire.arms] = gestures[:, repertoire.arms]
        clean[:, repertoire.spine] += gestures[:, repertoire.spine]
        rest = self._rest(manner.style)
        clean = self._resting.calmed(clean, rest, drive)
        clean = self._resting.settled(clean, rest, self._idling(len(clean), rng), asked.resting)
        stance.carry(layout, clean, *blurred(mood, FPS / 2).T)
        sixd = matrix_to_sixd(layout.rotations(clean))  # a mix of rotations is not one
        clean[:, layout.table[:, :6]] = sixd
        return clean

    def _manner(self, number: int) -> Manner:
        rng = np.random.default_rng([self._preset.training.seed, number, 0])
        conditions, energy, arousal, valence = self._preset.conditions, 1.0, 0.0, 0.0
        is_usual = rng.random() < USUAL_STYLE_SHARE
        style = self._styles[0 if is_usual else rng.integers(len(self._styles))]
        if conditions.energy and rng.random() > USUAL_ENERGY_SHARE:
            energy = float(np.clip(rng.uniform(-0.2, 2.2), 0, 2))
        if "mood" in conditions.more:
            arousal = float(np.clip(rng.normal(0, rng.choice([0.2, 0.8])), -1, 1))
            valence = float(rng.choice([0, 0, -1, 1]) * abs(arousal))
        return Manner(style, energy, arousal, valence, anticipates=number % LATE_EVERY > 0)

    def _voice(self, rng: np.random.Generator) -> Floats:
        """Pieces of recordings, from a word long to the whole lesson, with silences between."""
        pieces: list[Floats] = []
        paused = rng.random() < self._preset.augmentation.paused
        while sum(map(len, pieces)) < 2 * FRAMES:
            speech = self._pool.feature(self._pool.sounds.draw(rng), "speech")
            gaps = np.flatnonzero(speech[:, LOUDNESS] < score.AUDIBLE)
            seconds = np.exp(rng.uniform(np.log(0.3), np.log(15))) if paused else 20
            first = rng.integers(max(1, len(speech) - int(seconds * FPS)))
            ends = np.array([first, min(first + seconds * FPS, len(speech) - 1)])
            if len(gaps):
                nearest = gaps[np.abs(gaps - ends[:, None]).argmin(axis=1)]
                ends = np.where(np.abs(nearest - ends) < FPS / 6, nearest, ends)
            speed = self._preset.augmentation.speed
            piece = cubic(
                speech, np.arange(ends[0], ends[1] + 1, np.exp(rng.uniform(-speed, speed)))
            )
            piece[:, PITCH] *= rng.uniform(0.7, 1.3)
            piece[:, :PITCH] = np.maximum(piece[:, :PITCH], 0)
            silence = np.exp(rng.uniform(np.log(0.4), np.log(12))) * paused
            pieces += [piece, np.zeros((int(silence * FPS), speech.shape[1]), np.float32)]
        return np.concatenate(pieces)[rng.integers(FRAMES) :][:FRAMES]

    def _idling(self, frames: int, rng: np.random.Generator) -> Floats:
        """An idle take's movement about its mean, played to and fro."""
        if not self._pool.idles.takes:
            return np.zeros(self._layout.count, np.float32)
        take = self._pool.feature(self._pool.idles.draw(rng), "channels")
        last = len(take) - 1
        times = np.abs((rng.integers(2 * last) + np.arange(frames)) % (2 * last) - last)
        idling = self._layout.resample(take, 1.0 * times)
        return idling - idling.mean(axis=0)

    def _new_repertoire(self, style: str | None) -> Repertoire:
        channels_of = partial(self._pool.feature, role="channels")
        takes, settings = self._pool.gestures_of(style), self._preset.augmentation
        return Repertoire(self._layout, takes, channels_of, self._rest(style), settings)
