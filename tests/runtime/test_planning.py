import numpy as np

from gesticulate.presets import find_preset
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.representation.space import Space
from gesticulate.runtime.live.planning import SHORTEST_ROW, Planner
from gesticulate.settings import LIVE_PAST

PRESET = find_preset("compact")
LAYOUT = Representation(PRESET.channels)


def turned(degrees, frames):
    """Channels with every joint turned about Z."""
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    channels = np.zeros((frames, LAYOUT.count), "f4")
    channels[:, LAYOUT.table] = cosine, -sine, 0, sine, cosine, 0
    return channels


def test_an_old_gap_and_a_fast_plan_do_not_add_up_to_no_rotation():
    scaled = Normalisation(np.full(LAYOUT.count, 0.3, "f4"), np.full(LAYOUT.count, 0.2, "f4"))
    past = scaled.apply(turned(0, LIVE_PAST))
    planner = Planner(PRESET, None, Space(LAYOUT, scaled, past[0]), past, seed=0, lookahead=0.1)
    planner.settle(scaled.apply(np.concatenate([turned(60, len(past)), turned(120, 16)])))
    rows = scaled.undo(planner.past())[:, LAYOUT.table].reshape(-1, 3)
    assert np.linalg.norm(rows, axis=-1).min() > SHORTEST_ROW - 1e-3
