"""What distribution matching compares, of a batch. Each is (windows, frames, measures)."""

import torch
import torch.nn.functional as F
from torch import Tensor

from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.smplx import BODY, FEET, SMPLX
from gesticulate.cues.joints import HEAD, SIDES
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation

STRIDE = 2
"""Frames between those that are measured. Finer than this, captured motion is mostly noise."""
MOMENT_POSES, MOMENT_STRIDE = 3, 6

_JOINTS = BODY + SMPLX.indices(*(f"{side}_middle{n}" for side in SIDES for n in (1, 2, 3)))
_SKELETON = SMPLX.subset(_JOINTS)
_HANDS = _SKELETON.indices(*(f"{side}_{n}" for n in ("wrist", "middle3") for side in SIDES))
_TOUCHED = _SKELETON.indices("pelvis", "spine1", "spine3", "head", "left_knee", "right_knee")

type Groups = list[tuple[Tensor, float]]
"""Of measures. They count alike, and each has the least difference in it that shows."""


class Measures:
    def __init__(
        self, normalised: Tensor, layout: Representation, normalisation: Normalisation
    ) -> None:
        channels = normalisation.undo(normalised)
        path, channels = layout.root_moves(channels).cumsum(dim=1), channels[:, 1::STRIDE]
        local = layout.rotations(channels[..., layout.channels_of(_JOINTS)], len(_JOINTS))
        world = forward_kinematics(_SKELETON, local, path[:, ::STRIDE])[1]
        self._layout, self._all, self._frames = layout, normalised, channels.shape[1]
        self._poses, self._contacts = normalised[:, 1::STRIDE], channels[..., layout.contacts]
        self._joints = self._poses[..., : layout.table.size].unflatten(-1, layout.table.shape)
        self._world, self._hands, self._feet = world, world[:, :, _HANDS], world[:, :, FEET]
        self._stance = self._feet[:, :, 0] - self._feet[:, :, 1]

    def poses_and_paces(self, blends: Tensor) -> Groups:
        """`blends` is (channels, any number): only they show which joints move together."""
        poses, world, frames = self._poses, self._world, self._frames
        around, parts = world[:, :, 1:] - world[:, :, :1], (self._layout.body, self._layout.hands)
        reach = self._hands[:, :, :, None] - world[:, :, None, _TOUCHED + _HANDS]
        nearness = (_squared(reach).flatten(2) + 1e-3).rsqrt()
        return [
            *((poses[..., part], 0.25) for part in parts),
            *((poses[..., part] @ blends[part], 2) for part in parts),
            (around.flatten(2), 0.015),
            (nearness, 0.3),
            (self._stance, 0.04),
            (self._contacts, 0.25),
            (_sizes(self._feet, 1), 0.04),
            *((_sizes(self._joints, lag), 0.15) for lag in (1, frames // 8, frames // 4)),
            (_sizes(around, 1), 0.02),
            (_sizes(around, frames // 4), 0.04),
        ]

    def phrases(self, blends: Tensor) -> Groups:
        """Whether a gesture is kept up: where the body is over a while, and how far it strays."""
        hands, frames = (self._hands - self._world[:, :, :1]).flatten(2), self._frames
        blended, reach, stance = (
            each.unfold(1, frames * 3 // 8, 2)
            for each in (self._poses @ blends, hands, self._stance)
        )
        strays = (each.var(dim=-1).sum(dim=-1, keepdim=True) for each in (reach, stance))
        lags = max(1, frames // 10), frames // 5
        return [
            (blended.mean(dim=-1), 2),
            (torch.cat([reach.amin(dim=-1), reach.amax(dim=-1)], dim=-1), 0.03),
            *(((stray + 1e-6) ** 0.25, 0.05) for stray in strays),
            *((_sizes(hands[:, :, None], lag), 0.06) for lag in lags),
            *((_sizes(self._stance[:, :, None], lag), 0.05) for lag in (1, lags[0])),
        ]

    def boldness(self, parts: list[list[int]]) -> Groups:
        """How far each part of the body is from its mean pose, for an instant and for a while."""
        kept = F.avg_pool1d(self._poses.mT, self._frames // 4, 1).mT
        return [
            ((poses[..., part].square().mean(dim=-1, keepdim=True) + 1e-6).sqrt(), 0.1)
            for poses in (self._poses, kept)
            for part in parts
        ]

    def strains(self) -> Groups:
        """The fastest strokes and the jerks, which the eye forgives least."""
        jerks = (_sizes(points.diff(2, dim=1), 1) for points in (self._world, self._hands))
        return [(_squared(self._hands.diff(dim=1)), 0.002), *((jerk, 0.012) for jerk in jerks)]

    def hand_steps(self) -> Tensor:
        return _sizes(self._hands, 1).square()

    def moments(self, channels: list[int]) -> Tensor:
        """A few poses of one part of the body, in a row."""
        return self._all[:, ::MOMENT_STRIDE, channels].unfold(1, MOMENT_POSES, 1).flatten(2)

    def timing(self, sound: Tensor) -> Tensor:
        """The accents of hands and head, times the sound's stresses at that time and soon after."""
        parts = (self._hands, self._joints[:, :, HEAD])
        accents = torch.stack([_sizes(part.diff(dim=1), 1).mean(dim=-1) for part in parts], dim=1)
        stresses = _beats(F.avg_pool1d(sound[:, None], STRIDE)[..., 1:-1])
        accents = _beats(accents)
        return torch.cat([accents * stresses.roll(-lead, -1) for lead in (1, 2, 3)], dim=1).mT


def _squared(vectors: Tensor) -> Tensor:
    return vectors.square().sum(dim=-1)


def _sizes(values: Tensor, lag: int) -> Tensor:
    """Of the changes over `lag`. As square roots, so that a hold counts beside a stroke."""
    return (_squared(values[:, lag:] - values[:, :-lag]) + 1e-7) ** 0.25


def _beats(signals: Tensor) -> Tensor:
    """What rises and falls within a second, of (batch, signals, frames), at unit size."""
    fine, coarse = (F.avg_pool1d(signals, 2 * n + 1, 1, n, count_include_pad=False) for n in (1, 9))
    return (fine - coarse) / ((fine - coarse).square().mean(dim=(0, 2), keepdim=True) + 1e-8).sqrt()
