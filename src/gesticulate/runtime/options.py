"""What to perform, and how. The command, Python, HTTP, the socket and a folder run all fill it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from gesticulate.audio.source import MAX_SECONDS
from gesticulate.body.smplx import FPS
from gesticulate.conditions import CHOSEN
from gesticulate.cues.authoring.sitting import sitting
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue, read_cues
from gesticulate.cues.joints import part_names
from gesticulate.cues.points import Point, check_outside, parse_looks
from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike
from gesticulate.motion import Motion

SHORTEST_LOOKAHEAD, SHORTEST_RETAKE = 0.04, 0.8
CLIPS = "continue_from", "pose", "retake"
"""The options that are motions."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Options:
    """The keywords of `Model.generate`, checked as far as they can be without a model.

    Make one with `parse`, which also takes the text and paths that users give.
    """

    seed: int | None = None
    """The same seed gives the same motion. Without one, a recording's comes from its sound, and
    a stream's is new each time."""
    seed_offset: int = 0
    """Added to the seed, so that the lines and takes of one run differ."""
    style: str | None = None
    """One of the model's `styles`."""
    energy: float = 1
    """From 0, nearly still, to 2, emphatic."""
    mood: str = "auto"
    """Follow the voice's arousal, or be "neutral", "happy", "sad" or "angry", as in "sad:0.5"."""
    in_place: bool = False
    """Keep the root and the feet still."""
    planted: bool = False
    """Keep the feet where they are, and let the weight shift between them."""
    rest_ends: bool = False
    """Start and end in the rest pose, in place unless `planted`. After `continue_from`, only end
    in it."""
    continue_from: Motion | None = None
    """Motion whose last poses, place and heading this goes on from."""
    look_at: tuple[tuple[float, Point], ...] = ()
    """Times, and the point to look at from each on."""
    pose: Motion | None = None
    """Its first frame is the base pose, in place of standing at rest."""
    keep: tuple[str, ...] = ()
    """Joints or parts, such as "right_arm", that stay in that pose."""
    retake: Motion | None = None
    between: tuple[float, float] | None = None
    """A clip of this recording, and the seconds between which to make it anew."""
    lookahead: float | None = None
    """Make it as a stream would, hearing only so many seconds ahead."""
    cues: tuple[Cue, ...] = ()
    """Gestures to make."""
    cue_files: tuple[PathLike, ...] = field(default=(), compare=False)
    """Those that `parse` read cues from."""
    transcript: PathLike | None = None
    """The words, with any `[tags]`. Without it Whisper listens, if they are needed."""
    gestures: str = "off"
    """Choose gestures for the words: "off", "auto" or "llm"."""
    bank: Bank | None = None
    """Gestures besides the built-in ones."""
    llm_url: str | None = None
    llm_model: str | None = None
    """An OpenAI-compatible endpoint and its model, for `gestures="llm"`."""
    steps: int | None = None
    sampler: str | None = None
    guidance: float | None = None
    """These three take the place of the model's own settings."""
    set: Mapping[str, object] = field(default_factory=dict)
    """Any other setting that does not need training, by name."""

    @staticmethod
    def parse(**keywords: Any) -> Options:
        """Also takes paths for clips, `bank` and `cues`, and the text that the command takes, such
        as "wave@3.2" for a cue. The files are read now, once."""
        if str(keywords.get("pose")).lower() == "sit":
            keywords["pose"] = Motion.from_animation(sitting())
        for name in CLIPS:
            if not isinstance(motion := keywords.get(name), Motion | None):
                keywords[name] = Motion.load(motion)
        keywords["look_at"] = parse_looks(keywords.get("look_at"))
        keywords["keep"] = part_names(keep) if (keep := keywords.get("keep")) else ()
        if (between := keywords.get("between")) is not None:
            keywords["between"] = _range(between)
        if (bank := keywords.get("bank")) is not None:
            keywords["bank"] = Bank.open(bank)
        given = keywords.pop("cues", ())
        given = [Path(given)] if isinstance(given, str | os.PathLike) else list(given)
        files = tuple(each for each in given if isinstance(each, os.PathLike))
        cues = [cue for file in files for cue in read_cues(file)]
        cues += [Cue.parse(c) if isinstance(c, str) else c for c in given if c not in files]
        return Options(**keywords, cues=tuple(cues), cue_files=files)

    def __post_init__(self) -> None:
        if self.seed is not None and not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise GesticulateError(f"the seed must be a whole number, 0 or more, not {self.seed!r}")
        for name, value in self.manner.items():
            CHOSEN[name].check(value)
        if self.lookahead is not None:
            check_seconds("lookahead", self.lookahead, SHORTEST_LOOKAHEAD)
        for name in CLIPS:
            if (motion := getattr(self, name)) is not None and not len(motion):
                raise GesticulateError(f"the motion for {name} has no frames")
        if self.keep and self.pose is None:
            raise GesticulateError("keep needs a pose for those joints to stay in")
        if self.retake is not None or self.between:
            self._check_retake()
        if self.continue_from is None and self.retake is None:  # else they stand elsewhere
            for point in filter(
                None, [*dict(self.look_at).values(), *(c.target for c in self.cues)]
            ):
                check_outside(point)
        if self.cues:
            bank = Bank.open(self.bank)
            for cue in self.cues:
                bank.clip(cue.name, cue.hand)
        if self.gestures != "off" or self.llm_url or self.llm_model:
            from gesticulate.cues.tagging import check_method

            check_method(self.gestures, llm_url=self.llm_url, llm_model=self.llm_model)

    def _check_retake(self) -> None:
        if self.retake is None or self.between is None:
            raise GesticulateError("give retake and between together")
        moves_legs = self.rest_ends or self.in_place or self.planted
        if moves_legs or self.lookahead or self.continue_from is not None:
            raise GesticulateError(
                "a retake keeps its clip's ends and legs, so it goes with none of "
                "rest_ends, in_place, planted, continue_from and lookahead"
            )
        (first, last), seconds = self.between, len(self.retake) / FPS
        if not 0 <= first <= last - SHORTEST_RETAKE <= seconds - SHORTEST_RETAKE + 1 / FPS:
            raise GesticulateError(
                f"{first:g}:{last:g} must be a range of {SHORTEST_RETAKE} s or more "
                f"within the clip, which lasts {seconds:.2f} s"
            )
        for cue in self.cues:
            if not first <= cue.at <= last:
                raise GesticulateError(f"{cue.name}@{cue.at:g} is outside the range to retake")

    @property
    def manner(self) -> dict[str, Any]:
        """The options that are conditions of the denoiser, by name."""
        return {name: getattr(self, name) for name in CHOSEN if hasattr(self, name)}

    @property
    def stays_in_place(self) -> bool:
        return self.in_place or (self.rest_ends and self.continue_from is None and not self.planted)

    def seed_or(self, default: int) -> int:
        return (default if self.seed is None else self.seed) + self.seed_offset


def check_seconds(
    meaning: str, value: object, shortest: float = 0, longest: float = MAX_SECONDS
) -> None:
    if not isinstance(value, Real) or not shortest <= float(value) <= longest:
        raise GesticulateError(
            f"{meaning} must be from {shortest:g} to {longest:g} seconds, not {value!r}"
        )


def _range(value: Any) -> tuple[float, float]:
    try:
        first, last = map(
            float, value.replace(",", ".").split(":") if isinstance(value, str) else value
        )
    except ValueError, TypeError:
        raise GesticulateError(f"write a range as seconds, like 6.2:9.4, not {value!r}") from None
    return first, last
