import numpy as np
import pytest

from gesticulate import Cue
from gesticulate.constraints.anchoring import constrained
from gesticulate.constraints.gestures import Gestures
from gesticulate.cues.bank import Bank
from gesticulate.diffusion.sampling import Sampler
from gesticulate.diffusion.schedule import Schedule
from gesticulate.presets import find_preset
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.representation.space import Space

PRESET, BANK, STEPS = find_preset("compact"), Bank.open(), 6
LAYOUT = Representation(PRESET.channels)
SCALING = Normalisation(
    LAYOUT.encode(BANK.clip("nod").animation)[0], np.float32([0.2] * LAYOUT.count)
)
ACTIVE = np.isin(range(LAYOUT.count), LAYOUT.channels_of(sorted(BANK.clip("wave").joints)))


def mixing(noisy, _):
    """A denoiser in which every channel answers to all the others."""
    return 0.5 * noisy + noisy.mean(axis=1, keepdims=True)


def sample(cues, denoise=mixing, eta=0.0, midpoint=False, **changes):
    sampler = Sampler(Schedule(1), STEPS, eta, midpoint)
    preset = PRESET.changed(changes)
    gestures = Gestures(BANK, preset.integration, Space(LAYOUT, SCALING, 0 * SCALING.mean))
    for cue in cues:
        gestures.add(cue)
    predict = constrained(denoise, gestures.constraints, 0, sampler, preset)
    rng = np.random.default_rng(0)
    return sampler.sample(predict, lambda: rng.standard_normal((240, LAYOUT.count), np.float32))


@pytest.mark.parametrize("sampler", [{}, {"eta": 1.0}, {"midpoint": True}])
def test_anchoring_leaves_all_else_exactly_as_it_was(sampler):
    base = sample([], **sampler)
    anchored, free = (sample([Cue("wave", 4)], anchored_steps=k, **sampler) for k in (1, 0))
    assert np.array_equal(anchored[:, ~ACTIVE], base[:, ~ACTIVE])
    assert np.array_equal(anchored[:60], base[:60])
    assert np.abs(free - base)[:, ~ACTIVE].max() > 0.05
    assert np.allclose(anchored[120, ACTIVE], free[120, ACTIVE], atol=1e-4)


def test_the_network_sees_the_gesture_and_answers_on_its_ramps():
    seen, unseen = (sample([Cue("wave", 4)], last_step_only=last) for last in (False, True))
    assert np.abs(seen - unseen)[95:110, ACTIVE].max() > 0.1


@pytest.mark.parametrize("eta", [0.0, 1.0])
def test_the_network_is_shown_the_edits_of_every_earlier_step(eta):
    shown = []

    def blank(noisy, _):
        shown.append(noisy.copy())
        return np.zeros_like(noisy)

    sample([Cue("wave", 4)], blank, eta, anchored_steps=0)
    papers = shown[-1]
    sample([Cue("wave", 4)], blank, eta, anchored_steps=1)
    assert np.allclose(shown[-1], papers, atol=1e-4)
    assert np.abs(shown[-2] - papers).max() > 1
