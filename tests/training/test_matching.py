import numpy as np
import pytest
import torch
from synthetic import swaying

from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.settings import Channels
from gesticulate.training.matching import Matching

LAYOUT = Representation(Channels())


@pytest.fixture(scope="module")
def matched():
    takes = np.stack([LAYOUT.encode(swaying(64, seed=seed, size=0.2)) for seed in range(12)])
    fitted = Normalisation.fit(LAYOUT, takes)
    tensors = Normalisation(torch.tensor(fitted.mean), torch.tensor(fitted.scale))
    return Matching(LAYOUT, tensors), torch.tensor(fitted.apply(takes))


def test_real_motion_matches_itself_and_tame_motion_is_pushed_out(matched):
    matching, real = matched
    assert all(abs(gap) < 1e-5 for gap in matching(real, real, torch.rand(12, 64)).values())
    size = torch.tensor(0.6, requires_grad=True)
    gaps = matching(size * real, real, None)
    assert gaps.pop("overshoot") == 0
    for gap in gaps.values():
        assert gap > 0
        assert torch.autograd.grad(gap, size, retain_graph=True)[0] < 0


def test_motion_that_has_lost_its_timing_differs_in_that_alone(matched):
    matching, real = matched
    head = real[..., LAYOUT.channels_of([12, 15])]
    sound = head.diff(2, dim=1).norm(dim=-1).repeat_interleave(torch.tensor([3] + [1] * 61), dim=1)
    gaps = matching(real[[1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10]], real, sound.roll(3, dims=1))
    assert gaps.pop("timing") > 0.01
    assert all(gap < 1e-5 for name, gap in gaps.items() if name != "moments")


def test_one_wild_stroke_counts(matched):
    matching, real = matched
    wild = real.clone()
    wild[0, 30:, LAYOUT.channels_of([16])] = torch.tensor([0.0, 30, 0, -30, 0, 0])
    assert matching(wild, real, None)["overshoot"] > 0.05


def test_a_body_that_never_moves_has_a_finite_gradient(matched):
    matching, real = matched
    still = real[:1, :1].repeat(4, 16, 1)
    sampled = still.clone().requires_grad_()
    sum(matching(sampled, still, torch.zeros(4, 16)).values()).backward()
    assert sampled.grad.isfinite().all()
