import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gesticulate.diffusion.windows import Tiling


@given(st.integers(1, 900), st.integers(2, 200), st.floats(0, 0.5))
def test_joining_undoes_splitting(frames, size, share):
    tiling = Tiling.covering(frames, size, int(share * size))
    assert frames <= tiling.frames < frames + size
    sequence = np.random.default_rng(0).random((tiling.frames, 2), np.float32)
    np.testing.assert_array_equal(tiling.join(tiling.split(sequence), 0 * sequence), sequence)


def test_windows_that_disagree_are_cross_faded():
    joined = Tiling(6, 3, 2).join([np.zeros((6, 1)), np.full((6, 1), 4)], np.empty((9, 1)))
    assert joined[:, 0].tolist() == [0, 0, 0, 1, 2, 3, 4, 4, 4]


@given(st.integers(1, 900))
def test_fitted_windows_still_cover_and_waste_less(frames):
    tiling = Tiling.covering(frames, 128, 24).fitted(frames, 8)
    assert tiling.size in range(48, 129, 8)
    assert frames <= tiling.frames < max(frames, 48) + 8 * tiling.count
