import numpy as np
import torch

from gesticulate.diffusion.sampling import Sampler
from gesticulate.diffusion.schedule import Schedule
from gesticulate.training.distillation import destination

SCHEDULE = Schedule(4)


def teacher(xt, t):
    return torch.tanh(2 * xt) * (1 - t) + t


def test_a_perfect_student_ends_where_its_teacher_does():
    def at(t):
        return torch.tensor([t], dtype=torch.float64)

    def student(xt, t):
        return destination(teacher, SCHEDULE, torch.tensor(xt), at(t), 1 / 4, 3).numpy()

    def sample(predict, steps):
        return Sampler(SCHEDULE, steps).sample(predict, lambda: np.linspace(-2, 2, 50))

    def plain(xt, t):
        return teacher(torch.tensor(xt), at(t)).numpy()

    np.testing.assert_allclose(sample(student, 4), sample(plain, 12), atol=1e-6)
    assert np.abs(sample(plain, 4) - sample(plain, 12)).max() > 0.1
