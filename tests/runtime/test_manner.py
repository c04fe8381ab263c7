"""The controls of the shipped model."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from measures import liveliness, positions, shocks, speeds, wrists

from gesticulate import Motion
from gesticulate.body.smplx import FEET

RATE = 16_000


def test_wrists_quicken_with_energy_and_feet_stay_planted(model, speech):
    motions = [model.generate((speech, RATE), energy=step / 2) for step in range(5)]
    paces = [liveliness(motion) for motion in motions]
    assert all(slower < faster for slower, faster in pairwise(paces))
    assert paces[-1] > 4 * paces[0]
    for motion in motions:
        assert speeds(positions(motion)[:, FEET, ::2]).min(axis=1).mean() < 0.012


def test_styles_carry_the_hands_differently(model, speech):
    places = [wrists(model.generate((speech, RATE), style=s)).mean(axis=0) for s in model.styles]
    assert len(places) >= 3
    assert all(np.linalg.norm(a - b, axis=-1).max() > 0.05 for a, b in combinations(places, 2))


@pytest.mark.parametrize("lookahead", [None, 0.5])
def test_in_place_the_root_and_feet_are_still_and_the_arms_are_not(model, speech, lookahead):
    motion = model.generate((speech[: 8 * RATE], RATE), in_place=True, lookahead=lookahead)
    assert np.ptp(positions(motion)[:, [0, *FEET]], axis=0).max() < 1e-3
    assert liveliness(motion) > 0.2


def test_clips_with_rest_ends_chain_and_loop(model, speech):
    lines = [(speech[: round(seconds * RATE)], RATE) for seconds in (3, 6.1, 4.27)]
    clips = [model.generate(line, seed=seed, rest_ends=True) for seed, line in enumerate(lines)]
    assert [len(clip) for clip in clips] == [90, 183, 128]
    ends = np.concatenate([positions(clip)[[0, -1]] for clip in clips])
    assert np.ptp(ends, axis=0).max() < 1e-3
    # A join shows if it jolts more than the gestures around it do.
    jolts = shocks(Motion.concatenate([*clips, clips[0]]))
    assert jolts[[88, 89, 271, 272, 399]].max() < min(0.03, jolts.max())
    assert all(liveliness(clip) > 0.15 for clip in clips)


def test_a_very_short_line_gets_the_time_that_its_gesture_needs(model, speech):
    line = speech[RATE : RATE + RATE // 3], RATE
    plain, waving = (model.generate(line, rest_ends=True, cues=c) for c in ([], ["wave@0.1"]))
    assert len(waving) > len(plain) == 45
    assert wrists(waving)[:, 1, 1].max() > 0.35
    np.testing.assert_allclose(positions(waving)[[0, -1]], positions(plain)[[0, 0]], atol=1e-3)


def test_planted_clips_chain_in_any_order_with_living_legs(model, speech):
    line, chained = (speech[: 9 * RATE], RATE), {"rest_ends": True, "planted": True}
    clips = [model.generate(line, seed=seed, **chained) for seed in (0, 1)]
    clips += [model.generate(line, seed=2, lookahead=0.5, **chained)]
    clips += [model.idle(4), model.idle(4, seed=1)]
    ends = np.concatenate([positions(clip)[[0, -1]] for clip in clips])
    assert np.ptp(ends, axis=0).max() < 0.02  # no more than a talking hand moves in a frame
    for clip in clips[:3]:
        assert np.ptp(positions(clip)[:, 0], axis=0).max() > 0.02
        assert speeds(positions(clip)[:, FEET[2:], ::2]).mean() < 0.01


def test_a_listening_clip_loops_and_nods(model):
    clip = model.idle(8, listening=True)
    assert np.ptp(positions(clip)[[0, -1]], axis=0).max() < 0.01
    ahead = clip.animation.world()[0][:, 15, :, 2]
    assert np.ptp(ahead[:, 1]) > 0.1
    assert np.abs(ahead[:, 0]).max() < np.sin(np.radians(20))
