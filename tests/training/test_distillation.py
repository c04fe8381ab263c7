import numpy as np
import torch
from synthetic import voice

from gesticulate.diffusion.sampling import Sampler
from gesticulate.diffusion.schedule import Schedule
from gesticulate.presets import for_tuning
from gesticulate.runtime.folder import ModelFolder
from gesticulate.runtime.model import Model
from gesticulate.runtime.torch_denoiser import TorchDenoiser
from gesticulate.training.distillation import destination
from gesticulate.training.loop import find_accelerator
from gesticulate.training.trainer import Trainer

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


def test_tuning_a_distilled_model_without_styles_starts_from_its_default_style():
    shipped = ModelFolder.read()
    widths = {name: width for name, width in shipped.manifest.widths.items() if name != "style"}
    preset = for_tuning(shipped.manifest.preset)
    assert (preset.objective.teacher_steps, preset.diffusion.steps) == (0, 8)
    plain = shipped.manifest.model_copy(update={"preset": preset, "widths": widths, "styles": []})
    network = Trainer(plain, shipped.normalisation, shipped, find_accelerator()).average
    tuned, parent = (
        Model(manifest, denoiser, shipped.normalisation, "cpu").generate(
            (voice(2), 16_000), steps=4, set={"usual_energy": 1}
        )
        for manifest, denoiser in [
            (plain, TorchDenoiser(network)),
            (shipped.manifest, TorchDenoiser.load(shipped, "cpu")),
        ]
    )
    np.testing.assert_allclose(tuned.poses, parent.poses, atol=1e-3)
