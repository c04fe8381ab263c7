import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d

from gesticulate.arrays import blur_matrix, blurred, cubic, leaky_sum


@given(st.integers(1, 200), st.integers(0, 99))
def test_leaky_sum_solves_its_recurrence(length, seed):
    rng = np.random.default_rng(seed)
    keep, gain, value = rng.random((length, 1)), rng.normal(size=(length, 3)), rng.normal(size=3)
    solved = leaky_sum(keep, gain, value)
    for frame in range(length):
        value = keep[frame] * value + gain[frame]
        np.testing.assert_allclose(solved[frame], value, atol=1e-12)


def test_cubic_is_exact_for_a_parabola():
    times = np.linspace(1, 8, 50)
    values = cubic(np.arange(10.0)[:, None] ** 2, times)
    np.testing.assert_allclose(values[:, 0], times**2, atol=1e-4)


def test_both_blurs_are_gaussian():
    series = np.random.default_rng(0).normal(size=(80, 3))
    expected = gaussian_filter1d(series, 2.5, axis=0, mode="nearest", truncate=8)
    np.testing.assert_allclose(blurred(series, 2.5, sigmas=8), expected, atol=1e-9)
    np.testing.assert_allclose((blur_matrix(80, 2.5) @ series)[15:-15], expected[15:-15], atol=1e-5)
