import numpy as np
import pytest
import torch
from tiny import awake_denoiser, random_batch, small_preset, widths_for

from gesticulate.diffusion.schedule import Schedule
from gesticulate.nets.discriminator import Discriminators
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.training.adversarial import Transition
from gesticulate.training.objective import Criterion
from gesticulate.training.reconstruction import Reconstruction

UNSCALED = Normalisation(0, 1)
GEOMETRY = {"channels", "foot"}
TWO_JUDGES = {"fooling body", "fooling hands"}
NAIVE = {"reconstruction": 0, "discriminators": 1}


def reaches(loss, network):
    slopes = torch.autograd.grad(
        loss, [*network.parameters()], retain_graph=True, allow_unused=True
    )
    return any(slope is not None and slope.any() for slope in slopes)


@pytest.mark.parametrize(
    ("name", "changes", "terms"),
    [
        ("compact", {}, GEOMETRY | {"position"}),
        ("compact", {"matching": 1, "steps": 2}, GEOMETRY | {"position", "matching"}),
        ("signature", {}, GEOMETRY),
        ("didiffges", {}, GEOMETRY | TWO_JUDGES | {"forward diffusion"}),
        ("didiffges", {"judges_clean": True}, GEOMETRY | TWO_JUDGES | {"forward diffusion"}),
        ("didiffges", {"adversary": "none"}, GEOMETRY),
        ("didiffges", {"adversary": "ddgan", **NAIVE}, {"fooling all"}),
        ("didiffges", {"adversary": "siddm", **NAIVE}, {"fooling all", "forward diffusion"}),
    ],
)
def test_every_loss_has_a_gradient_where_it_should(name, changes, terms):
    preset = small_preset(name, **changes)
    denoiser = awake_denoiser(preset)
    judges = Discriminators(preset, widths_for(preset)) if preset.adversarial else None
    own, judged = Criterion(preset, UNSCALED)(denoiser, judges, random_batch(preset))
    assert own.keys() == terms
    assert all(reaches(loss, denoiser) for loss in own.values())
    assert bool(judged) == preset.adversarial
    logged = [name for name in judged if name.startswith("step")]
    assert len(logged) == preset.diffusion.steps * sum("fooling" in name for name in own)
    for name in judged.keys() - logged:
        assert reaches(judged[name], judges)
        assert not reaches(judged[name], denoiser)


@pytest.mark.parametrize(("name", "expected"), [("signature", 0.1**2), ("didiffges", 0.1)])
def test_the_foot_loss_is_the_sliding_of_feet_that_should_be_down(name, expected):
    preset = small_preset(name, foot=1, reconstruction=1)
    layout = Representation(preset.channels)
    standing = random_batch(preset)["clean"][:, :1].repeat(1, 10, 1)
    standing[..., layout.travel], standing[..., layout.contacts] = 0, 1
    skating = standing.clone()
    skating[..., layout.root.start] = 0.1 * (torch.arange(10) if name == "signature" else 1)
    jumping = standing.clone()
    jumping[..., layout.root.start + 1], jumping[..., layout.contacts] = torch.arange(10), 0
    score = Reconstruction(preset, UNSCALED)
    assert score(skating, standing, torch.zeros(3))["foot"] == pytest.approx(expected)
    assert score(skating, jumping, torch.zeros(3))["foot"] == 0


def test_a_perfect_prediction_gives_samples_like_the_real_ones():
    torch.manual_seed(0)
    x0 = torch.full((400, 50, 50), 2.0)
    step = Transition.draw(Schedule(), x0, 10)
    fake = step.posterior_sample(x0)
    for moment in (lambda x: x, lambda x: x * x, lambda x: x * step.xt):
        torch.testing.assert_close(
            moment(fake).mean((1, 2)), moment(step.xs).mean((1, 2)), atol=0.25, rtol=0
        )


def test_the_forward_diffusion_term_weights_the_clean_error_as_derived():
    weights = []
    for level in (1, 2, 3, 10):
        s, t = (torch.tensor([[[value / 10]]], dtype=torch.float64) for value in (level - 1, level))
        zero = torch.zeros(1, 1, 1, dtype=torch.float64)
        error_of_one = Schedule().posterior(t, s)[0]
        weights.append(
            Transition(Schedule(), s, t, zero, zero, 10).forward_diffusion_loss(error_of_one)
        )
    np.testing.assert_allclose(weights, [34.8, 6.6, 2.2, 0], atol=0.06)
