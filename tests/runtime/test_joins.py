"""`rest_ends`, `continue_from`, `lookahead`, `in_place` and cues, in every combination."""

from itertools import product

import numpy as np
import pytest
from measures import positions

from gesticulate import Motion
from gesticulate.body.smplx import BODY, SMPLX
from gesticulate.representation.channels import turned

FASTEST_STROKE = 0.16
"""Metres in a frame. A person's sharpest gesture stays under it, and more looks like a cut."""
HEAD, WRIST = SMPLX.indices("head", "right_wrist")


@pytest.fixture(scope="module")
def before(model, speech):
    """In mid-gesture, away from the origin and facing aside."""
    talking = model.generate((speech[:96_000], 16_000), seed=3, cues=["big@5.5"])[:166]
    return Motion.from_animation(turned(Motion(talking.poses, talking.trans + 1).animation, 2))


def around_pelvis(motion):
    rotations, places = motion.animation.world()
    return ((places - places[:, :1]) @ rotations[:, 0])[:, BODY]


@pytest.mark.parametrize(
    ("rest_ends", "continues", "lookahead", "in_place", "cues"),
    list(product([False, True], [False, True], [None, 0.1], [False, True], [[], ["cheer@0.2"]])),
)
def test_no_joint_jumps(model, speech, before, rest_ends, continues, lookahead, in_place, cues):
    before = Motion(before.poses, before.trans - (0, 1, 0))
    line = speech[:64_000], 16_000
    motion = model.generate(
        line, seed=1, rest_ends=rest_ends, lookahead=lookahead, in_place=in_place, cues=cues,
        continue_from=before if continues else None,
    )  # fmt: skip
    assert len(motion) == 120
    joined = positions(Motion.concatenate([before[-2:]] * continues + [motion]))
    assert np.linalg.norm(np.diff(joined, axis=0), axis=-1).max() < FASTEST_STROKE
    if cues:
        assert (joined[:60, WRIST, 1] > joined[:60, HEAD, 1]).any()
    if rest_ends:
        rest = around_pelvis(model.generate((line[0][:8000], 16_000), rest_ends=True))[0]
        ends = around_pelvis(motion)[[-1] if continues else [0, -1]]
        assert np.linalg.norm(ends - rest, axis=-1).max() < 0.02


def test_a_stream_goes_on_from_earlier_motion_as_a_file_through_a_stream_does(
    model, speech, before
):
    options = {"seed": 1, "lookahead": 0.25, "continue_from": before}
    stream = model.stream(**options)
    live = Motion.overlay([stream.push(speech[:32_000]), stream.finish()])
    np.testing.assert_array_equal(
        live.trans, model.generate((speech[:32_000], 16_000), **options).trans
    )
