"""DIDiffGes's discriminators: one for the body's channels and one for the hands'."""

from collections.abc import Mapping
from itertools import pairwise

import torch
from torch import Tensor, nn

from gesticulate.diffusion.schedule import Schedule
from gesticulate.nets.conditions import TIME_FREQUENCIES, time_features
from gesticulate.representation.channels import Representation
from gesticulate.settings import Preset

LAYERS = 7
GROUPS = 8
PATCH_FRAMES = 2
"""Enough to show movement. Among more frames of noise, a perceptron is slow to find any sign."""
USUAL_MOVEMENT = 0.15
"""Of a normalised channel, from one frame to the next."""


def perceptron(inputs: int, width: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise([inputs] + [width] * (LAYERS - 1)):
        layers += [nn.Linear(before, after), nn.GroupNorm(GROUPS, after), nn.SELU()]
    return nn.Sequential(*layers, nn.Linear(width, 1))


class Discriminators(nn.Module):
    """Each judges x_{t-1} a few frames at a time. Naive DDGAN's also sees x_t; SIDDM's only t."""

    def __init__(self, preset: Preset, widths: Mapping[str, int]) -> None:
        super().__init__()
        settings, layout = preset.objective, Representation(preset.channels)
        self.hands = layout.hands if settings.discriminators == 2 else None
        self.schedule, self.step = Schedule(preset.diffusion.shift), 1 / preset.diffusion.steps
        self.paired = settings.adversary == "ddgan"
        conditions = () if settings.adversary == "siddm" else ("speech", "style")
        self.given = [name for name in conditions if name in widths]
        context = TIME_FREQUENCIES + sum(widths[name] for name in self.given)
        self.judges = nn.ModuleDict()
        for part, channels in self._parts(torch.empty(layout.count)).items():
            inputs = len(channels) * PATCH_FRAMES * (2 if self.paired else 1)
            self.judges[part] = perceptron(inputs + context, settings.discriminator_width)

    def forward(
        self, previous: Tensor, noisy: Tensor, time: Tensor, conditions: Mapping[str, Tensor]
    ) -> dict[str, Tensor]:
        """For each part, logits (batch, patches) that are high where `previous` seems real."""
        patches = previous.shape[1] // PATCH_FRAMES
        context = [time_features(time)[:, None].expand(-1, patches, -1)]
        if "speech" in self.given:
            context.append(_patches(conditions["speech"] * conditions["heard"]).mean(dim=2))
        if "style" in self.given:
            context.append(conditions["style"][:, None].expand(-1, patches, -1))
        seen = [self._parts(self._pose_and_pace(previous, (time - self.step).clamp(min=0)))]
        if self.paired:
            seen.append(self._parts(self._pose_and_pace(noisy, time)))
        logits = {}
        for part, judge in self.judges.items():
            inputs = torch.cat([x[part].flatten(2) for x in seen] + context, -1)
            logits[part] = judge(inputs.flatten(0, 1)).reshape(-1, patches)
        return logits

    def _pose_and_pace(self, frames: Tensor, time: Tensor) -> Tensor:
        """Each pair of frames as its mean and the size of its change.

        From the frames themselves, a perceptron does not learn to tell lazy motion from real.
        """
        first, second = _patches(frames).unbind(dim=2)
        noise = 2**0.5 * self.schedule.alpha_sigma(time)[1][:, None, None]
        pace = (second - first).abs() / (USUAL_MOVEMENT + noise)
        return torch.stack([(first + second) / 2, pace], dim=2)

    def _parts(self, channels: Tensor) -> dict[str, Tensor]:
        """Split, since indexing by a list of channels is slow to differentiate."""
        if self.hands is None:
            return {"all": channels}
        body, hands, rest = channels.tensor_split([self.hands.start, self.hands.stop], dim=-1)
        return {"body": torch.cat([body, rest], dim=-1), "hands": hands}


def _patches(frames: Tensor) -> Tensor:
    """(batch, patches, `PATCH_FRAMES`, features); any frames left over are the first, the seed."""
    return frames[:, frames.shape[1] % PATCH_FRAMES :].unflatten(1, (-1, PATCH_FRAMES))
