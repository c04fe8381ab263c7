import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gesticulate.constraints.constraint import FOREVER, Constraint, Layer, constrain, known_values


def holding(value, frames, channels=(0,), layer=Layer.POSTURE, **more):
    values = np.full((1, len(channels)), value, "f4")
    return Constraint(frames, np.array(channels), values, layer=layer, **more)


def test_only_its_own_frames_and_channels_move_and_by_its_weight():
    clean = np.ones((6, 4), "f4")
    constrain(clean, 10, [holding(5, range(12, 14), [0, 3], weights=np.float32([[0.25], [1]]))])
    expected = np.ones((6, 4))
    expected[2:4, [0, 3]] = [[2], [5]]
    np.testing.assert_array_equal(clean, expected)


def test_the_higher_layer_wins_whatever_the_order():
    clean = np.zeros((1, 1), "f4")
    constrain(clean, 0, [holding(2, range(1), layer=Layer.JOIN), holding(1, range(1))])
    assert clean == 2


def test_earlier_steps_get_only_its_early_share():
    clean = np.zeros((1, 2), "f4")
    both = [holding(4, range(1), [0]), holding(4, range(1), [1], early_share=0.5)]
    constrain(clean, 0, both, last_step=False)
    assert clean.tolist() == [[0, 2]]


def test_the_pull_fades_out_on_both_sides_and_keeps_the_motions_own_shape():
    wiggle = np.float32([0, 1] * 15)[:, None]
    constrain(clean := wiggle.copy(), 0, [holding(9, range(14, 17), ease=10)])
    pull = (clean - wiggle)[:, 0]
    assert (clean[14:17] == 9).all()
    assert (np.diff(pull[4:15]) > 0).all()
    np.testing.assert_allclose(pull[17:27], pull[13:3:-1])
    assert not pull[:5].any()


def test_known_frames_are_cropped_to_the_window():
    ending = holding(3, range(19, FOREVER), known=range(12, FOREVER))
    [(rows, values)] = known_values([ending, holding(1, range(30))], 10, 8)
    assert (rows, values.tolist()) == (slice(2, 8), [[3]])


@settings(max_examples=30, derandomize=True)
@given(st.integers(-5, 30), st.integers(2, 20), st.integers(1, 29))
def test_blocks_get_the_same_edit_as_the_whole(first, length, cut):
    rng = np.random.default_rng(0)
    whole, values = rng.random((30, 3), "f4"), rng.random((length, 2), "f4")
    blocks = whole.copy()

    def riding():
        frames, on = range(first, first + length), (max(first, 0),) * 2
        return Constraint(frames, np.array([2, 0]), values, values, layer=1, riding=1, rides_on=on)

    constrain(whole, 0, [riding()])
    constrain(blocks[:cut], 0, same := [riding()])
    constrain(blocks[cut:], cut, same)
    np.testing.assert_allclose(blocks, whole, atol=1e-6)
