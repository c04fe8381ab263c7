"""The retargeter."""

import numpy as np

from gesticulate.arrays import spans
from gesticulate.body.animation import BLOCK, Animation
from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.retargeting.contacts import Posed, clear_hands, plant_feet
from gesticulate.body.retargeting.rig import Rig
from gesticulate.body.rotations import matrix_to_rotvec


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
            _, points = forward_kinematics(figure.skeleton, figure.local(turns), root)
            made = Posed(figure, turns, points)
            plant_feet(given, made)
            clear_hands(given, made)
            root = points[:, 0]
        local, roots[span] = target.restored(figure.local(turns), root)
        rotations[span, figure.origin] = matrix_to_rotvec(local)
    return Animation(target.skeleton, rotations, roots, animation.fps)
