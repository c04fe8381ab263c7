import numpy as np
import pytest

from gesticulate.evaluation import bootstrap
from gesticulate.evaluation.bootstrap import Series


def test_intervals_cover_the_mean_of_correlated_frames():
    rng = np.random.default_rng(0)
    clips = (Series(rng.normal(size=120).repeat(30), 120) for _ in range(100))
    covered = sum(low < 0 < high for _, low, high in (bootstrap.mean([clip]) for clip in clips))
    assert 86 <= covered <= 99


def test_many_clips_are_resampled_whole():
    """Their levels differ and their frames do not, so more frames must not narrow the interval."""
    brief, long = (
        bootstrap.mean([Series(np.full(30 * seconds, level), seconds) for level in range(10)])
        for seconds in (5, 100)
    )
    assert brief == pytest.approx(long)
    assert brief.low < 3.5 < 5.5 < brief.high


def test_too_few_blocks_give_a_value_and_no_interval():
    assert bootstrap.mean([Series(np.arange(5.0), 15)]) == (2, None, None)
    assert bootstrap.median([Series(np.array([1.0, 2, 9]), 100)]) == (2, None, None)


def test_intervals_cover_the_distance_between_two_gaussians():
    rng = np.random.default_rng(0)
    covered = 0
    for _ in range(20):
        ours, theirs = ([Series(rng.normal(shift, size=(400, 4)), 60)] for shift in (0, 1))
        _, low, high = bootstrap.distance(ours, theirs)
        covered += 2 < low < 4 < high < 6
    assert covered >= 16
    assert bootstrap.distance(ours, ours).low == 0
