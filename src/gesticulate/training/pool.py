"""The takes of one split, and their features, which stay on disk."""

import math
from collections import Counter
from functools import lru_cache

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.smplx import FPS
from gesticulate.conditions import CONDITIONS, MEASURED
from gesticulate.conditions.features import Features
from gesticulate.corpora.prepared import TAKES, Prepared, Split, Take, damaged
from gesticulate.representation.channels import Representation
from gesticulate.settings import Preset
from gesticulate.training.resting import rest_pose

IDLE_STYLE = "idle"
"""Takes of this style show how to stand in silence, and are no style to speak in."""
STANCE_STYLE = "stance"
"""In lessons, takes of this style give legs and a trunk to the styles that have no long take."""
SHORTEST_GESTURE, SHORTEST_STANCE = FPS, 20 * FPS
SAMPLED_TAKES, SAMPLED_FRAMES = 16, 4000
OPEN_FILES = 64
SMALL_FILES, SMALL_BYTES = 1024, 1 << 16
"""So many short features are kept in memory: opening one costs more than using it."""


class TakeSet:
    """Takes to draw from, each with a chance in proportion to its length."""

    def __init__(self, takes: list[Take]) -> None:
        self.takes = takes
        self._ends = np.cumsum([take.frames for take in takes])

    def draw(self, rng: np.random.Generator) -> Take:
        return self.takes[np.searchsorted(self._ends, rng.integers(self._ends[-1]), "right")]

    def of_style(self, style: str | None) -> TakeSet:
        return TakeSet([take for take in self.takes if take.style == style])


class Pool:
    def __init__(self, data: Prepared, split: Split, preset: Preset) -> None:
        self._preset, self._names = preset, Features(preset).names
        self._data, self._open = data, lru_cache(OPEN_FILES)(self._checked)
        self._kept = lru_cache(SMALL_FILES)(self._copy_if_small)
        shortest = preset.windows.frames * FPS / preset.channels.fps
        takes = [take for take in data.takes if take.split == split]
        self.has_sound = any(take.has_audio for take in takes)
        self.sounds = TakeSet([t for t in takes if t.has_audio and t.frames >= shortest])
        self.teaches = bool(preset.augmentation.lessons and self.sounds.takes)
        """Whether there are lessons, which can use takes that are shorter than a window."""
        least = min(SHORTEST_GESTURE, shortest) if self.teaches else shortest
        moving = TakeSet([take for take in takes if take.has_motion and take.frames >= least])
        idle = IDLE_STYLE if preset.augmentation.resting else ""
        stance = STANCE_STYLE if self.teaches else ""
        self.idles, self.stances = moving.of_style(idle), moving.of_style(stance)
        self.motions = TakeSet([take for take in moving.takes if take.style not in (idle, stance)])
        self.heard = [role for role in MEASURED if role in self._names]

    def feature(self, take: Take, role: str) -> Floats:
        kept = self._kept(take, role)
        return self._open(take, role) if kept is None else kept

    def _checked(self, take: Take, role: str) -> Floats:
        values, preset = self._data.feature(take, self._names[role]), self._preset
        rate = MEASURED[role].rate(preset) if role in MEASURED else preset.channels.fps
        rows = take.frames / FPS * rate
        if values.ndim != (1 if role == "stress" else 2) or len(values) < rows - 2:
            raise damaged(self._data.folder / TAKES / take.key / f"{self._names[role]}.npy")
        return values

    def _copy_if_small(self, take: Take, role: str) -> Floats | None:
        mapped = self._open(take, role)
        return mapped.copy() if mapped.nbytes <= SMALL_BYTES else None

    def gestures_of(self, style: str | None) -> TakeSet:
        """The takes of a style, or all of them if the model knows no styles."""
        return self.motions.of_style(style) if self._preset.conditions.style else self.motions

    def stances_of(self, style: str | None) -> TakeSet:
        """The takes whose legs and trunk a style stands on, in lessons."""
        own = self.gestures_of(style)
        long = TakeSet([take for take in own.takes if take.frames >= SHORTEST_STANCE])
        return next(each for each in (long, self.stances, own) if each.takes)

    def rest_of(self, style: str | None) -> Floats:
        """The channels of a style's rest pose."""
        gestures = self.gestures_of(style)
        stances = self.stances_of(style) if self.teaches else gestures
        layout = Representation(self._preset.channels)
        return rest_pose(layout, self._sample(gestures), self._sample(stances))

    def _sample(self, among: TakeSet) -> Floats:
        """Enough of the takes' frames to tell their habits."""
        some = among.takes[:: math.ceil(len(among.takes) / SAMPLED_TAKES)]
        return np.concatenate([self.feature(take, "channels")[:SAMPLED_FRAMES] for take in some])

    def styles(self) -> list[str]:
        """The commonest first."""
        frames: Counter[str] = Counter()
        for take in self.motions.takes:
            if self._preset.conditions.style and take.style is not None:
                frames[take.style] += take.frames
        return [style for style, _ in frames.most_common()]

    def widths(self) -> dict[str, int]:
        """The conditions that a denoiser can learn from these takes."""
        widths: dict[str, int] = {}
        sounds, styles = self.sounds.takes, self.styles()
        for name, condition in CONDITIONS.items():
            if condition.used(self._preset) and (sounds or not condition.needs_sound):
                measured = name in MEASURED
                width = (
                    self.feature(sounds[0], name).shape[1] if measured else condition.width(styles)
                )
                widths |= {name: width} if width else {}
        return widths
