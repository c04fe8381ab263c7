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
from gesticulate.settings import Preset

IDLE_STYLE = "idle"
"""Takes of this style show how to stand in silence, and are no style to speak in."""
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
        takes = [take for take in data.takes if take.split == split and take.frames >= shortest]
        moving = [take for take in takes if take.has_motion]
        idle = IDLE_STYLE if preset.augmentation.resting else ""
        self.motions = TakeSet([take for take in moving if take.style != idle])
        self.idles = TakeSet([take for take in moving if take.style == idle])
        self.sounds = TakeSet([take for take in takes if take.has_audio])
        self.has_sound = any(take.has_audio and take.split == split for take in data.takes)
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

    def sample_of(self, style: str | None) -> list[Floats]:
        """Channels of a style, or of all if the model knows none: enough to tell its habits."""
        styled = self._preset.conditions.style
        takes = [take for take in self.motions.takes if take.style == style or not styled]
        some = takes[:: math.ceil(len(takes) / SAMPLED_TAKES)]
        return [self.feature(take, "channels")[:SAMPLED_FRAMES] for take in some]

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
