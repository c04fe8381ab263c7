"""The denoiser: the pose first, then the root from that pose (DIDiffGes), or both at once."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from gesticulate.nets.conditions import ConditionEncoder
from gesticulate.nets.convolution import ConvolutionalBackbone
from gesticulate.nets.tokens import pooled, spline
from gesticulate.nets.transformer import TransformerBackbone
from gesticulate.representation.channels import Representation
from gesticulate.settings import Preset

BACKBONES = {"convolution": ConvolutionalBackbone, "transformer": TransformerBackbone}


class Denoiser(nn.Module):
    """`widths` names the conditions that it takes, with the number of features of each."""

    def __init__(self, preset: Preset, widths: Mapping[str, int]) -> None:
        super().__init__()
        settings, layout = preset.network, Representation(preset.channels)
        backbone = BACKBONES[settings.backbone]
        self.size, self.body = settings.frames_per_token, layout.body.stop
        self.split = layout.pose.stop if settings.root_layers else layout.count
        self.conditions = ConditionEncoder(preset, widths)
        self.pose = backbone(self.split, self.split, settings.width, settings.layers, settings)
        self.root = None
        if rest := layout.count - self.split:
            shape = settings.root_width, settings.root_layers
            self.root = backbone(rest + self.body, rest, *shape, settings)

    def forward(self, noisy: Tensor, time: Tensor, conditions: Mapping[str, Tensor]) -> Tensor:
        """The clean channels, from noisy ones (batch, frames, channels) at `time` (batch,)."""
        local, overall = self.conditions(time, conditions)
        tokens = pooled(noisy, self.size)
        clean = self.pose(tokens[..., : self.split], local, overall)
        if self.root:
            evidence = torch.cat([tokens[..., self.split :], clean[..., : self.body]], dim=-1)
            clean = torch.cat([clean, self.root(evidence, local, overall)], dim=-1)
        return spline(clean, self.size)
