"""Looks, held and aimed gestures, base poses and retakes, on the shipped model."""

from dataclasses import replace

import numpy as np
import pytest
from measures import positions

from gesticulate import Cue, GesticulateError, Motion
from gesticulate.body.smplx import FEET, SMPLX
from gesticulate.cues.joints import ARM, HAND
from gesticulate.representation.channels import turned

HEAD, EYE, CHEST = SMPLX.indices("head", "left_eye_smplhf", "spine3")
FILES_AND_STREAMS = pytest.mark.parametrize("lookahead", [None, 0.25])


@pytest.fixture(scope="module")
def line(speech):
    """Six seconds of talk, and three of silence."""
    return np.pad(speech[:96_000], (0, 48_000)), 16_000


def degrees(ways, others):
    cosines = (
        np.vecdot(ways, others) / np.linalg.norm(ways, axis=-1) / np.linalg.norm(others, axis=-1)
    )
    return np.degrees(np.arccos(cosines.clip(-1, 1)))


def off_target(motion, joint, point):
    turns, places = motion.animation.world()
    return degrees(turns[:, joint, :, 2], point - places[:, joint])


def largest_move(*motions):
    return np.linalg.norm(np.diff(positions(Motion.concatenate(motions)), axis=0), axis=-1).max()


@FILES_AND_STREAMS
def test_eyes_head_and_chest_share_a_look_that_changes(model, line, lookahead):
    left, right = np.array([3, 1.6, 1]), np.array([-3, 0.5, 3])
    motion = model.generate(line, seed=1, look_at=["3,1.6,1", "-3, .5, 3 @4"], lookahead=lookahead)
    for point, frames in ((left, slice(0, 120)), (right, slice(146, None))):
        head, eye, chest = (off_target(motion, j, point)[frames] for j in (HEAD, EYE, CHEST))
        assert head.max() < 20
        assert np.median(eye) < 5
        assert head.mean() < chest.mean() < 0.8 * degrees(np.array([0, 0, 1]), point - (0, 1.3, 0))
    assert largest_move(motion) < 0.16


def test_a_stream_turns_its_look_from_now_on(model, line):
    stream = model.stream(seed=1)
    first = stream.push(line[0][:48_000])
    stream.adjust(look_at=(-3, 1.6, 1), now=2)
    motion = Motion.overlay([first, stream.push(line[0][48_000:80_000])])
    np.testing.assert_array_equal(motion.poses[:60], first.poses[:60])
    assert off_target(motion, HEAD, np.array([-3, 1.6, 1]))[86:].max() < 20


@FILES_AND_STREAMS
@pytest.mark.parametrize(("target", "side"), [((4, 3, 2), "left"), ((-4, 0, 1), "right")])
def test_a_held_point_aims_the_nearer_arm(model, line, target, side, lookahead):
    cue = Cue.parse(str(Cue("point", 2, target=target, hold=2)))
    motion = model.generate(line, seed=1, cues=[cue], lookahead=lookahead)
    joints = positions(motion)[60:120, [ARM[side][1], SMPLX.names.index(f"{side}_index3")]]
    assert degrees(joints[:, 1] - joints[:, 0], target - joints[:, 0]).max() < 10
    assert largest_move(motion) < 0.16


def test_a_hold_keeps_the_strokes_pose(model, line):
    arms = model.generate(line, cues=["thumbs_up@2 hold=3"]).animation.rotations[:, ARM["right"]]
    assert np.ptp(arms[63:147], axis=0).max() < 0.02 < np.abs(arms[-1] - arms[100]).max()


@FILES_AND_STREAMS
def test_seated_it_gestures_and_its_hands_rest_on_the_lap(model, line, lookahead):
    speech = np.pad(line[0], (0, 48_000)), line[1]  # a gesture may be held into a pause
    joints = positions(model.generate(speech, seed=1, pose="sit", lookahead=lookahead))
    hips, knees, wrists = (
        joints[:, SMPLX.indices(f"left_{n}", f"right_{n}")] for n in ("hip", "knee", "wrist")
    )
    assert np.ptp(joints[:, FEET], axis=0).max() < 0.005
    assert np.abs(hips - knees)[..., 1].max() < 0.1
    assert np.ptp(wrists[..., 1]) > 0.2
    above = wrists[..., 1] - hips[..., 1]
    assert 0.05 < above.min() < above[-1].max() < 0.15  # a thigh is about 7 cm in radius


@FILES_AND_STREAMS
def test_a_kept_arm_stays_in_the_pose_even_through_a_cue(model, line, lookahead):
    cup = model.generate(line, cues=["call_me@1"])[30:31]
    motion = model.generate(line, pose=cup, keep="right_arm", cues=["cheer@3"], lookahead=lookahead)
    arm, rotations = ARM["right"] + HAND["right"], motion.animation.rotations
    assert np.abs(rotations[:, arm] - cup.animation.rotations[:, arm]).max() < 1e-3
    assert np.ptp(rotations[:, ARM["left"]], axis=0).max() > 0.5


@FILES_AND_STREAMS
def test_seated_and_looking_lines_chain(model, line, lookahead):
    staged = {"pose": "sit", "look_at": (2, 1.2, 2), "lookahead": lookahead}
    short = line[0][:48_000], 16_000
    first = model.generate(short, seed=1, **staged)
    second = model.generate(short, seed=2, continue_from=first, rest_ends=True, **staged)
    third = model.generate(short, seed=3, rest_ends=True, **staged)
    assert largest_move(first, second, third) < 0.16


@pytest.mark.parametrize(
    ("between", "frames"), [("2.2:5", (66, 150)), ((0, 3), (0, 90)), ("4:9", (120, 270))]
)
def test_a_retake_changes_its_range_alone_even_in_an_edited_clip(model, line, between, frames):
    made = model.generate(line, seed=1)
    edited = replace(Motion.from_animation(turned(made.animation, 2)), face=made.face)
    edited.animation.rotations[:, ARM["left"][2], 1] -= 0.3
    again, other = (model.generate(line, retake=edited, between=between) for _ in range(2))
    inside = np.isin(range(len(made)), range(*frames))
    moved = np.linalg.norm(positions(again) - positions(edited), axis=-1)
    assert not moved[~inside].any()
    np.testing.assert_array_equal(again.face.channels[~inside], made.face.channels[~inside])
    assert not moved[:, FEET].any()
    assert moved[inside].max() > 0.1
    assert not np.array_equal(again.poses, other.poses)
    assert largest_move(model.generate(line, retake=edited, between=between, seed=2)) < 0.16


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"look_at": "0,1.2,0.1"}, "inside the body"),
        ({"look_at": "left"}, "write a point as X,Y,Z"),
        ({"look_at": ["1,1,1@soon"]}, "write a look as"),
        ({"cues": ["point@0.5 target=0,1,0"]}, "inside the body"),
        ({"cues": ["nod@0.5 target=0,1,3"]}, "must move the right arm"),
        ({"cues": ["wave@0.5 hold=-1"]}, "hold is 0 to"),
        ({"keep": "legs"}, "keep needs a pose"),
        ({"mood": "cross"}, "unknown mood"),
        ({"mood": "sad:2"}, "strength must be from 0 to 1"),
        ({"between": "1:2"}, "together"),
        ({"retake": 3, "between": "2:5"}, r"within the clip, which lasts 3\.00 s"),
        ({"retake": 3, "between": "1-2"}, "write a range"),
        ({"retake": 3, "between": "1:2"}, r"lasts 3\.00 s, and its audio 1\.00 s"),
    ],
)
def test_bad_directions_are_named(model, speech, options, message):
    if "retake" in options:
        options["retake"] = Motion(np.zeros((90, 165), "f4"), np.zeros((90, 3), "f4"))
    with pytest.raises(GesticulateError, match=message):
        model.generate((speech[:16_000], 16_000), **options)


def test_a_cue_goes_to_the_hand_that_is_free(model, line):
    motion = model.generate(line, seed=1, pose="sit", keep="right_arm", cues=["wave@3"])
    left, neck = positions(motion)[90, SMPLX.indices("left_wrist", "neck"), 1]
    assert left > neck - 0.05


def test_a_retake_keeps_its_clips_ends_and_its_look(model, line):
    clip = model.generate(line, seed=1, rest_ends=True, planted=True, look_at=(3, 1.6, 1))
    for between in ((0, 2), (3, 5), (7, 9)):
        again = model.generate(line, seed=2, retake=clip, between=between)
        assert np.array_equal(again.poses[[0, -1]], clip.poses[[0, -1]])
        ahead = again.animation.world()[0][30 * between[0] : 30 * between[1], 15, :, 2]
        assert np.degrees(np.arctan2(*ahead.mean(axis=0)[::2])) == pytest.approx(72, abs=25)
