import numpy as np
import pytest

from gesticulate.errors import GesticulateError
from gesticulate.face.morphs import EXPRESSIONS, JOINTS, LookAt, bind
from gesticulate.face.track import BLENDSHAPES, VISEMES, Face, gains

OCULUS = [f"viseme_{name}" for name in VISEMES]
VRM = ["aa", "ih", "ou", "ee", "oh", "blink", "blinkLeft", "blinkRight"]
LOOKS = ["lookLeft", "lookRight", "lookUp", "lookDown"]
VROID = [f"Face.M_F00_Fcl_{name}" for name in ("MTH_A", "MTH_U", "MTH_O", "EYE_Close", "EYE_Joy")]
CREATOR = ["V_Open", "V_Explosive", "V_Dental_Lip", "V_Tight_O", "Jaw_Open", "Mouth_Close"]
CREATOR += ["Mouth_Pucker", "Eye_Blink_L", "Eye_Blink_R", "Eye_L_Look_L", "Eye_L_Look_R"]


def face(**weights):
    return Face.of_channels(gains(**weights)[None])


def shown(face_map, **weights):
    pairs = zip(face_map.targets, face_map.weights(face(**weights))[0].tolist(), strict=True)
    return {target: round(weight, 3) for target, weight in pairs if weight}


@pytest.mark.parametrize(
    "spell",
    [
        str,
        str.lower,
        "blendShape1.{}".format,
        "{}.001".format,
        lambda name: f"AK_07_{name[0].upper()}{name[1:]}",
        lambda name: name.replace("Left", "_L").replace("Right", "_R"),
        lambda name: name.replace("Left", ".L").replace("Right", ".R"),
    ],
)
def test_each_arkit_weight_moves_its_own_morph_in_any_spelling(spell):
    face_map = bind([[spell(name) for name in BLENDSHAPES]])
    for name in BLENDSHAPES:
        assert shown(face_map, **{name: 0.5}) == {(0, spell(name)): 0.5}


@pytest.mark.parametrize("spell", ["viseme_{}".format, "AA_VI_03_{}".format, "vrc.v_{}".format])
def test_a_character_with_both_sets_speaks_by_visemes_alone(spell):
    face_map = bind([[*map(spell, VISEMES), *BLENDSHAPES]], joints=JOINTS)
    for name in VISEMES[1:]:
        moved = shown(face_map, jawOpen=1, mouthPucker=1, **{f"viseme_{name}": 1})
        assert moved == {(0, spell(name)): 1}
    assert not face_map.joints
    assert face_map.summary() == "lips (visemes), blinks, gaze, brows"


def test_all_meshes_move_together_and_teeth_with_only_a_jaw_follow_it():
    face_map = bind([[*OCULUS, *BLENDSHAPES], [], ["eyeBlink_L"], OCULUS, ["JawOpen"]])
    assert shown(face_map, viseme_O=1, jawOpen=0.4, eyeBlinkLeft=1) == {
        (0, "viseme_O"): 1,
        (0, "eyeBlinkLeft"): 1,
        (2, "eyeBlink_L"): 1,
        (3, "viseme_O"): 1,
        (4, "JawOpen"): 0.4,
    }


def test_a_vrm_is_driven_by_its_expressions_and_not_also_by_their_morphs():
    face_map = bind([[*VROID, "mouthOpen", "Fcl_BRW_Surprised"]], expressions=VRM)
    assert shown(face_map, viseme_U=1, jawOpen=1, eyeBlinkLeft=1, eyeBlinkRight=1) == {
        (EXPRESSIONS, "ou"): 1,
        (EXPRESSIONS, "blink"): 1,
    }
    assert shown(face_map, browInnerUp=1) == {(0, "Fcl_BRW_Surprised"): 0.5}
    assert not shown(face_map, viseme_PP=1)


def test_vroid_morphs_are_found_without_their_expressions():
    moved = shown(bind([VROID]), viseme_O=1, eyeBlinkLeft=1, eyeBlinkRight=1)
    assert moved == {(0, VROID[2]): 1, (0, VROID[3]): 1}


def test_character_creator_needs_its_bones_as_well():
    face_map = bind([CREATOR], joints=JOINTS)
    assert shown(face_map, viseme_PP=1, jawOpen=1) == {(0, "V_Explosive"): 1}
    assert face_map.joints == list(JOINTS)


def test_a_mouth_that_only_opens_shuts_for_p():
    assert shown(bind([["jawOpen"]]), jawOpen=0.5) == {(0, "jawOpen"): 0.5}
    assert not shown(bind([["jawOpen"]]), jawOpen=0.3, mouthClose=0.3)
    bones = bind([], joints=JOINTS)
    assert bones.joint_rotations(face(jawOpen=1))[0, 0] == pytest.approx((0.3, 0, 0))
    assert not bones.joint_rotations(face(jawOpen=0.3, mouthClose=0.4)).any()
    assert bones.summary() == "lips (a jaw bone), gaze (eye bones); no blinks or brows"


def test_a_vrm_limits_its_own_gaze():
    left = {"eyeLookOutLeft": 0.5, "eyeLookInRight": 0.5}  # 0.3 radians
    shapes = bind([], expressions=LOOKS, joints=JOINTS[1:], look_at=LookAt(False, 9, 2, 9, 9))
    assert (shown(shapes, **left), shapes.joints) == ({(EXPRESSIONS, "lookLeft"): 0.6}, [])
    bones = bind([], expressions=LOOKS, joints=JOINTS[1:], look_at=LookAt(True, 0.1, 0.2, 1, 1))
    assert not bones.targets
    assert bones.joint_rotations(face(**left))[0, 1:, 1] == pytest.approx((0.06, 0.03))


@pytest.mark.parametrize(
    ("part", "left"),
    [
        ("face", set()),
        ("lips", {"eyeBlinkLeft", "browInnerUp"}),
        ("jaw", {"eyeBlinkLeft", "browInnerUp"}),
        ("eyes", {"jawOpen", "browInnerUp"}),
    ],
)
def test_an_excluded_part_has_no_targets(part, left):
    face_map = bind([["jawOpen", "eyeBlinkLeft", "browInnerUp"]], joints=JOINTS, exclude=[part])
    assert {name for _, name in face_map.targets} == left
    assert face_map.joints == (list(JOINTS[1:]) if "eyeBlinkLeft" in left else [])


def test_the_users_choice_of_morphs_comes_first():
    chosen = {"jawOpen": "gob", "eyeBlinkLeft": "", "left_wrist": "hand"}
    face_map = bind([[*OCULUS, *BLENDSHAPES, "Gob"]], chosen=chosen)
    assert shown(face_map, jawOpen=1, viseme_aa=1, eyeBlinkLeft=1) == {(0, "Gob"): 1}
    vowels = bind([["A", "U", "shut"]], chosen={"viseme_PP": "shut"})
    assert shown(vowels, viseme_PP=1) == {(0, "shut"): 1}


def test_a_missing_morph_is_refused_with_the_nearest_names():
    with pytest.raises(GesticulateError, match=r"'mouth_opne'; try mouth_open, "):
        bind([["blink", "mouth_open"]], chosen={"jawOpen": "mouth_opne"})


def test_a_character_with_no_face_takes_nothing():
    face_map = bind([["fat", "hide_hat"]])
    assert face_map.weights(Face.resting(3)).shape == (3, 0)
    assert face_map.summary() == "none"


def test_the_map_as_data_gives_the_same_weights():
    face_map, weights = bind([CREATOR]), {"viseme_O": 0.5, "viseme_aa": 0.25, "eyeBlinkLeft": 1}
    sums = [
        sum(gain * weights.get(channel, 0) for channel, gain in target["gains"].items())
        for target in face_map.as_data()
    ]
    np.testing.assert_allclose(sums, face_map.weights(face(**weights))[0], atol=1e-4)
