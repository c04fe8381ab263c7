"""The retargeter."""

import numpy as np

from gesticulate.arrays import spans
from gesticulate.body.animation import BLOCK, Animation
from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.retargeting.contacts import Posed, clear_hands, fit_legs, plant_feet
from gesticulate.body.retargeting.names import SIDES
from gesticulate.body.retargeting.rig import Rig
from gesticulate.body.retargeting.touch import fit_hands
from gesticulate.body.rotations import matrix_to_rotvec
from gesticulate.body.smplx import SMPLX


def retarget(animation: Animation, source: Rig, target: Rig) -> Animation:
    """`animation`, which is on `source.skeleton`, on `target.skeleton` in its units and axes.

    The result's root is the hips: `root` is their world position and `rotations[:, 0]` their
    world rotation from rest, with whatever is above them in the file left at rest. Each frame
    depends on itself alone, so a stream can be retargeted piece by piece.
    """
    if source is target:
        return animation
    figure = target.figure
    same_build = source.figure.is_smplx and figure.is_smplx
    rotations = np.tile(target.still, (len(animation), 1, 1))
    roots = np.empty((len(animation), 3), np.float32)
    for span in spans(len(animation), BLOCK):
        local, root = source.normalised(animation, span)
        given = Posed(source.figure, *source.figure.pose(local, root))
        turns = given.turns.copy()
        if not same_build:
            if source.figure.is_smplx:
                fit_legs(given, figure, turns)
            _, points = forward_kinematics(figure.skeleton, figure.local(turns), root)
            made = Posed(figure, turns, points)
            plant_feet(given, made)
            clear_hands(given, made)
            if target.flesh and source.figure.is_smplx:
                # A stiff hand swings further than its wrist goes, so it gets there in steps.
                for share in [0.6] * 4 if target.stiff_wrists else [1]:
                    fit_hands(given, _posed_again(made, target.stiff_wrists), target.flesh, share)
            root = points[:, 0]
        local, roots[span] = target.restored(figure.local(turns), root)
        rotations[span, figure.origin] = matrix_to_rotvec(local)
    return Animation(target.skeleton, rotations, roots, animation.fps)


def _posed_again(body: Posed, stiff_wrists: bool) -> Posed:
    """With the points where its turns now put them. It shares those turns."""
    figure, turns = body.figure, body.turns
    for side in SIDES if stiff_wrists else ():
        elbow, wrist = SMPLX.indices(f"{side}_elbow", f"{side}_wrist")
        hand = SMPLX.subtree(wrist)
        turns[:, hand] = (turns[:, elbow] @ turns[:, wrist].mT)[:, None] @ turns[:, hand]
    _, points = forward_kinematics(figure.skeleton, figure.local(turns), body.points[:, 0])
    return Posed(figure, turns, points)
