"""What declaring a condition takes: its name, its width, and how it is computed and windowed."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from gesticulate.arrays import Floats, cubic
from gesticulate.body.smplx import FPS
from gesticulate.conditions.analysis import Analysis
from gesticulate.diffusion.windows import Tiling
from gesticulate.settings import Preset


class Condition:
    """One input of the denoiser. The sampler and the trainer fill those of this plain kind."""

    name: ClassVar[str]
    per_frame: ClassVar[bool] = False
    """Whether its shape is (windows, frames, width), and not (windows, width)."""
    dropped: ClassVar[bool] = False
    """Whether it is zeroed to make the denoiser unconditional, for guidance."""
    needs_sound: ClassVar[bool] = False
    """Whether it can be learnt only from data that has audio."""

    def used(self, preset: Preset) -> bool:
        return self.name in preset.conditions.more

    def width(self, styles: Sequence[str]) -> int:
        """For a model with these styles. With 0 the model goes without it."""
        return 1

    def shape(self, windows: int, frames: int, width: int) -> tuple[int, ...]:
        return (windows, frames, width) if self.per_frame else (windows, width)

    def windows(self, values: Floats, tiling: Tiling, lead: int, preset: Preset) -> Floats:
        """A whole motion's values as the denoiser takes them, in windows that start `lead` frames
        before the motion does."""
        return np.tile(values, (tiling.count, 1))


class Chosen(Condition):
    """A condition that the user sets, by an option of the same name."""

    default: ClassVar[Any] = None
    moves_the_face: ClassVar[bool] = False
    """Whether it has an effect even with a model that was not trained on it."""

    def check(self, value: Any) -> None:
        """Refuse a value that no model could take."""

    def encode(self, value: Any, preset: Preset, styles: Sequence[str]) -> Sequence[float]:
        """The denoiser's input for the user's value, (width,); none, to leave it as measured."""
        raise NotImplementedError


class Measured(Condition):
    """A condition that is computed from a recording, and kept with prepared data.

    Its width is that of what `measure` returns. The denoiser ignores frames that are not `heard`.
    """

    per_frame: ClassVar[bool] = True
    needs_sound = True
    needs_words: ClassVar[bool] = False

    def recipe(self, preset: Preset) -> object:
        """All that its values depend on, beside the recording and the frame rate."""
        raise NotImplementedError

    def measure(self, analysis: Analysis, preset: Preset) -> Floats:
        """(rows, width), with `rate` rows a second."""
        raise NotImplementedError

    def rate(self, preset: Preset) -> int:
        return preset.channels.fps

    def silence_is_zero(self, preset: Preset) -> bool:
        return True

    def windows(self, values: Floats, tiling: Tiling, lead: int, preset: Preset) -> Floats:
        if values.ndim == 1:  # chosen, and so the same throughout
            return np.tile(values, (tiling.count, tiling.size, 1))
        values = values[: tiling.frames - lead]
        padding = (lead, tiling.frames - lead - len(values)), (0, 0)
        zeros = self.silence_is_zero(preset)
        return tiling.split(np.pad(values, padding, "constant" if zeros else "edge"))

    def at(self, values: Floats, times: Floats, preset: Preset) -> Floats:
        """A take's values for one training window, whose frames are at these fractional `times`."""
        return cubic(values, times)


class Streamed(Measured):
    """A measured condition that a stream can give too, since it needs only what is `heard`."""

    def of_heard(self, heard: Floats, preset: Preset) -> Floats:
        """(frames, width), from a `Listener`'s rows."""
        raise NotImplementedError

    def measure(self, analysis: Analysis, preset: Preset) -> Floats:
        return analysis.resampled(self.of_heard(analysis.heard, preset), FPS, preset.channels.fps)
