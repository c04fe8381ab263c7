from functools import partial

import pytest
import torch

from gesticulate.training.discrepancy import kernel_gap, mean_gap, rank_gap

ranks = partial(rank_gap, least=0)


def held(windows=16):
    """Each window stays in one pose, so that chance is as large as it can be."""
    return torch.randn(windows, 1, 3).repeat(1, 10, 1)


def on_average(gap, sampled, real=held):
    torch.manual_seed(0)
    return torch.stack([gap(sampled(), real()) for _ in range(200)]).mean().item()


@pytest.mark.parametrize("gap", [ranks, mean_gap, kernel_gap])
def test_chance_counts_for_nothing_and_a_shift_does(gap):
    assert abs(on_average(gap, held)) < 0.07
    assert on_average(gap, lambda: held() + 1) > 0.4


@pytest.mark.parametrize("gap", [ranks, kernel_gap])
def test_tame_samples_are_told_from_real_ones(gap):
    assert on_average(gap, lambda: 0.5 * held()) > 0.15


def test_the_kernel_sees_what_each_measure_alone_hides():
    def together():
        return held()[..., :1].repeat(1, 1, 3)

    assert abs(on_average(ranks, held, together)) < 0.08
    assert on_average(kernel_gap, held, together) > 0.2
