import numpy as np
import pytest
from synthetic import swaying

from gesticulate.presets import find_preset
from gesticulate.representation.channels import Representation
from gesticulate.training.retiming import Dynamics, Retimer

FRAMES, EVEN, CALM = np.arange(2000), np.ones(2000), np.zeros(2000)


def warps(take, stress, energy=1, **settings):
    rng = np.random.default_rng(0)
    retimer = Retimer(find_preset("compact").changed(settings), len(stress), margin=30)
    phrasing = retimer.phrasing(np.pad(stress, 30, "edge"), foresight=None)
    return np.array([retimer.times(take, phrasing, energy, rng) for _ in range(40)])


def test_accents_come_to_lead_the_voice_without_the_take_being_torn():
    take = Dynamics(1 + np.sin(FRAMES / 4), EVEN, EVEN, CALM)
    stress = 1 + np.sin(np.arange(128) / 4.4) / 2
    times = warps(take, stress, warps=300)
    accents = take.accents[np.rint(times).astype(int)].mean(axis=0)
    lead = max(
        range(-8, 12), key=lambda n: np.corrcoef(accents[12:-12], stress[12 + n : n - 12])[0, 1]
    )
    assert abs(lead - 4) <= 1
    assert 0.4 < np.diff(times).min() < np.diff(times).max() < 2.5
    assert np.ptp(times[:, 0]) > 1400


def test_silence_is_paired_with_a_hold_played_slowly():
    take = Dynamics(EVEN, EVEN, (FRAMES % 500 > 80).astype(float), CALM)
    times = warps(take, np.zeros(128))
    assert (times % 500 <= 81).all()
    assert 0.1 < np.diff(times).mean() < 0.4


def test_more_energy_picks_livelier_stretches():
    take = Dynamics(EVEN, 1 + np.sin(FRAMES / 100), EVEN, CALM)
    shown = [warps(take, np.ones(128), energy).astype(int) for energy in (0, 1, 2)]
    calm, usual, keen = (take.liveliness[frames].mean() for frames in shown)
    assert calm + 0.3 < usual < keen - 0.3


def test_the_fastest_strokes_are_not_hurried():
    strokes = (FRAMES % 200 < 8).astype(float)
    stress = 1 + np.sin(np.arange(128) / 4.4) / 2

    def peaks(haste):
        times = warps(Dynamics(1 + np.sin(FRAMES / 4), EVEN, EVEN, haste), stress)
        return (strokes[np.rint(times[:, 1:]).astype(int)] * np.diff(times)).max(axis=1)

    assert peaks(strokes).max() < 1.1 < 1.25 < peaks(CALM).max()


def test_pace_and_top_speed_are_settings():
    take = Dynamics(EVEN, EVEN, EVEN, CALM)
    assert np.diff(warps(take, np.ones(128), pace=0.6)).mean() == pytest.approx(0.6, abs=0.05)
    preset = find_preset("compact")
    channels = Representation(preset.channels).encode(swaying(60))
    free, limited, halved = (
        Retimer(preset.changed({"fastest": limit}), 128, 30).dynamics(channels).haste
        for limit in (0, 1, 2)
    )
    assert free.max() == 0 < limited.max() == pytest.approx(2 * halved.max())
