"""Euler angles in radians, as BVH has them: order "ZXY" is the matrix product Rz Rx Ry."""

import numpy as np

from gesticulate.arrays import Array, Floats, unstacked


def euler_to_quaternion(angles: Floats, order: str) -> Floats:
    """`angles` is (..., len(order)). An order may have any axes, and any number of them."""
    zero = np.zeros(angles.shape[:-1], angles.dtype)
    vector, real = [zero, zero, zero], zero + 1
    for letter, angle in zip(order, unstacked(angles / 2), strict=True):
        i, j, k = (("XYZ".index(letter) + step) % 3 for step in range(3))
        cosine, sine = np.cos(angle), np.sin(angle)
        vector[i], real = vector[i] * cosine + real * sine, real * cosine - vector[i] * sine
        vector[j], vector[k] = (
            vector[j] * cosine + vector[k] * sine,
            vector[k] * cosine - vector[j] * sine,
        )
    return np.stack([*vector, real], axis=-1)


def matrix_to_euler(matrix: Floats, order: str) -> Floats:
    """Angles (..., 3) about three different axes, the middle one within a quarter turn."""
    i, j, k = ("XYZ".index(letter) for letter in order)
    sign = 1 if (j - i) % 3 == 1 else -1
    first = np.arctan2(-sign * matrix[..., j, k], matrix[..., k, k])
    middle = np.arctan2(sign * matrix[..., i, k], np.hypot(matrix[..., j, k], matrix[..., k, k]))
    # Taking the last angle from what the first leaves keeps the whole exact at gimbal lock.
    cosine, sine = np.cos(first), sign * np.sin(first)
    last = np.arctan2(
        sign * (cosine * matrix[..., j, i] + sine * matrix[..., k, i]),
        cosine * matrix[..., j, j] + sine * matrix[..., k, j],
    )
    return np.stack([first, middle, last], axis=-1)


def continuous(angles: Floats) -> Floats:
    """The same rotations (frames, ..., 3), by the angles nearest to those of the frame before."""
    twins = np.pi + angles * np.array([1, -1, 1], angles.dtype)

    def step(before: Floats) -> Array:
        turns = (angles[1:] - before[:-1]) / (2 * np.pi)
        return sum(unstacked(np.abs(turns - np.rint(turns))))

    switched = np.logical_xor.accumulate(step(twins) < step(angles), axis=0)[..., None]
    chosen = np.concatenate([angles[:1], np.where(switched, twins[1:], angles[1:])])
    turns = np.cumsum(np.round(np.diff(chosen, axis=0) / (2 * np.pi)), axis=0)
    chosen[1:] -= 2 * np.pi * turns
    return chosen
