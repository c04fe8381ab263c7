"""Arrays of unit quaternions, (..., 4), in Blender's order: w, x, y, z."""

import numpy as np

IDENTITY = np.array([1, 0, 0, 0], np.float32)

# Multiplying by a quaternion is multiplying by a matrix of its own components.
_COMPONENTS = np.array([[0, 1, 2, 3], [1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]])
_SIGNS = np.array([[1, -1, -1, -1], [1, 1, -1, 1], [1, 1, 1, -1], [1, -1, 1, 1]], np.float32)


def product(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    for other in others:
        first = np.einsum("...ij,...j->...i", first[..., _COMPONENTS] * _SIGNS, other)
    return first


def inverse(turns: np.ndarray) -> np.ndarray:
    return turns * _SIGNS[0]


def rotate(turns: np.ndarray, vector: np.ndarray) -> np.ndarray:
    return product(turns, np.array([0, *vector]), inverse(turns))[..., 1:]


def blend(first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Along the shorter arc. A frame apart, the chord is as good as the arc."""
    nearer = np.where((first * second).sum(-1, keepdims=True) < 0, -second, second)
    mixed = first + share * (nearer - first)
    return mixed / np.linalg.norm(mixed, axis=-1, keepdims=True)


def continuous(turns: np.ndarray) -> np.ndarray:
    """The same rotations (frames, 4), each with the sign that is nearer to the one before."""
    before = np.concatenate([IDENTITY[None], turns[:-1]])
    flips = np.where((before * turns).sum(-1) < 0, -1, 1)
    return turns * np.cumprod(flips)[:, None]
