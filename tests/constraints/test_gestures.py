from importlib.resources import files

import numpy as np
import pytest
from clearance import depth
from clips import curl

import gesticulate
from gesticulate import Cue, GesticulateError, Motion
from gesticulate.body.rotations import matrix_to_rotvec, rotvec_to_matrix
from gesticulate.body.smplx import FEET, SMPLX
from gesticulate.constraints.constraint import constrain
from gesticulate.constraints.gestures import Gestures
from gesticulate.cues.bank import Bank
from gesticulate.cues.gestures import add_gesture
from gesticulate.cues.joints import ARM, HAND, HEAD
from gesticulate.presets import PRESETS, find_preset
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.representation.space import Space

BANK = Bank.open()
SPEECH = files("gesticulate") / "assets/demo/speech.ogg"
RIGHT = ARM["right"] + HAND["right"]


class Still:
    """Six seconds in which a preset's network predicts one pose, and an edit of them."""

    def __init__(self, *cues, preset="compact", bank=BANK, **changes):
        preset = find_preset(preset).changed(changes)
        self.layout = Representation(preset.channels)
        pose = self.layout.encode(BANK.clip("nod").animation)[0]
        self.scaling = Normalisation(pose + 0.01, np.linspace(0.1, 0.5, len(pose), dtype="f4"))
        self.base = np.tile(self.scaling.apply(pose), (6 * self.layout.fps, 1))
        space = Space(self.layout, self.scaling, self.base[0])
        self.gestures = Gestures(bank, preset.integration, space)
        for cue in sorted(cues, key=lambda cue: cue.at):
            self.gestures.add(cue)

    def edit(self, clean, start, last_step):
        constrain(clean, start, self.gestures.constraints, last_step)

    def edited(self, last_step=True):
        clean = self.base.copy()
        self.edit(clean, 0, last_step)
        return clean

    def turns(self):
        """Of all 55 joints but the face's, at their places in SMPL-X."""
        turns = np.zeros((len(self.base), len(SMPLX), 3))
        local = self.layout.rotations(self.scaling.undo(self.edited()))
        turns[:, self.layout.joints] = matrix_to_rotvec(local)
        return turns


def stroke_of(name, hand=None):
    clip = BANK.clip(name, hand)
    return clip.animation.rotations[round(clip.stroke * 30)]


@pytest.mark.parametrize("preset", PRESETS)
def test_the_stroke_lands_on_its_time_and_only_active_joints_change(preset):
    still = Still(Cue("thumbs_up", 3, strength=1), preset=preset)
    fps = still.layout.fps
    assert np.allclose(still.turns()[3 * fps, RIGHT], stroke_of("thumbs_up")[RIGHT], atol=0.05)
    frames, channels = np.nonzero(still.edited() != still.base)
    assert set(channels) <= set(still.layout.channels_of(RIGHT))
    assert 2 * fps < frames.min() < frames.max() < 4.5 * fps


def test_the_papers_blend_is_a_trapezoid_of_its_strength_at_every_step():
    full = Still(Cue("stop", 3, strength=1, ramp=1), preset="signature")
    paper = Still(Cue("stop", 3), preset="signature")
    channel = full.layout.channels_of(HAND["right"])[1]
    pulls = [(each.edited() - each.base)[:, channel] for each in (paper, full)]
    share = (pulls[0] / np.where(pulls[1], pulls[1], np.nan))[pulls[1] != 0]
    assert np.allclose(share[10:-10], 0.65, atol=1e-3)
    assert (np.diff(share[:10]) > 0).all()
    assert (np.diff(share[-10:]) < 0).all()
    assert np.array_equal(paper.edited(last_step=False), paper.edited())


def test_the_two_baselines():
    last = Still(Cue("wave", 3), last_step_only=True)
    assert np.array_equal(last.edited(last_step=False), last.base)
    assert not np.array_equal(last.edited(), last.base)
    everything = Still(Cue("wave", 3), all_joints=True)
    everything.base += 1
    assert np.allclose(everything.turns()[90], stroke_of("wave"), atol=1e-3)


@pytest.mark.parametrize("preset", ["compact", "didiffges"])
def test_windows_in_turn_get_the_same_edit_as_the_whole(preset):
    cues = Cue("wave", 1.5), Cue("shrug", 3), Cue("jump", 5)
    whole, still = Still(*cues, preset=preset).edited(), Still(*cues, preset=preset)
    for start in range(0, len(whole), 25):
        window = still.base[start : start + 25].copy()
        still.edit(window, start, True)
        assert np.allclose(window, whole[start : start + 25], atol=0.11)


def test_a_cue_is_cropped_at_either_end():
    still = Still(Cue("stop", 0), Cue("thumbs_up", 5.97))
    assert np.allclose(still.turns()[0, RIGHT], stroke_of("stop")[RIGHT], atol=0.02)
    assert np.allclose(still.turns()[-1, RIGHT], stroke_of("thumbs_up")[RIGHT], atol=0.02)


@pytest.mark.parametrize("lookahead", [None, 0.5])
def test_a_cue_past_the_end_says_so(model, lookahead):
    with pytest.raises(GesticulateError, match=r"wave@7 is past the end.* 1\.00 s"):
        model.generate((np.zeros(16_000), 16_000), cues=["wave@7"], lookahead=lookahead)


def test_gestures_of_different_joints_do_not_disturb_each_other():
    cues = Cue("wave", 3), Cue("jump", 3.1), Cue("stop", 2.9, hand="left")
    changes = [Still(cue).edited() - Still().base for cue in cues]
    assert np.allclose(Still(*cues).edited() - Still().base, sum(changes), atol=1e-4)


@pytest.mark.parametrize("gap", [0.4, 0.7, 1.5])
def test_gestures_of_the_same_joints_each_keep_their_stroke(gap):
    names = ["count_one", "count_two", "thumbs_up"]
    cues = [Cue(name, 2 + gap * k) for k, name in enumerate(names)]
    turns = Still(*cues[::-1]).turns()
    for cue in cues:
        assert np.allclose(turns[round(cue.at * 30), RIGHT], stroke_of(cue.name)[RIGHT], atol=0.03)


def test_a_nod_rides_on_the_speakers_posture():
    still = Still(Cue("nod", 3))
    turned = rotvec_to_matrix(np.array([0, 0.4, 0]))[:2].ravel()
    channels = still.layout.channels_of(HEAD[:1])
    still.base[:, channels] = (turned - still.scaling.mean[channels]) / still.scaling.scale[
        channels
    ]
    pitch, yaw, _ = still.turns()[90, HEAD[0]]
    assert yaw == pytest.approx(0.4, abs=0.03)
    assert pitch == pytest.approx(0.17, abs=0.04)


def test_a_cue_can_choose_joints_and_a_gesture_its_strength(tmp_path):
    still = Still(Cue("wave", 3, joints="right_elbow"))
    changed = np.flatnonzero((still.edited() != still.base).any(axis=0))
    assert changed.tolist() == still.layout.channels_of([ARM["right"][2]])

    add_gesture(Motion.from_animation(curl()), name="half", bank=tmp_path, strength=0.5)
    half, full = (Still(Cue("half", 3, strength=s), bank=Bank.open(tmp_path)) for s in (None, 1))
    assert np.allclose(2 * (half.edited() - half.base), full.edited() - full.base, atol=1e-4)
    assert np.abs(full.edited() - full.base).max() > 1


@pytest.fixture(scope="module")
def model():
    return gesticulate.load()


def around_pelvis(motion):
    rotations, positions = motion.animation.world()
    return (positions - positions[:, :1]) @ rotations[:, 0]


@pytest.mark.parametrize("name", ["wave", "thumbs_up", "shrug", "clap", "thinking"])
def test_the_shipped_model_makes_a_gesture_and_goes_on_talking(model, name):
    clip = BANK.clip(name)
    base, cued = (model.generate(SPEECH, cues=cues) for cues in ([], [Cue(name, 4)]))
    first = 120 - round(clip.stroke * 30)
    moved = np.linalg.norm(around_pelvis(cued) - around_pelvis(base), axis=-1)
    free = [joint for joint in range(len(SMPLX)) if clip.joints.isdisjoint(SMPLX.lineage(joint))]
    assert moved[:, free].max() < 0.03
    assert max(moved[: first - 60].max(), moved[first + len(clip.animation) + 60 :].max()) < 0.03

    source = around_pelvis(Motion.from_animation(clip.animation))[24:-24]
    held, active = slice(first + 24, first + 24 + len(source)), list(clip.joints)
    to_source = np.linalg.norm(around_pelvis(cued)[held] - source, axis=-1)
    assert moved[held, active].mean() > 3 * to_source[:, active].mean()
    assert depth(cued.animation, "right")[held].max() < 0.01


def test_a_wave_and_a_jump_at_once(model):
    positions = model.generate(SPEECH, cues=["wave@4", "jump@4"], seed=0).animation.world()[1]
    soles = (positions - SMPLX.rest)[:, FEET, 1].min(axis=1)
    assert soles[120] > 0.1  # a hand's breadth of air: no step or tiptoe lifts both feet so far
    assert np.abs(soles[[90, 105, 135, 150]]).max() < 0.015
    assert positions[120, ARM["right"][-1], 1] > positions[120, ARM["right"][1], 1]
