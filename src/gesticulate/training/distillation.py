"""Step distillation (Salimans and Ho 2022): land in one step where a teacher lands in several.

With few steps DDIM gives small, lazy motion, since each step aims at the mean of all that could
still come. The student aims instead at wherever the teacher's finer path would end.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from gesticulate.diffusion.schedule import Schedule

ON_GRID_SHARE = 0.8
"""Of the windows, those at the student's own times. The rest keep other step counts usable."""


def student_times(t: Tensor, steps: int) -> Tensor:
    return torch.where(torch.rand_like(t) < ON_GRID_SHARE, (t * steps).ceil() / steps, t)


@torch.no_grad()
def destination(
    teacher: Callable[[Tensor, Tensor], Tensor],
    schedule: Schedule,
    xt: Tensor,
    t: Tensor,
    stride: float,
    teacher_steps: int,
) -> Tensor:
    """The x_0 with which one DDIM step of `stride` ends where the teacher's steps do."""
    x, aim, weight = xt, torch.zeros_like(xt), torch.zeros_like(t)
    step = t.clamp(max=stride) / teacher_steps
    for _ in range(teacher_steps):
        s = (t - step).clamp(min=0)
        x0, (x0_weight, x_weight, _) = teacher(x, t), schedule.posterior(t, s, eta=0)
        # Each step is linear, so the aim is a weighted mean of the teacher's predictions.
        x, aim = x0_weight * x0 + x_weight * x, x0_weight * x0 + x_weight * aim
        weight, t = x0_weight + x_weight * weight, s
    return aim / weight
