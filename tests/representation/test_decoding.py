import numpy as np
import pytest
from synthetic import swaying

from gesticulate.representation.channels import Representation
from gesticulate.representation.decoding import Decoder
from gesticulate.settings import Channels

KINDS = [{}, {"absolute_root": True}, {"absolute_root": True, "plant_feet": False}]


@pytest.fixture(params=KINDS, ids=str)
def layout(request):
    return Representation(Channels(**request.param))


def channels(layout, seed):
    values = layout.encode(swaying(12, size=0.1 + 0.3 * seed, seed=seed))
    values[:, layout.contacts] = np.random.default_rng(seed).random((12, 4))
    return values


def assert_same(first, second):
    np.testing.assert_array_equal(first.rotations, second.rotations)
    np.testing.assert_array_equal(first.root, second.root)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_streams_that_join_late_decode_together_as_they_do_alone(layout, size):
    streams = [channels(layout, seed).reshape(-1, size, layout.count) for seed in range(7)]
    alone, together = ([Decoder(layout) for _ in streams] for _ in range(2))
    for step in range(4):
        joined = 2 * step + 1
        blocks = [stream[step] for stream in streams[:joined]]
        decoded = Decoder.push_together(together[:joined], blocks)
        for decoder, block, animation in zip(alone[:joined], blocks, decoded, strict=True):
            assert_same(animation, decoder.push(block))


def test_a_copy_goes_on_from_where_it_was_made(layout):
    (first, second), decoder = np.split(channels(layout, 0), 2), Decoder(layout)
    decoder.push(first)
    snapshot = decoder.copy()
    expected = decoder.push(second)
    decoder.push(channels(layout, 1))
    assert_same(snapshot.push(second), expected)
