"""Every metric's samples of a set of clips, so that only one clip is in memory at a time."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import product

from gesticulate.arrays import Floats
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.evaluation import likeness, movement, timing
from gesticulate.evaluation.bootstrap import Series
from gesticulate.evaluation.cued import CuedSpan, gesture_error
from gesticulate.evaluation.encoder import Encoding
from gesticulate.evaluation.trace import NotEnoughData, Trace

_MOVEMENT = (
    movement.diversity,
    movement.jerk,
    movement.acceleration,
    movement.wrist_speed,
    movement.finger_speed,
    movement.foot_sliding,
    movement.drift,
)
_TIMING = ("beat_consistency", "beat_consistency_shifted", "beat_gain", "sync")


@dataclass
class Samples:
    clips: int = 0
    seconds: float = 0
    series: dict[str, list[Series]] = field(default_factory=lambda: defaultdict(list))
    """By metric, from each clip that had enough data for it. For a distance they are features."""
    shortfalls: dict[str, str] = field(default_factory=dict)
    """By metric, the reason why some clip had too little data for it."""

    def add_movement(self, trace: Trace) -> None:
        self.clips += 1
        self.seconds += len(trace) / FPS
        for metric in _MOVEMENT:
            self._add(metric.__name__, trace, partial(metric, trace))

    def add_timing(self, trace: Trace, audio: Audio | None) -> None:
        if audio is None:
            self.shortfalls |= dict.fromkeys(_TIMING, "it needs audio")
            return
        sound = timing.Sound.of(audio, len(trace))
        beats = cache(partial(timing.beat_consistency, trace, sound))
        self._add("beat_consistency", trace, lambda: beats().own)
        self._add("beat_consistency_shifted", trace, lambda: beats().shifted)
        self._add("beat_gain", trace, lambda: beats().own - beats().shifted)
        self._add("sync", trace, partial(timing.sync, trace, sound))

    def add_features(self, trace: Trace, encoder: Encoding) -> None:
        self._add("fgd", trace, partial(encoder.features, trace))
        self._add("kinematic_distance", trace, partial(likeness.kinematic_features, trace))

    def add_training_distance(self, trace: Trace, training: Sequence[Floats]) -> None:
        self._add(
            "training_distance",
            trace,
            lambda: likeness.training_distance(likeness.arms(trace), training),
        )

    def add_errors(self, trace: Trace, gestures: Sequence[CuedSpan], base: Trace | None) -> None:
        if base is not None and not gestures:
            self._add("mpjpe", trace, partial(movement.mpjpe, trace, base, range(len(SMPLX))))
        if not gestures:
            return
        targets = {"source": None} | ({} if base is None else {"base": base})
        for kind, (name, target) in product(("active", "other"), targets.items()):
            error = partial(gesture_error, trace, gestures, kind, target)
            self._add(f"mpjpe_{kind}_to_{name}", trace, error, steady=False)

    def _add(
        self, metric: str, trace: Trace, measure: Callable[[], Floats], steady: bool = True
    ) -> None:
        """Keep `measure`'s samples. If `steady` they span the clip, else some of its frames."""
        try:
            values = measure()
        except NotEnoughData as reason:
            self.shortfalls[metric] = str(reason)
        else:
            self.series[metric].append(Series(values, len(trace if steady else values) / FPS))
