"""Reading a set's clips one by one, and taking the samples that its inputs allow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gesticulate.arrays import Floats
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.corpora.conversion import MAX_GAP_SECONDS
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue
from gesticulate.evaluation.clips import LazyClip
from gesticulate.evaluation.cued import CuedSpan
from gesticulate.evaluation.encoder import Encoding
from gesticulate.evaluation.pairing import pair_or_share
from gesticulate.evaluation.samples import Samples
from gesticulate.evaluation.trace import Trace
from gesticulate.runtime.model import Performance


@dataclass(frozen=True)
class Measurer:
    """Turns clips into `Samples`, with what all sets share."""

    encoder: Encoding | None
    training: list[Floats] | None
    """The `arms` of each training clip."""
    bank: Bank
    warnings: list[str]
    """`measure` appends to this list."""

    def measure(
        self,
        clips: Sequence[LazyClip],
        cues: Sequence[Cue],
        bases: Sequence[LazyClip],
        clip_done: Callable[[], None],
    ) -> Samples:
        samples, timed = Samples(), any(clip.audio for clip in clips)
        for clip, base in zip(clips, self._paired(clips, bases), strict=True):
            trace = Trace(motion := clip.read())
            samples.add_movement(trace)
            if timed:
                samples.add_timing(trace, self._audio(clip, len(trace) / FPS))
            if self.encoder:
                samples.add_features(trace, self.encoder)
            if self.training is not None:
                samples.add_training_distance(trace, self.training)
            own = motion.cues if base and isinstance(motion, Performance) else ()
            gestures = [CuedSpan.of(cue, self.bank) for cue in cues or own]
            samples.add_errors(trace, gestures, Trace(base.read()) if base else None)
            clip_done()
        return samples

    def _paired(
        self, clips: Sequence[LazyClip], bases: Sequence[LazyClip]
    ) -> list[LazyClip | None]:
        pairs = pair_or_share([clip.name for clip in clips], [base.name for base in bases])
        for clip, index in zip(clips, pairs, strict=True):
            if bases and index is None:
                self.warnings.append(f"no base motion pairs with {clip.place}")
        return [None if index is None else bases[index] for index in pairs]

    def _audio(self, clip: LazyClip, seconds: float) -> Audio | None:
        audio = clip.audio and clip.audio()
        gap = audio.seconds - seconds if audio and audio.seconds else 0
        if gap < -MAX_GAP_SECONDS or (gap > MAX_GAP_SECONDS and not clip.starts_together):
            self.warnings.append(
                f"{clip.place} lasts {seconds:.1f} s and {audio} {seconds + gap:.1f} s: "
                "if they do not start together, they are no pair"
            )
        return audio
