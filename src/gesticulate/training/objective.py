"""What training minimises: noise a batch, denoise it, and score the result."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn

from gesticulate.audio.prosody import LOUDNESS
from gesticulate.diffusion.schedule import Schedule
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.prediction import sampler_of
from gesticulate.settings import Preset
from gesticulate.training.adversarial import Transition, discriminator_losses, generator_losses
from gesticulate.training.distillation import destination, student_times
from gesticulate.training.matching import Matching
from gesticulate.training.reconstruction import Reconstruction

PAST_NOISE = 0.15
"""The known past will be the model's own imperfect output, so train on an imperfect one."""
HOLD = 8
"""Times the weight of a stream's windows while others are matched, or they would drift along."""

Losses = dict[str, Tensor]


class Criterion:
    def __init__(
        self, preset: Preset, normalisation: Normalisation, teacher: nn.Module | None = None
    ) -> None:
        self._preset, self._normalisation, self._teacher = preset, normalisation, teacher
        self._schedule = Schedule(preset.diffusion.shift)
        self._reconstruction = Reconstruction(preset, normalisation)
        self._matching = Matching(Representation(preset.channels), normalisation)
        self._sampler = sampler_of(preset.diffusion)

    def __call__(
        self, denoiser: nn.Module, discriminators: nn.Module | None, batch: Mapping[str, Tensor]
    ) -> tuple[Losses, Losses]:
        """The weighted terms that the denoiser minimises, and those that the discriminators do."""
        weights, conditions = self._preset.objective, dict(batch)
        x0 = self._normalisation.apply(conditions.pop("clean"))
        steps = self._preset.diffusion.steps
        if discriminators is None:
            t = _stratified_times(x0)
            t = student_times(t, steps) if self._teacher else t
            xt = self._schedule.diffuse(x0, t, torch.randn_like(x0))
        else:
            step = Transition.draw(self._schedule, x0, steps)
            t, xt, conditions["latent"] = step.t, step.xt, torch.randn_like(conditions["latent"])

        # Known frames have no other use for their noise.
        past = x0 + PAST_NOISE * torch.rand_like(t) * (xt - self._schedule.alpha_sigma(t)[0] * x0)

        def denoise(network: nn.Module, noisy: Tensor, time: Tensor) -> Tensor:
            seeded = torch.lerp(noisy, past, conditions["known"])
            return network(seeded, time.flatten(), conditions).float()

        predicted, losses = denoise(denoiser, xt, t), {}
        # A stream keeps only the first frames of its windows, so the rest say little about it.
        held = weights.matching and x0.shape[1] != self._preset.windows.frames
        if weights.matching:
            student = partial(denoise, denoiser)
            gap = x0.new_zeros(()) if held else self._mismatch(student, x0, conditions)
            losses["matching"] = weights.matching * gap
        if self._teacher:
            teacher = partial(denoise, self._teacher)
            x0 = destination(teacher, self._schedule, xt, t, 1 / steps, weights.teacher_steps)
        if weights.reconstruction:
            errors = self._reconstruction(predicted, x0, _silent_share(conditions))
            losses |= {name: (HOLD if held else 1) * error for name, error in errors.items()}
        if discriminators is None:
            return losses, {}
        fake = step.posterior_sample(predicted)
        # What the discriminators tell apart, from the real motion and from the prediction.
        judged, shown = (replace(step, xs=x0), predicted) if weights.judges_clean else (step, fake)
        # Past any wrapper for distributed training, which would wait for the judges' gradients.
        losses |= generator_losses(
            getattr(discriminators, "module", discriminators), judged, shown, conditions
        )
        if weights.forward_diffusion and weights.adversary != "ddgan":
            losses["forward diffusion"] = weights.forward_diffusion * step.forward_diffusion_loss(
                fake
            )
        return losses, discriminator_losses(discriminators, judged, shown, conditions, weights.r1)

    def _mismatch(
        self,
        denoise: Callable[[Tensor, Tensor], Tensor],
        x0: Tensor,
        conditions: Mapping[str, Tensor],
    ) -> Tensor:
        """Between the real batch and one sampled from noise, with gradients through every step."""
        sampled = self._sampler.sample(
            lambda x, t: denoise(x.clone(), x.new_full((len(x),), t)), partial(torch.randn_like, x0)
        )
        spoken = "speech" in conditions and self._preset.conditions.speech_prosody
        level = conditions["speech"][..., LOUDNESS] if spoken else None
        return torch.stack([*self._matching(sampled, x0, level).values()]).sum()


def _stratified_times(x0: Tensor) -> Tensor:
    """Evenly over a batch, for steadier gradients; one in twenty at 1, where sampling starts."""
    size, device = len(x0), x0.device
    t = (torch.arange(size, device=device) + torch.rand(size, device=device)) / size
    return (1.05 * t).clamp(max=1)[:, None, None]


def _silent_share(conditions: Mapping[str, Tensor]) -> Tensor:
    heard = conditions["heard"][..., 0]
    if "speech" not in conditions:
        return 0 * heard[:, 0]
    return ((conditions["speech"][..., 0] == 0) * heard).mean(dim=1)
