"""A style's recorded gestures, and the choice among them that follows a score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gesticulate.arrays import Floats, blur_matrix, blurred, cubic, smoothstep
from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.smplx import BODY, FPS, SMPLX
from gesticulate.corpora.prepared import Take
from gesticulate.cues.joints import HEAD, PARTS, TRUNK
from gesticulate.representation.channels import Representation
from gesticulate.settings import Augmentation
from gesticulate.training.lessons.score import Score
from gesticulate.training.lessons.search import STEP, Shot, cheapest_path
from gesticulate.training.pool import TakeSet

STRETCH, CHOICE = 10 * FPS, 170 * FPS
"""Frames: takes are cut into stretches, and each lesson chooses from so much of them."""
REMEMBERED_STRETCHES = 512
MIRRORED_SHARE = 0.3
EDGE = 4
"""Frames at either end of a stretch that are never shown, so that no path runs into the next."""
FADE = 7
"""Frames either side of a cut over which the shots are mixed."""
RAISED = 0.15
"""Metres from its rest at which a hand is gesturing."""
LOWERED_SHARE = 0.12
"""Of speech, at most, in which both hands are down, however much the takes rest."""
FASTEST = 2.1
"""Metres a second. Faster strokes are passed over."""
COSTS = {"lift": 30, "width": 15, "speed": 0.6, "keenness": 0.3, "fingers": 0.09}
COSTS |= {"whim": 0.4, "pace": 8, "cut": 5}
"""Of missing the asked height and width; the rewards of moving arms and fingers, which
`keenness` adds to; the weight of chance; and the costs of another pace, and of a cut."""
CONTRAST = 1.8
"""Standard deviations of the hands' height for one of the voice's emphasis."""

_SKELETON = SMPLX.subset(BODY)
_ELBOWS, _WRISTS = (SMPLX.indices(f"left_{n}", f"right_{n}") for n in ("elbow", "wrist"))
_RANKS = np.linspace(-2.5, 2.5, 21)


@dataclass(frozen=True)
class Stretch:
    """Recorded frames, and what the search needs to know of each."""

    channels: Floats
    """The arms as they are, and the quick movements of trunk and head about zero."""
    poses: Floats
    """The upper body's place and velocity, scaled so that a distance of 1 is a fair cut."""
    lift: Floats
    """Each wrist's distance from its rest, in metres."""
    width: Floats
    """How far out to its side each wrist is."""
    speed: Floats
    accent: Floats
    fingers: Floats
    """How fast they move."""


class Repertoire:
    def __init__(
        self,
        layout: Representation,
        takes: TakeSet,
        channels_of: Callable[[Take], Floats],
        rest: Floats,
        settings: Augmentation,
    ) -> None:
        """`rest` is the style's rest pose."""
        self._settings = settings
        self._layout, self._takes, self._channels_of = layout, takes, channels_of
        self.arms = layout.channels_of(PARTS["arms"])
        self.spine = layout.channels_of(TRUNK + HEAD)
        self._rest = self._upper_body(rest[None])[1][:, _WRISTS]
        self._stretch = lru_cache(REMEMBERED_STRETCHES)(self._described)
        usual = self._choice(np.random.default_rng(0), mirrored_share=0.1)[0]
        higher = usual.lift.max(axis=1)
        spare = max(0, (float(np.mean(higher < RAISED)) - LOWERED_SHARE) / (1 - LOWERED_SHARE))
        gesturing = higher >= np.quantile(higher, min(spare, 0.7))
        lift, width = usual.lift[gesturing], usual.width[gesturing]
        self._lifts = np.quantile(lift, 1 / (1 + np.exp(-1.7 * _RANKS)), axis=0)
        self._accent, self._speed = usual.accent.std() + 1e-6, usual.speed.mean() + 1e-3
        self._fingers = usual.fingers.mean() + 1e-3
        self._width, self._leeway = width.mean(axis=0), width.std(axis=0)

    def perform(
        self, score: Score, keenness: float, openness: float, rng: np.random.Generator
    ) -> Floats:
        """Channels as in `Stretch`, for each frame of the score.

        `keenness`, from about -1 to 1, asks for higher and faster gestures; `openness` for wider.
        """
        choice, starts = self._choice(rng, MIRRORED_SHARE)
        steps = slice(None, None, STEP)
        engaged, moving = score.engaged[steps, None], score.moving[steps, None]
        ranks = CONTRAST * score.emphasis[steps] + 0.6 * keenness
        lift = np.column_stack([np.interp(ranks[:, s], _RANKS, self._lifts[:, s]) for s in (0, 1)])
        width = self._width + self._leeway * (score.breadth[steps, None] + openness)
        lifted = smoothstep(choice.lift, 0, 2 * RAISED)
        whim = blurred(rng.normal(0, 5, len(choice.speed)), 0.25 * FPS)
        pace = self._settings.pace * (1 + 0.2 * keenness)
        haste = np.maximum(pace * choice.speed.max(axis=1) / FASTEST - 1, 0)
        speed = choice.speed.mean(axis=1, keepdims=True)
        # Each cost is a product of what the step asks and what the frame has.
        pairs = [
            (-2 * COSTS["lift"] * engaged * lift, choice.lift),
            (COSTS["lift"] + 0 * lift, choice.lift**2),
            (-2 * COSTS["width"] * width, lifted * choice.width),
            (COSTS["width"] + 0 * width, lifted * choice.width**2),
            (COSTS["width"] * width**2, lifted),
            (-self._settings.strokes * score.stresses[steps, None], choice.accent / self._accent),
            (
                -(COSTS["speed"] + COSTS["keenness"] * keenness) * moving,
                np.minimum(speed, 1) / self._speed,
            ),
            (-COSTS["fingers"] * moving, choice.fingers / self._fingers),
            (1 + 0 * moving, (COSTS["whim"] * whim + 30 * haste)[:, None]),
        ]
        asked, had = (np.hstack(side, dtype=np.float32) for side in zip(*pairs, strict=True))
        costs = asked @ had.T
        costs[:, (starts[:, None] + np.arange(-EDGE, EDGE)).ravel() % len(speed)] = 1e4
        stiffness = COSTS["pace"] * (0.15 + speed[:, 0])
        paces = pace * np.maximum(moving, 4 * engaged * (1 - engaged))[:, 0]
        shots = cheapest_path(costs, paces, stiffness, choice.poses, COSTS["cut"], rng)
        return _spliced(choice.channels, starts, shots, len(score.engaged))

    def _choice(self, rng: np.random.Generator, mirrored_share: float) -> tuple[Stretch, Floats]:
        """Random stretches end to end, and the frame at which each starts, and the last ends."""
        drawn: dict[tuple[Take, int, bool], Stretch] = {}
        frames = 0
        while frames < CHOICE:
            take = self._takes.draw(rng)
            key = take, int(rng.integers(take.frames)) // STRETCH, rng.random() < mirrored_share
            drawn[key] = self._stretch(*key)
            frames += len(drawn[key].speed)
        fields = zip(*(vars(stretch).values() for stretch in drawn.values()), strict=True)
        starts = np.cumsum([0, *(len(stretch.speed) for stretch in drawn.values())])
        return Stretch(*map(np.concatenate, fields)), starts

    def _described(self, take: Take, index: int, mirrored: bool) -> Stretch:
        channels = self._channels_of(take)[max(0, index * STRETCH - FPS) : (index + 1) * STRETCH]
        channels = self._layout.mirror(channels) if mirrored else channels.copy()
        turns, places = self._upper_body(channels)
        wrists, palms = places[:, _WRISTS], turns[:, _WRISTS, :, 1]
        velocity = np.gradient(wrists, axis=0) * FPS
        poses = [10 * wrists, 5 * places[:, _ELBOWS], 2 * blurred(velocity, 2), 1.2 * palms]
        channels[:, self.spine] -= blurred(channels[:, self.spine], 0.5 * FPS)

        head = channels[:, self._layout.channels_of(HEAD)]
        accent = np.sqrt(_change(wrists, 2).mean(axis=1)) / 0.03 + np.sqrt(_change(head, 2)) / 0.04
        accent = blurred(accent, FPS / 15) - blurred(accent, FPS / 2.5)
        fingers = channels[:, self._layout.hands].reshape(len(channels), -1, 6)
        fingers = np.sqrt(_change(blurred(fingers, 1), 1).mean(axis=1) / 0.02)
        return Stretch(
            channels,
            np.hstack([each.reshape(len(channels), -1) for each in poses]),
            np.linalg.norm(wrists - self._rest, axis=-1),
            wrists[..., 0] * np.float32([1, -1]),
            np.linalg.norm(velocity, axis=-1),
            accent[:, None],
            fingers[:, None],
        )

    def _upper_body(self, channels: Floats) -> tuple[Floats, Floats]:
        """World rotations and positions of the joints on a trunk that is straight."""
        local = self._layout.rotations(channels, len(BODY))
        local[:, [0, *TRUNK]] = np.eye(3)
        return forward_kinematics(_SKELETON, local, np.zeros((len(local), 3), np.float32))


def _spliced(channels: Floats, starts: Floats, shots: list[Shot], frames: int) -> Floats:
    """The shots, each run on past its cuts and faded into its neighbours."""
    total, weights = np.zeros((frames, channels.shape[1]), np.float32), np.zeros((frames, 1), "f4")
    for shot in shots:
        knots = STEP * (shot.first_step + np.arange(len(shot.frames)))
        shown = np.arange(knots[0] - FADE, knots[-1] + FADE + 1)
        rates = np.diff(shot.frames) / STEP if len(knots) > 1 else np.ones(1)
        times = np.interp(shown, knots, shot.frames)
        times += np.minimum(shown - knots[0], 0) * rates[:2].mean()
        times += np.maximum(shown - knots[-1], 0) * rates[-2:].mean()
        stretch = np.searchsorted(starts, shot.frames[0], "right")
        times = times.clip(starts[stretch - 1], starts[stretch] - 1)
        times = blur_matrix(len(times), 2.0) @ times
        fades = [
            smoothstep(1.0 * gap, -FADE - 1, FADE + 1)
            for gap in (shown - knots[0], knots[-1] - shown)
        ]
        inside = (shown >= 0) & (shown < frames)
        weight = np.minimum(*fades)[inside, None].astype(np.float32)
        total[shown[inside]] += weight * cubic(channels, times[inside])
        weights[shown[inside]] += weight
    return total / weights


def _change(values: Floats, order: int) -> Floats:
    for _ in range(order):
        values = np.gradient(values, axis=0)
    return np.linalg.norm(values, axis=-1)
