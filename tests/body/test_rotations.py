import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from gesticulate.body import rotations

HALF_TURNS = Rotation.from_rotvec(np.pi * np.vstack([np.eye(3), [[0.6, 0.8, 0]], np.zeros(3)]))
TURNS = Rotation.concatenate([Rotation.random(500, rng=0), HALF_TURNS])


@pytest.mark.parametrize("array", [np.asarray, torch.tensor])
def test_conversions_agree_with_scipy(array):
    matrices = array(TURNS.as_matrix())
    np.testing.assert_allclose(
        rotations.rotvec_to_matrix(array(TURNS.as_rotvec())), matrices, atol=1e-6
    )
    back = Rotation.from_rotvec(np.asarray(rotations.matrix_to_rotvec(matrices)))
    assert (back * TURNS.inv()).magnitude().max() < 1e-6
    sixd = 3 * rotations.matrix_to_sixd(matrices)
    np.testing.assert_allclose(rotations.sixd_to_matrix(sixd), matrices, atol=1e-6)
    np.testing.assert_allclose(
        rotations.rotvec_to_matrix(rotations.sixd_to_rotvec(sixd)), matrices, atol=1e-6
    )


def test_single_precision_is_enough_at_every_angle():
    angles = np.linspace(0, np.pi, len(TURNS))[:, None]
    turns = Rotation.from_rotvec(angles * TURNS.apply([0, 0, 1]))
    back = Rotation.from_rotvec(rotations.matrix_to_rotvec(turns.as_matrix().astype(np.float32)))
    assert (back * turns.inv()).magnitude().max() < 2e-6


def test_any_six_numbers_give_a_rotation():
    matrices = rotations.sixd_to_matrix(np.random.default_rng(0).normal(size=(4, 50, 6)))
    np.testing.assert_allclose(matrices @ matrices.mT - np.eye(3), 0, atol=1e-9)
    np.testing.assert_allclose(np.linalg.det(matrices), 1)


def test_directions_meet_even_when_opposite():
    sources = np.vstack([TURNS.apply([0, 0, 1]), np.eye(3), np.eye(3)])
    targets = np.vstack([TURNS.inv().apply([1, 0, 0]), -np.eye(3), np.eye(3)])
    turned = rotations.directions_to_matrix(sources, 2 * targets) @ sources[..., None]
    np.testing.assert_allclose(turned[..., 0], targets, atol=1e-6)
