"""From joint rotations to positions, and back for a limb."""

import numpy as np

from gesticulate.arrays import Array, Floats, clamped, cross, namespace, unstacked
from gesticulate.body.rotations import TINY, directions_to_matrix, rotvec_to_matrix
from gesticulate.body.skeleton import Skeleton


def forward_kinematics(skeleton: Skeleton, local: Array, root: Array) -> tuple[Array, Array]:
    """World rotations (..., joints, 3, 3) and positions (..., joints, 3), in numpy or torch.

    `local` holds each joint's rotation relative to its parent, `root` the root's position.
    """
    xp = namespace(local)
    offsets = xp.asarray(skeleton.offsets, dtype=local.dtype, device=local.device)
    turns = unstacked(local, -3)
    rotations, positions = [turns[0]], [root]
    for joint, parent in enumerate(skeleton.parents[1:], start=1):
        positions.append(positions[parent] + rotations[parent] @ offsets[joint])
        rotations.append(rotations[parent] @ turns[joint])
    return xp.stack(rotations, axis=-3), xp.stack(positions, axis=-2)


def two_bone_ik(limb: Floats, hinge: Floats, target: Floats) -> tuple[Floats, Floats]:
    """World-space turns for a limb's upper and lower bone that bring its end to `target`.

    `limb` is (..., 3, 3): the positions of, say, hip, knee and ankle. The middle joint bends only
    about the unit vector `hinge`, with a positive angle for more flexion. Out of reach, the limb
    points at the target. Multiply each bone's world rotation by its turn, from the left.
    """
    return bend_and_aim(limb, hinge, bend_needed(limb, hinge, target), target)


def bend_needed(limb: Floats, hinge: Floats, target: Floats) -> Floats:
    """The further flexion that makes the limb as long as the way to `target`."""
    base, middle, end = unstacked(limb, -2)
    upper, lower, reach = middle - base, end - middle, target - base

    # Bending by an angle makes upper . lower = axial + cosine * cos(angle) - sine * sin(angle).
    axial = np.vecdot(upper, hinge) * np.vecdot(lower, hinge)
    cosine = np.vecdot(upper, lower) - axial
    sine = np.vecdot(cross(upper, lower), hinge)
    wanted = (np.vecdot(reach, reach) - np.vecdot(upper, upper) - np.vecdot(lower, lower)) / 2
    flexion = np.arccos(clamped((wanted - axial) / (np.hypot(sine, cosine) + TINY), -1, 1))
    return flexion - np.arctan2(sine, cosine)


def bend_and_aim(
    limb: Floats, hinge: Floats, angle: Floats, target: Floats
) -> tuple[Floats, Floats]:
    """The turns that flex the limb by `angle` and then point it at `target`."""
    base, middle, end = unstacked(limb, -2)
    bend = rotvec_to_matrix(hinge * angle[..., None])
    bent = middle - base + (bend @ (end - middle)[..., None])[..., 0]
    swing = directions_to_matrix(bent, target - base)
    return swing, swing @ bend
