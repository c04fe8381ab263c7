"""How close a personal model came to the takes that were held back from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gesticulate.errors import GesticulateError
from gesticulate.evaluation.likeness import WINDOW, arms, kinematic_distance, training_distance
from gesticulate.evaluation.movement import finger_speed, wrist_speed
from gesticulate.evaluation.trace import NotEnoughData, Trace
from gesticulate.evaluation.video import side_by_side
from gesticulate.files import whole
from gesticulate.motion import Motion
from gesticulate.progress import Progress
from gesticulate.representation.channels import centred
from gesticulate.runtime.model import Model
from gesticulate.training.personal.takes import Excerpt, Takes, seconds

TEXT, VIDEO = "report.txt", "report.mp4"
SEEDS = 4
VIDEO_SECONDS = 12
REPLAY_CM = 3
NEAR = 2
"""A model is near the takes if it is at most so many times as far off as they are themselves."""


@dataclass(frozen=True)
class Likeness:
    distance: float
    """`kinematic_distance` to the takes that were held back."""
    wrist_speed: float
    finger_speed: float

    @staticmethod
    def of(traces: Sequence[Trace], held: Sequence[Trace]) -> Likeness:
        speeds = (np.concat(list(map(speed, traces))) for speed in (wrist_speed, finger_speed))
        return Likeness(kinematic_distance(traces, held), *(float(s.mean()) for s in speeds))


@dataclass(frozen=True)
class Verdict:
    """`str` puts it in words."""

    trained_seconds: float
    held_seconds: float
    takes: Likeness
    """Of the takes that were trained on: how far a person is from themselves."""
    after: Likeness
    before: Likeness | None
    """Of the model that it started from."""
    nearest_training_cm: float
    too_short: list[str]
    terms: str

    def __str__(self) -> str:
        rows = {"Your other takes": self.takes, "Your model": self.after}
        rows |= {"Starting model": self.before} if self.before else {}
        lines = [
            f"Trained on {self.trained_seconds:.0f} s, and compared with the "
            f"{self.held_seconds:.0f} s that were held back.",
            "",
            f"{'':18}{'Distance':>10}{'Wrists, m/s':>14}{'Fingers, deg/s':>17}",
            *(
                f"{name:18}{row.distance:10.1f}{row.wrist_speed:14.2f}{row.finger_speed:17.0f}"
                for name, row in rows.items()
            ),
            "",
            self._closeness(),
            self._novelty(),
        ]
        if self.too_short:
            lines.append(f"Too short to train on: {', '.join(self.too_short)}.")
        return "\n".join([*lines, f"Terms: {self.terms or 'none recorded.'}"])

    def _closeness(self) -> str:
        after, floor = self.after.distance, self.takes.distance
        if self.before and after >= self.before.distance:
            return "It is no closer to you than the starting model. More takes would help."
        verdict = "It is still some way from you. More takes would help."
        if after <= NEAR * floor:
            verdict = f"It is close to you: within {NEAR} times your own takes' distance."
        if self.before:
            verdict += f" Its distance is {after / self.before.distance:.0%} of the starting one's."
        return verdict

    def _novelty(self) -> str:
        gap = f"its arms are {self.nearest_training_cm:.1f} cm from the nearest 2 s of your takes"
        if self.nearest_training_cm < REPLAY_CM:
            return f"It may be replaying you: {gap}. Try more takes or fewer --iterations."
        return f"It is no replay: {gap}."


class Comparison:
    """Made before training, so that takes that cannot be measured are refused in time."""

    def __init__(self, takes: Takes) -> None:
        self._takes = takes
        self._held = [Trace(clip.motion) for clip in takes.held]
        self._training = [Trace(clip.motion) for clip in takes.training]
        try:
            self._own = Likeness.of(self._training, self._held)
        except NotEnoughData as error:
            raise GesticulateError(f"cannot measure {takes.held[0].name}: {error}") from error

    def write(self, model: Model, start: Model | None, folder: Path, progress: Progress) -> Verdict:
        """Put the words and the video in `folder`."""
        takes, after = self._takes, self._performed(model)
        before = self._performed(start) if start else None
        known = [arms(trace) for trace in self._training if len(trace) >= WINDOW]
        gaps = [training_distance(arms(trace), known) for trace in after if len(trace) >= WINDOW]
        report = Verdict(
            trained_seconds=seconds(takes.training),
            held_seconds=seconds(takes.held),
            takes=self._own,
            after=Likeness.of(after, self._held),
            before=Likeness.of(before, self._held) if before else None,
            nearest_training_cm=float(np.median(np.concat(gaps))),
            too_short=takes.too_short,
            terms=model.terms,
        )
        with whole(folder / TEXT) as draft:
            draft.write_text(f"{report}\n", "utf-8")
        real = Motion.from_animation(centred(takes.held[0].motion.animation))
        shown = {"You (held back)": real, "Your model": after[0].motion}
        shown |= {"Starting model": before[0].motion} if before else {}
        side_by_side(shown, folder / VIDEO, seconds=VIDEO_SECONDS, progress=progress)
        return report

    def _performed(self, model: Model) -> list[Trace]:
        def perform(clip: Excerpt, seed: int) -> Motion:
            style = clip.style if clip.style in model.styles else None
            return model.generate(clip.audio, seed=seed, style=style)

        return [Trace(perform(clip, seed)) for seed in range(SEEDS) for clip in self._takes.held]
