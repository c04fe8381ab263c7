"""A skeleton known to be a humanoid."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.retargeting import stance
from gesticulate.body.retargeting.alignment import align
from gesticulate.body.retargeting.anatomy import find_joints
from gesticulate.body.retargeting.figure import INDEX, Figure
from gesticulate.body.retargeting.flesh import Flesh
from gesticulate.body.retargeting.names import SIDES
from gesticulate.body.rotations import matrix_to_rotvec, rotvec_to_matrix
from gesticulate.body.skeleton import Skeleton
from gesticulate.body.smplx import SMPLX
from gesticulate.errors import GesticulateError

MAX_JOINTS = 5000
MAX_DEPTH = 200
_SAMPLE = 400
"""Frames of a motion that are enough to tell its floor and its way up."""
_FLOOR_BAND = 0.03
_SMPLX_ANKLE = float(stance.pair(SMPLX.rest, INDEX, "ankle")[:, 1].mean())


@dataclass(frozen=True, eq=False)
class Rig:
    """A humanoid in any units, axes and rest pose."""

    skeleton: Skeleton
    """The hips, as joint 0, and all below them. Rest positions are as they were in the world."""
    joints: dict[str, int]
    """SMPL-X's name for a joint, and its index in `skeleton`. Joints it lacks are left out."""
    origin: tuple[int, ...]
    """Each joint's index in the skeleton that `find_rig` was given."""
    frames: Floats
    """For each joint, the rotation from SMPL-X's bone at rest to this one at rest."""
    axes: Floats
    """Its world's left, up and front, as columns."""
    scale: float = 1
    """Its legs' length over SMPL-X's: its units to a metre, if it is of average height."""
    ankle_height: float = _SMPLX_ANKLE
    """Above the sole, divided by `scale`."""
    floor: float = 0
    """The floor's height in its world."""
    flesh: Flesh | None = None
    """The shape of its skin, if that is known."""
    stiff_wrists: bool = False
    """Whether its hands are of a piece with its forearms."""

    @cached_property
    def figure(self) -> Figure:
        return Figure(self.skeleton, self.joints, self.frames, self.scale, self.ankle_height)

    @cached_property
    def still(self) -> Floats:
        """Rotation vectors with which joints that nothing moves stay put beside their parents."""
        parents = self.frames[list(self.skeleton.parents)]
        return matrix_to_rotvec(parents @ self.frames.mT).astype(np.float32)

    def keyed(self, unkeyed: Collection[str] = ()) -> list[int]:
        """The joints that need a rotation track, given the SMPL-X joints to leave alone.

        The hips need a translation track too if they are among them.
        """
        moved = self.figure.moved_by.items()
        return sorted(joint for joint, name in moved if name not in unkeyed)

    def normalised(self, animation: Animation, span: slice = slice(None)) -> tuple[Floats, Floats]:
        """Local rotation matrices and root positions for `figure`, from those of `skeleton`."""
        local = rotvec_to_matrix(animation.rotations[span][:, self.figure.origin])
        root = (animation.root[span] @ self.axes - self.floor * stance.Y) / self.scale
        return _each_joint(local, self._corrections), root.astype(np.float32)

    def restored(self, local: Floats, root: Floats) -> tuple[Floats, Floats]:
        """The inverse of `normalised`, for the joints `figure.origin`."""
        root = (root * self.scale + self.floor * stance.Y) @ self.axes.T
        return _each_joint(local, self._corrections.mT), root

    @cached_property
    def _corrections(self) -> Floats:
        """`parent's frame.T @ local @ own frame`, as one 9 by 9 matrix a joint, for speed."""
        frames = self.frames[self.figure.origin]
        parents = np.concatenate([self.axes[None], frames[list(self.figure.skeleton.parents[1:])]])
        return np.einsum("jai,jbk->jabik", parents, frames).reshape(-1, 9, 9).astype(np.float32)

    def floor_under(self, animation: Animation) -> float:
        """The height that the lower foot keeps coming back to."""
        local, root = self.normalised(animation, _spread(animation))
        soles = self.figure.sole_heights(*self.figure.pose(local, root))
        # Not the least height: captures have dropouts, and feet that dip through the floor.
        low = np.sort(soles.min(axis=1))[: max(len(soles) * 2 // 3, 1)]
        ends = np.searchsorted(low, low + _FLOOR_BAND, side="right")
        start = (ends - np.arange(len(low))).argmax()
        return self.floor + float(np.median(low[start : ends[start]])) * self.scale


SMPLX_RIG = Rig(
    SMPLX,
    INDEX,
    tuple(range(len(SMPLX))),
    np.tile(np.eye(3), (len(SMPLX), 1, 1)),
    np.eye(3),
)


def find_rig(
    skeleton: Skeleton,
    overrides: Mapping[str, str] = {},
    animation: Animation | None = None,
    shifts: Mapping[int, Floats] = {},
) -> Rig:
    """Find the humanoid in `skeleton`, which may have other nodes above and beside it.

    `overrides` maps SMPL-X's names to the skeleton's, or to "" to leave a joint out. An `animation`
    of the skeleton (with `shifts`, as for `Animation.below`) tells its floor and its way up.
    """
    _check(skeleton)
    found = find_joints(skeleton, overrides)
    origin = skeleton.subtree(found["pelvis"])
    body, joints = skeleton.subset(origin), {name: origin.index(j) for name, j in found.items()}
    sample = None
    if animation is not None and len(animation):
        sample = animation.below(origin[0], shifts, _spread(animation))

    stands = stance.is_pose(body.rest.astype(float), joints)
    local: Floats = np.tile(np.eye(3), (len(body), 1, 1))
    if not stands:
        if sample is None:
            raise GesticulateError("the skeleton does not stand at rest, and has no frames")
        local = stance.usual_pose(sample, joints)
    turns, points = forward_kinematics(body, local, body.rest[0].astype(float))
    if not any(name.startswith(SIDES) for name in overrides):
        joints = stance.sided(points, joints, body)
    axes = upright = stance.body_axes(points, joints, stands)
    soles = None
    if sample is not None:
        moving_turns, moving_points = sample.world()
        axes = stance.world_axes(moving_points, joints, upright if stands else None)
        if not stands:  # a sole is flat the way that it most often is
            ankles = [joints[f"{side}_ankle"] for side in SIDES]
            normals = np.median(axes[:, 1] @ moving_turns[:, ankles], axis=0)
            soles = (turns[ankles] @ normals[..., None])[..., 0]

    frames = turns.mT @ align(body, points, joints, upright, soles)
    scale = _leg_length(points, joints) / _leg_length(SMPLX.rest, INDEX)
    rig = Rig(body, joints, tuple(origin), frames, axes, scale)
    if rig.figure.is_smplx:  # as this package writes it: its floor is where it says
        return rig
    if stands:
        rig = _on_its_soles(rig, points @ upright[:, 1])
    return rig if sample is None else replace(rig, floor=rig.floor_under(sample))


def _each_joint(matrices: Floats, maps: Floats) -> Floats:
    flat = matrices.reshape(*matrices.shape[:2], 9).swapaxes(0, 1)
    return (flat @ maps).swapaxes(0, 1).reshape(matrices.shape)


def _check(skeleton: Skeleton) -> None:
    if len(skeleton) > MAX_JOINTS:
        raise GesticulateError(f"the skeleton has over {MAX_JOINTS} joints")
    depths = [0]
    for parent in skeleton.parents[1:]:
        depths.append(depths[parent] + 1)
    if max(depths) > MAX_DEPTH:
        raise GesticulateError(f"the skeleton is over {MAX_DEPTH} joints deep")
    if not (np.abs(skeleton.rest) < 1e9).all():
        raise GesticulateError("the skeleton has a joint at no finite place")


def _spread(animation: Animation) -> slice:
    return slice(None, None, -(-len(animation) // _SAMPLE))


def _leg_length(points: Floats, joints: dict[str, int]) -> float:
    leg = np.array([stance.pair(points, joints, part) for part in ("hip", "knee", "ankle")], float)
    length = float(np.linalg.norm(np.diff(leg, axis=0), axis=-1).sum())
    if length < 1e-6:
        raise GesticulateError("the skeleton's legs have no length")
    return length


def _on_its_soles(rig: Rig, heights: Floats) -> Rig:
    """Most characters stand on the origin. The rest stand just under their lowest joint."""
    ankle = heights[[rig.joints[f"{side}_ankle"] for side in SIDES]].mean()
    lowest = heights[
        [j for name, j in rig.joints.items() if name.endswith(("ankle", "foot"))]
    ].min()
    on_origin = -0.03 < lowest / rig.scale < 0.3
    floor = 0 if on_origin else min(lowest - 0.015 * rig.scale, ankle - 0.04 * rig.scale)
    return replace(rig, floor=float(floor), ankle_height=float(ankle - floor) / rig.scale)
