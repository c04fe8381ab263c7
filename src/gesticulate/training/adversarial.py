"""The implicit losses of DIDiffGes (eq. 7 to 9), which let a denoiser take very long steps.

After a long step, x_{t-1} given x_t is far from Gaussian. So discriminators compare the
generator's x_{t-1} with real ones, and an auxiliary term ties it to the forward process.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from gesticulate.diffusion.schedule import Schedule


@dataclass(frozen=True)
class Transition:
    """One step of the forward process for a batch, from x_s to x_t. Times are (batch, 1, 1)."""

    schedule: Schedule
    s: Tensor
    t: Tensor
    xs: Tensor
    xt: Tensor
    steps: int
    """From noise to clean."""

    @staticmethod
    def draw(schedule: Schedule, x0: Tensor, steps: int) -> Transition:
        step = torch.randint(steps, (len(x0), 1, 1), device=x0.device)
        s, t = step / steps, (step + 1) / steps
        xs, beta = schedule.diffuse(x0, s, torch.randn_like(x0)), schedule.beta(t, s)
        xt = (1 - beta).sqrt() * xs + beta.sqrt() * torch.randn_like(x0)
        return Transition(schedule, s, t, xs, xt, steps)

    def posterior_sample(self, predicted: Tensor) -> Tensor:
        """The generator's x_s (eq. 3)."""
        x0_weight, xt_weight, noise_weight = self.schedule.posterior(self.t, self.s)
        return (
            x0_weight * predicted + xt_weight * self.xt + noise_weight * torch.randn_like(self.xt)
        )

    def forward_diffusion_loss(self, fake: Tensor) -> Tensor:
        """The auxiliary forward diffusion term (eq. 8)."""
        beta = self.schedule.beta(self.t, self.s)
        return ((1 - beta) / beta * (fake - self.xs).square()).mean()


def generator_losses(
    discriminators: nn.Module, step: Transition, fake: Tensor, conditions: Mapping[str, Tensor]
) -> dict[str, Tensor]:
    """The non-saturating loss against each discriminator."""
    logits = discriminators(fake, step.xt, step.t.flatten(), conditions)
    return {f"fooling {part}": F.softplus(-values).mean() for part, values in logits.items()}


def discriminator_losses(
    discriminators: nn.Module,
    step: Transition,
    fake: Tensor,
    conditions: Mapping[str, Tensor],
    r1: float,
) -> dict[str, Tensor]:
    """Each discriminator's loss, which is 2 log 2 at chance, and the R1 penalty on real samples.

    The terms for each step are there to be logged, and carry no gradient.
    """

    def twice(values: Tensor) -> Tensor:
        return torch.cat([values, values])

    # One pass over both: distributed training allows one forward for each backward.
    real = step.xs.detach().requires_grad_()
    given = {name: twice(values) for name, values in conditions.items()}
    logits = discriminators(
        torch.cat([real, fake.detach()]), twice(step.xt), twice(step.t.flatten()), given
    )
    losses, on_real = {}, []
    for part, values in logits.items():
        real_logits, fake_logits = values.chunk(2)
        each = (F.softplus(-real_logits) + F.softplus(fake_logits)).reshape(len(real), -1).mean(1)
        losses[f"judging {part}"] = each.mean()
        # Only the last steps can be told apart, which the mean over all of them hides.
        for number in range(step.steps):
            own = (step.s.flatten() * step.steps).round() == number
            # Every process must give the same terms, so a step that was not drawn gets the mean.
            losses[f"step {number + 1}, judging {part}"] = each.detach()[own | ~own.any()].mean()
        on_real.append(real_logits)
    if r1:
        (slope,) = torch.autograd.grad(torch.stack(on_real).sum(), real, create_graph=True)
        losses["r1"] = r1 / 2 * slope.square().sum() / on_real[0].numel()
    return losses
