import torch
import torch.nn.functional as F
from tiny import small_preset

from gesticulate.nets.discriminator import Discriminators
from gesticulate.representation.channels import Representation


def test_a_discriminator_soon_tells_lazy_motion_from_lively():
    torch.manual_seed(0)
    preset = small_preset("didiffges", discriminators=1, kinematics=False)
    judge, channels = Discriminators(preset, {}), Representation(preset.channels).count
    optimiser = torch.optim.Adam(judge.parameters(), 1e-3, betas=(0.5, 0.9))
    lively = (torch.arange(32) % 2.0)[:, None]
    last_step = torch.full((32,), 1 / preset.diffusion.steps)
    for _ in range(120):
        moves = (0.05 + 0.1 * lively[..., None]) * torch.randn(32, 4, channels)
        frames = 0.7 * torch.randn(32, 1, channels) + moves.cumsum(dim=1)
        logits = judge(frames, frames, last_step, {})["all"]
        optimiser.zero_grad()
        F.binary_cross_entropy_with_logits(logits, lively.expand_as(logits)).backward()
        optimiser.step()
    assert ((logits > 0) == lively).float().mean() > 0.8
