import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import swaying

from gesticulate.body.kinematics import forward_kinematics
from gesticulate.body.planting import LEG_JOINTS, FootPlanter
from gesticulate.body.rotations import matrix_to_rotvec, rotvec_to_matrix
from gesticulate.body.smplx import SMPLX

LEGS = SMPLX.subset(LEG_JOINTS)


def restless(frames):
    """Bent legs that wobble, under a root that floats and drifts at 6 cm/s."""
    rotations = swaying(frames, size=0.03).rotations[:, LEG_JOINTS]
    rotations[:, 1:7, 0] += [-0.3, -0.3, 0.6, 0.6, -0.3, -0.3]
    return rotvec_to_matrix(rotations[:, None]), np.tile(np.float32([0.002, 1, 0]), (frames, 1, 1))


def feet(legs, pelvis):
    return forward_kinematics(LEGS, legs, pelvis)[1][:, 0, 5:]


def test_planted_feet_stay_put_on_the_floor():
    legs, root = restless(300)
    points = feet(*FootPlanter().push(legs, root, np.ones((300, 1, 4), "f4")))
    assert np.linalg.norm(np.diff(points[..., ::2], axis=0), axis=-1).mean() * 30 < 0.005
    clearance = (points[..., 1] - LEGS.rest[5:, 1]).reshape(-1, 2, 2).min(axis=1)
    assert np.abs(clearance).max() < 0.006


def test_a_body_in_the_air_is_left_as_predicted():
    legs, root = restless(30)
    planted, pelvis = FootPlanter().push(legs, root, np.zeros((30, 1, 4), "f4"))
    np.testing.assert_allclose(planted, legs, atol=1e-3)
    np.testing.assert_allclose(pelvis[..., 1], 1.0)


@given(st.lists(st.integers(1, 119), unique=True, max_size=6))
def test_the_cuts_between_blocks_do_not_matter(cuts):
    inputs = *restless(120), np.random.default_rng(0).random((120, 1, 4), "f4")
    planter = FootPlanter()
    blocks = zip(*(np.split(values, sorted(cuts)) for values in inputs), strict=True)
    pieces = zip(*(planter.push(*block) for block in blocks), strict=True)
    for cut, whole in zip(pieces, FootPlanter().push(*inputs), strict=True):
        np.testing.assert_allclose(np.concatenate(cut), whole, atol=1e-4)


def test_a_heel_that_moves_past_its_held_toe_does_not_spin_the_foot():
    rotations = np.zeros((60, 1, len(LEG_JOINTS), 3), "f4")
    rotations[:, 0, 2, 0] = np.linspace(0, -0.35, 60)  # the right leg swings forwards
    rotations[:, 0, 6, 0] = -rotations[:, 0, 2, 0]
    root, toe_down = np.float32([0, 0.93, 0]), np.float32([1, 0, 1, 1])
    planted = FootPlanter().push(
        rotvec_to_matrix(rotations), np.tile(root, (60, 1, 1)), np.tile(toe_down, (60, 1, 1))
    )
    points = feet(*planted)
    assert (points[:, 3, 2] > points[:, 1, 2] + 0.03).all()


def standing(left_hip, right_hip, left_knee=0.0, frames=40):
    """Both feet down, with soles level, and the hips turned outwards by these angles."""
    rotations = np.zeros((frames, 1, len(LEG_JOINTS), 3), "f4")
    rotations[..., 1:3, 2] = left_hip, -right_hip
    rotations[..., 5:7, 2] = -left_hip, right_hip
    rotations[..., [1, 3, 5], 0] = -left_knee / 2, left_knee, -left_knee / 2
    rotations[..., 4, 0] = -0.1  # locked back, as a standing knee is
    root = np.tile(np.float32([0, 0.95, 0]), (frames, 1, 1))
    legs = rotvec_to_matrix(rotations)
    return legs, *FootPlanter().push(legs, root, np.ones((frames, 1, 4), "f4"))


def test_the_bearing_leg_stays_straight_and_a_short_free_leg_lifts_its_heel():
    posed, legs, pelvis = standing(left_hip=0.25, right_hip=-0.12)
    np.testing.assert_allclose(legs[:, :, 3:5], posed[:, :, 3:5], atol=0.02)
    left_heel, right_heel, *balls = (feet(legs, pelvis)[-1] - LEGS.rest[5:])[:, 1]
    assert left_heel > 0.015
    assert abs(min(right_heel, balls[1])) < 0.004
    assert abs(balls[0]) < 0.004


def test_a_free_leg_that_is_too_long_bends_and_keeps_its_heel_down():
    posed, legs, pelvis = standing(left_hip=-0.12, right_hip=0.1, left_knee=0.6)
    np.testing.assert_allclose(legs[:, :, 3], posed[:, :, 3], atol=0.02)
    assert matrix_to_rotvec(legs[-1, 0, 4])[0] > 0.3
    assert np.abs(feet(legs, pelvis)[-1] - LEGS.rest[5:])[:, 1].max() < 0.015


def test_a_pelvis_that_bobs_does_not_take_planted_feet_off_the_floor():
    legs, root = standing(0, 0)[0], np.zeros((40, 1, 3), "f4")
    root[:, 0, 1] = 0.95 + 0.05 * np.sin(np.arange(40) / 3)
    points = feet(*FootPlanter().push(legs, root, np.ones((40, 1, 4), "f4")))
    assert np.ptp(points[..., 1], axis=0).max() < 0.002


@pytest.mark.parametrize("contact", [0, 0.5])
def test_a_high_kick_is_left_as_posed_and_does_not_pull_the_body_down(contact):
    rotations = np.zeros((60, 1, len(LEG_JOINTS), 3), "f4")
    rotations[:, 0, 1, 0] = -2.2 * np.sin(np.linspace(0, np.pi, 60)) ** 2
    legs, root = rotvec_to_matrix(rotations), np.tile(LEGS.rest[0] * [0, 1, 0], (60, 1, 1))
    contacts = np.tile(np.float32([contact, 1, contact, 1]), (60, 1, 1))
    planted = FootPlanter().push(legs, root.astype("f4"), contacts)
    assert np.abs(planted[1] - root)[..., 1].max() < 0.02
    assert np.abs(feet(*planted) - feet(legs, root))[..., 1].max() < (0.25 if contact else 0.02)


def test_a_jump_keeps_its_height_and_lands_on_the_floor():
    height = np.maximum(0, 0.3 * (1 - np.linspace(-4, 4, 60) ** 2)).astype("f4")
    legs = np.tile(np.eye(3, dtype="f4"), (60, 1, len(LEG_JOINTS), 1, 1))
    root = np.float32([0, 1, 0]) * (np.float32(LEGS.rest[0, 1]) + height[:, None, None])
    contacts = np.tile((height == 0)[:, None, None], 4).astype("f4")
    soles = (feet(*FootPlanter().push(legs, root, contacts)) - LEGS.rest[5:])[..., 1]
    assert soles.max() > 0.25
    assert soles.min() > -0.005


def test_a_step_by_one_foot_puts_right_what_both_had_slid():
    rotations = np.zeros((120, 1, len(LEG_JOINTS), 3), "f4")
    rotations[:, 0, 1, 0] = np.interp(np.arange(120), [0, 40], [0, -0.2])
    rotations[:, 0, 5, 0] = -rotations[:, 0, 1, 0]
    legs, root = rotvec_to_matrix(rotations), np.tile(np.float32([0, 0.95, 0]), (120, 1, 1))
    contacts = np.ones((120, 1, 4), "f4")
    contacts[60:85, :, ::2] = 0
    held, posed = feet(*FootPlanter().push(legs, root, contacts)), feet(legs, root)
    missing = np.abs((held - posed)[:, 0, 2] - (held - posed)[:, 1, 2])
    assert missing[55] > 0.12
    assert missing[-1] < 0.02


def test_a_foot_on_tiptoe_is_not_stood_on_end():
    posed = standing(left_hip=0.4, right_hip=-0.12)[0]
    posed[:, :, 5] = posed[:, :, 5] @ rotvec_to_matrix(np.float32([0.55, 0, 0]))
    root = np.tile(np.float32([0, 0.95, 0]), (40, 1, 1))
    before = feet(posed, root)[-1, :, 1]
    after = feet(*FootPlanter().push(posed, root, np.ones((40, 1, 4), "f4")))[-1, :, 1]
    assert after[0] - after[2] < before[0] - before[2] + 0.01
    assert abs(after[2] - LEGS.rest[7, 1]) < 0.01
