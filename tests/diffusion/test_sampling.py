"""On Gaussian data the best denoiser, and the flow from noise to data, have closed forms."""

import numpy as np
import pytest

from gesticulate.diffusion.sampling import Sampler, guided
from gesticulate.diffusion.schedule import Schedule

MEAN, SPREAD = 2.0, 0.7


def draw(sampler):
    def best_estimate(xt, t):
        alpha, sigma = map(float, sampler.schedule.alpha_sigma(np.float64(t)))
        return MEAN + alpha * SPREAD**2 / ((alpha * SPREAD) ** 2 + sigma**2) * (xt - alpha * MEAN)

    rng = np.random.default_rng(0)
    return sampler.sample(best_estimate, lambda: rng.standard_normal(20_000, np.float32))


def distance_from_exact_flow(sampler):
    noise = np.random.default_rng(0).standard_normal(20_000, np.float32)
    return np.abs(draw(sampler) - (MEAN + SPREAD * noise)).mean()


@pytest.mark.parametrize("shift", [1, 4])
@pytest.mark.parametrize("eta", [0, 0.3, 1])
def test_samples_have_the_datas_distribution(shift, eta):
    samples = draw(Sampler(Schedule(shift), 1000, eta))
    assert (samples.mean(), samples.std()) == pytest.approx((MEAN, SPREAD), abs=0.02)


def test_ddim_is_first_order_and_dpm_solver_better():
    ddim = [distance_from_exact_flow(Sampler(Schedule(), steps)) for steps in (20, 40)]
    dpm = [distance_from_exact_flow(Sampler(Schedule(), n, midpoint=True)) for n in (20, 40)]
    assert ddim[0] / ddim[1] == pytest.approx(2, abs=0.2)
    assert dpm[0] / dpm[1] > 3
    assert dpm[0] < ddim[1]


def test_the_posterior_is_that_of_ho_et_al():
    def alpha_bar(t):
        return (np.cos((t + 0.008) / 1.008 * np.pi / 2) / np.cos(0.008 / 1.008 * np.pi / 2)) ** 2

    t, s = np.arange(1, 10) / 10, np.arange(9) / 10
    now, before = alpha_bar(t), alpha_bar(s)
    beta = 1 - now / before
    expected = (
        np.sqrt(before) * beta / (1 - now),
        np.sqrt(1 - beta) * (1 - before) / (1 - now),
        np.sqrt(beta * (1 - before) / (1 - now)),
    )
    np.testing.assert_allclose(Schedule().posterior(t, s), expected, atol=1e-9)
    np.testing.assert_allclose(Schedule().beta(t, s), beta)


def test_time_at_inverts_the_schedule():
    alpha, sigma = Schedule(4).alpha_sigma(np.float64(0.3))
    assert Schedule(4).time_at(sigma / alpha) == pytest.approx(0.3)


def test_guidance_extrapolates():
    assert guided(np.array(3.0), np.array(1.0), 3.5) == 8
