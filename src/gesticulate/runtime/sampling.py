"""Clean channels of any length, from features: windows, guidance, edits and known poses."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from gesticulate.arrays import Floats, smoothstep, spans
from gesticulate.cues.anchoring import steered
from gesticulate.cues.integration import Integration
from gesticulate.diffusion.windows import Tiling
from gesticulate.progress import Progress, unwatched
from gesticulate.runtime.denoiser import Denoiser
from gesticulate.runtime.features import HEARD
from gesticulate.runtime.manner import Rest
from gesticulate.runtime.prediction import predict, sampler_of
from gesticulate.settings import LATENT_WIDTH, WINDOW_CONDITIONS, Preset

BATCH_FRAMES = 2560
"""Frames to work on at once: enough to keep the cores busy, few enough to stay in their caches."""
STITCH_FRAMES = 12
AT_REST = 8
"""Last frames that are given as the rest pose, so that the body has stopped by the end."""


@dataclass(frozen=True)
class Sampling:
    """One run. Channels are normalised, and at the representation's rate."""

    preset: Preset
    denoiser: Denoiser
    rng: np.random.Generator
    progress: Progress = unwatched
    edit: Integration | None = None
    stance: Rest | None = None
    """Keeps the root and legs in its pose."""
    ending: Rest | None = None
    """The pose of the last frame."""

    def run(self, features: Mapping[str, Floats], past: Floats, frames: int) -> Floats:
        """`past`, which may be empty, and then `frames` more."""
        windows, lead = self.preset.windows, len(past)
        after = STITCH_FRAMES if self.ending else 0
        tiling = Tiling.covering(lead + frames + after, windows.frames, windows.overlap)
        if self.preset.augmentation.live and not windows.chained:  # it has learnt short windows too
            multiple = self.preset.network.frame_multiple
            tiling = tiling.fitted(lead + frames + STITCH_FRAMES, multiple)
        conditions = self._conditions(features, tiling, lead)
        if not windows.chained:
            clean = self._together(conditions, tiling, past, range(-lead, frames), self.progress)
        else:
            clean = np.empty((tiling.frames, past.shape[1]), np.float32)
            for index in range(tiling.count):
                start, one = index * tiling.stride, Tiling(tiling.size, tiling.overlap, 1)
                given = {name: values[index : index + 1] for name, values in conditions.items()}
                window = self._together(given, one, past, range(start - lead, frames), unwatched)
                clean[start : start + tiling.size], past = window, window[-tiling.overlap :]
                self.progress("Gesturing", (index + 1) / tiling.count)
        clean = clean[: lead + frames]
        if self.ending:
            _stitch(clean[::-1], self.ending.held(1))
        return clean

    def _conditions(
        self, features: Mapping[str, Floats], tiling: Tiling, lead: int
    ) -> dict[str, Floats]:
        """Each condition but `known` and `latent`, with a row for each window."""
        heard = bool(features.keys() & HEARD)
        conditions: dict[str, Floats] = {
            "heard": np.full((tiling.count, tiling.size, 1), heard, np.float32)
        }
        for name, values in features.items():
            if name == "sentence":
                middles = np.arange(tiling.count) * tiling.stride + tiling.size // 2 - lead
                conditions[name] = values.take(middles // self.preset.channels.fps, 0, mode="clip")
            elif name in WINDOW_CONDITIONS:
                conditions[name] = np.tile(values, (tiling.count, 1))
            else:
                # Zeros are silence in our own features, but not in a pretrained encoder's.
                encoder, values = (
                    self.preset.conditions.audio_encoder,
                    values[: tiling.frames - lead],
                )
                own = name == "words" or encoder in ("prosody", "waveform")
                padding = (lead, tiling.frames - lead - len(values)), (0, 0)
                padded = np.pad(values, padding, "constant" if own else "edge")
                conditions[name] = tiling.split(padded)
        return conditions

    def _together(
        self,
        conditions: Mapping[str, Floats],
        tiling: Tiling,
        past: Floats,
        span: range,
        progress: Progress,
    ) -> Floats:
        """Denoise all the windows of `tiling` side by side.

        `span` runs from the first of their frames to the end of the whole motion.
        """
        settings, trained = self.preset.diffusion, self.preset.augmentation
        seeded = len(past) if trained.with_past else 0
        resting = len(span) - AT_REST if self.ending and trained.with_ending else tiling.frames
        frame = np.arange(tiling.frames)[:, None]
        known = ((frame < seeded) | (frame >= resting)).astype(np.float32)
        conditions, sampler = {**conditions, "known": tiling.split(known)}, sampler_of(settings)
        reused = np.empty((tiling.frames, past.shape[1]), np.float32)

        def clean_windows(noisy: Floats, t: float) -> Iterator[Floats]:
            for batch in spans(tiling.count, max(1, BATCH_FRAMES // tiling.size)):
                given = {name: values[batch] for name, values in conditions.items()}
                if self.preset.adversarial:
                    given["latent"] = self._normal(batch.stop - batch.start, LATENT_WIDTH)
                yield from predict(self.denoiser, noisy[batch], t, given, settings.guidance)
                progress("Gesturing", min(1, 1 - t + batch.stop / tiling.count / settings.steps))

        def denoise(noisy: Floats, t: float) -> Floats:
            noisy[:seeded] = past[:seeded]
            if self.ending:
                noisy[resting:] = self.ending.pose
            # Fresh memory at each step slows long files, but cues hold two predictions at once.
            clean = np.empty_like(noisy) if self.edit else reused
            tiling.join(clean_windows(tiling.split(noisy), t), clean)
            if self.stance and sampler.steps_left(t) <= 1:
                self.stance.stand(clean)
            return clean

        edited = steered(denoise, self.edit, span.start, sampler) if self.edit else denoise

        def stitched(noisy: Floats, t: float) -> Floats:
            clean = edited(noisy, t)
            if len(past):
                _stitch(clean, past)
            return clean

        return sampler.sample(stitched, lambda: self._normal(*reused.shape))

    def _normal(self, *shape: int) -> Floats:
        return self.rng.standard_normal(shape, np.float32)


def _stitch(clean: Floats, past: Floats) -> None:
    """Begin with `past` exactly, and fade out what the network got wrong at its end."""
    error, after = past[-1] - clean[len(past) - 1], clean[len(past) :][:STITCH_FRAMES]
    after += (1 - smoothstep(np.arange(1.0, len(after) + 1), 0, STITCH_FRAMES))[:, None] * error
    clean[: len(past)] = past
