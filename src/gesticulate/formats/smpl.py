"""The parameters of the SMPL family, as `.npz` and `.pkl` files hold them."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.body.retargeting import SMPLX_RIG
from gesticulate.body.retargeting.figure import relaxed_hands
from gesticulate.body.retargeting.stance import upright
from gesticulate.body.rotations import matrix_to_rotvec, rotvec_to_matrix
from gesticulate.body.smplx import BODY, FINGERS, PELVIS_OFFSET, SMPLX
from gesticulate.formats.contents import check_length

# By the width of `poses`, the joints that its columns turn. SMPL's two hand joints have no match.
_JOINTS = {165: list(range(len(SMPLX))), 156: BODY + FINGERS, 72: BODY, 66: BODY}


def animation_of(poses: ArrayLike, trans: ArrayLike, fps: float) -> Animation:
    """On SMPL-X, in the file's own world. Raises ValueError, naming the cause."""
    poses, trans = _numbers(poses, "poses"), _numbers(trans, "translations")
    if poses.shape[1] not in _JOINTS:
        raise ValueError(f"its poses have {poses.shape[1]} columns, not SMPL's 72, 156 or 165")
    if trans.shape != (len(poses), 3):
        raise ValueError(f"it has {len(poses)} poses and translations of shape {trans.shape}")
    check_length(len(poses), fps)
    joints = _JOINTS[poses.shape[1]]
    given = rotations = poses.reshape(len(poses), -1, 3)
    if len(joints) < len(SMPLX):
        rotations = np.tile(relaxed_hands(), (len(poses), 1, 1))
        rotations[:, joints] = given[:, : len(joints)]
    return Animation(SMPLX, rotations, trans + PELVIS_OFFSET, fps)


def _numbers(values: ArrayLike, what: str) -> Floats:
    array = np.asarray(values)
    if array.dtype.kind not in "fiu" or array.ndim < 2 or not array.size:
        raise ValueError(f"its {what} are not a table of numbers with a row for each frame")
    if not -1e6 < float(array.min()) <= float(array.max()) < 1e6:
        raise ValueError(f"its {what} have a number that is not finite or is absurdly large")
    return array.astype(np.float32, copy=False).reshape(len(array), -1)


def stood_up(animation: Animation, usual_up: int) -> Animation:
    """With Y up and on the floor. The axis `usual_up` is up, unless the body is along another."""
    turns = rotvec_to_matrix(animation.rotations[:, 0])
    spine, up = turns[..., 1].mean(axis=0), np.eye(3)[usual_up]
    along = np.abs(spine).argmax()
    height = np.median(animation.root[:, usual_up])
    lies = 0.05 < height < 0.4 and np.abs(np.median(animation.root[:, along])) < 0.6
    if along and abs(spine[along]) > 0.8 and not lies:
        up = np.eye(3)[along] * np.sign(spine[along])
    axes = upright(up).astype(np.float32)
    if axes[1, 1] < 1:
        rotations = animation.rotations.copy()
        rotations[:, 0] = matrix_to_rotvec(axes.T @ turns)
        animation = replace(animation, rotations=rotations, root=animation.root @ axes)
    floor = np.array([0, SMPLX_RIG.floor_under(animation), 0], np.float32)
    return replace(animation, root=animation.root - floor)
