import base64
import json

import numpy as np
import pytest
from bvh_reference import FINGER_BONES, LIMB_BONES, bone_errors, by_name, palm_errors
from gltf_reference import PNG, Glb, character, gap, gesturing, validator_errors

from gesticulate.formats.gltf import to_glb
from gesticulate.formats.options import WriteOptions
from gesticulate.motion import Motion

MOTION = gesturing()
OPENING = np.linspace(0, 1, len(MOTION))

PARTS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "index1", "index2", "pinky1")
_UNREAL = "upperarm lowerarm hand thigh calf foot index_01 index_02"
_RIGIFY = "upper_arm forearm hand thigh shin foot f_index.01 f_index.02 f_pinky.01"
_VALID = "Arm ForeArm Hand UpLeg Leg Foot HandIndex1 HandIndex2 HandPinky1"
# the forms of a left and a right bone's name, and the bones that are PARTS
SAMPLES = {
    "human-male.glb": ("{}_l", "{}_r", f"{_UNREAL} pinky_01"),
    "human-zombie.glb": ("{}_l", "{}_r", _UNREAL),
    "AnimationLibrary_Godot_Standard.gltf": ("DEF-{}.L", "DEF-{}.R", _RIGIFY),
    "Black_F_1_Casual.glb": ("Left{}", "Right{}", _VALID),
    "cryptovoxels.vrm": ("Left {}", "Right {}", "arm elbow wrist leg knee ankle"),
}


def written(tmp_path, avatar=None, motion=MOTION, **options):
    if isinstance(avatar, Glb):
        avatar = avatar.save(tmp_path / "avatar.glb")
    motion.save(tmp_path / "talk.glb", avatar=avatar, **options)
    return Glb(tmp_path / "talk.glb")


def assert_follows(points, motion, facing=(1, 1, 1)):
    ours, its = by_name(motion.animation), {name: path * facing for name, path in points.items()}
    limbs = bone_errors(ours, its, LIMB_BONES)
    assert len(limbs) == 8
    errors = limbs | bone_errors(ours, its, FINGER_BONES) | palm_errors(ours, its)
    assert max(errors.values()) < 10, errors


@pytest.mark.parametrize("name", SAMPLES)
def test_a_real_avatar_follows_a_real_take_and_stays_intact(tmp_path, samples, name):
    take = Motion.load(next(samples.glob("beat2/**/*_1_1.npz")))
    motion, avatar = Motion(take.poses[::10], take.trans[::10]), samples / "avatars" / name
    glb = written(tmp_path, avatar, motion)
    assert validator_errors(tmp_path / "talk.glb") <= validator_errors(avatar)

    (left, right, bones), points = SAMPLES[name], glb.points()
    named = {
        f"{side}_{part}": points[form.format(bone)]
        for side, form in (("left", left), ("right", right))
        for part, bone in zip(PARTS, bones.split(), strict=False)
    }
    assert_follows(named, motion, (-1, 1, -1) if avatar.suffix == ".vrm" else (1, 1, 1))
    standing = glb.points(posed=False)[left.format(bones.split()[5])][0, 1]
    assert np.median(named["left_ankle"][:, 1]) == pytest.approx(standing, abs=0.03)

    if avatar.suffix == ".gltf":
        before, binary = json.loads(avatar.read_bytes()), avatar.with_suffix(".bin").read_bytes()
    else:
        before, binary = Glb(avatar).json, Glb(avatar).binary
    assert glb.binary.startswith(binary)
    assert glb.json["animations"][1:] == before.pop("animations", [])
    for key in before.keys() - {"buffers"}:
        grown = key in ("accessors", "bufferViews")
        assert (glb.json[key][: len(before[key])] if grown else glb.json[key]) == before[key]


def test_the_mannequin_is_valid_and_its_joints_are_the_motion_s(tmp_path):
    glb = written(tmp_path)
    assert not validator_errors(tmp_path / "talk.glb")
    points = glb.points()
    for name, path in by_name(MOTION.animation).items():
        np.testing.assert_allclose(points[name], path, atol=1e-4)
    assert not [name for name, _ in glb.tracks() if "eye" in name]


@pytest.mark.parametrize("options", [{}, {"animation_only": True}, {"fps": 60}])
def test_a_round_trip_keeps_every_joint(tmp_path, options):
    written(tmp_path, **options)
    assert gap(Motion.load(tmp_path / "talk.glb"), MOTION) < 0.001


@pytest.mark.parametrize(
    "build", [{}, {"matrices": True}, {"scale": (-2, 2, 2)}, {"vrm": 0}, {"vrm": 1}], ids=str
)
def test_rest_rotations_scales_and_mirrors_make_no_difference(tmp_path, build):
    glb = written(tmp_path, character(["open"], **build))
    assert not validator_errors(tmp_path / "talk.glb")
    facing = (-1, 1, -1) if build.get("vrm") == 0 else (1, 1, 1)
    assert_follows(glb.points(), MOTION, facing)
    hips = by_name(MOTION.animation)["pelvis"]
    np.testing.assert_allclose(glb.points()["pelvis"] * facing, hips, atol=0.04)
    assert gap(Motion.load(tmp_path / "talk.glb"), MOTION) < (0.05 if "vrm" in build else 0.001)


def test_curves_do_not_flip_when_the_body_spins(tmp_path):
    tracks = written(tmp_path, character(), gesturing(90, turns=3)).tracks()
    turns = np.array([values for (_, path), values in tracks.items() if path == "rotation"])
    assert np.vecdot(turns[:, 1:], turns[:, :-1]).min() > 0.95


@pytest.mark.parametrize(
    ("shapes", "vrm", "weight"),
    [
        (["jawOpen", "A"], 1, 0.8),
        (["jawOpen", "A"], 0, 0.8),
        (["mouthOpen", "jawOpen"], None, 2 / 3),
        (["jawOpen_corrective", "blendShape1.JawOpen"], None, 2 / 3),
        (["blink", "face.MouthOpen_h"], None, 1),
    ],
)
def test_one_shape_opens_the_mouth_in_place_of_the_jaw(tmp_path, shapes, vrm, weight):
    tracks = written(tmp_path, character(shapes, vrm=vrm)).tracks()
    other, opened = tracks["face", "weights"].reshape(-1, 2).T
    np.testing.assert_allclose(opened, weight * OPENING, atol=1e-5)
    assert (other == 0.25).all()
    assert ("jaw", "rotation") not in tracks


def test_without_a_shape_the_jaw_bone_opens(tmp_path):
    tracks = written(tmp_path, character(["blink"])).tracks()
    jaw = tracks["jaw", "rotation"]
    assert 2 * np.arccos(jaw[0] @ jaw[-1]) == pytest.approx(0.2, abs=0.01)
    assert ("face", "weights") not in tracks


def test_excluded_parts_have_no_tracks(tmp_path):
    tracks = written(tmp_path, character(["jawOpen"]), exclude="jaw,head,fingers,legs").tracks()
    parts = {name.removeprefix("left_").removeprefix("right_") for name, _ in tracks}
    assert parts == {"spine1", "spine2", "spine3", "collar", "shoulder", "elbow", "wrist"}


def test_animation_only_keeps_the_nodes_and_nothing_to_draw(tmp_path):
    avatar = character(["A"], vrm=1)
    glb = written(tmp_path, avatar, animation_only=True)
    assert not validator_errors(tmp_path / "talk.glb")
    assert not glb.json.keys() & {"materials", "extensions", "extensionsUsed"}
    [speck] = glb.json["meshes"]  # glTF can key the morph targets only of a mesh
    assert (
        max(glb.json["accessors"][speck["primitives"][0]["attributes"]["POSITION"]]["max"]) < 0.002
    )
    for ours, its in zip(glb.json["nodes"], avatar.json["nodes"], strict=True):
        assert (ours["name"], ours.get("children")) == (its["name"], its.get("children"))
    assert_follows(glb.points(), MOTION)


def test_the_new_clip_comes_first_under_a_name_of_its_own(tmp_path):
    avatar = character()
    avatar.clip("talk", ("head", "rotation", [0, 1], avatar.accessor(np.eye(4)[2:]), "LINEAR"))
    clips = written(tmp_path, avatar).json["animations"]
    assert [clip["name"] for clip in clips] == ["talk.001", "talk"]
    assert gap(Motion.load(tmp_path / "talk.glb"), MOTION) < 0.001

    options = WriteOptions(avatar=tmp_path / "avatar.glb")
    (tmp_path / "page.glb").write_bytes(to_glb(MOTION.animation, None, options))
    assert len(Glb(tmp_path / "page.glb").json["animations"]) == 1


def test_files_beside_a_gltf_and_data_uris_are_packed_in(tmp_path):
    avatar = character()
    cut = avatar.json["bufferViews"][1]["byteOffset"]
    for view in avatar.json["bufferViews"][1:]:
        view |= {"buffer": 1, "byteOffset": view["byteOffset"] - cut}
    inline = (
        "data:application/octet-stream;base64," + base64.b64encode(avatar.binary[:cut]).decode()
    )
    avatar.json["buffers"] = [
        {"uri": inline, "byteLength": cut},
        {"uri": "my%20body.bin", "byteLength": len(avatar.binary) - cut},
    ]
    avatar.json["images"] = [{"uri": "maps\\skin é.png"}]
    (tmp_path / "my body.bin").write_bytes(avatar.binary[cut:])
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/skin é.png").write_bytes(PNG)
    text = json.dumps(avatar.json, indent="\t", ensure_ascii=False)
    (tmp_path / "me.GLTF").write_text(text, "utf-8-sig", newline="\r\n")

    glb = written(tmp_path, tmp_path / "me.GLTF")
    assert not validator_errors(tmp_path / "talk.glb")
    assert "uri" not in json.dumps(glb.json)
    assert PNG in glb.binary
    np.testing.assert_array_equal(glb.floats(1), character().floats(1))


def test_a_bvh_rig_comes_out_in_metres(tmp_path):
    MOTION.save(tmp_path / "rig.bvh")
    points = written(tmp_path, tmp_path / "rig.bvh").points()
    assert not validator_errors(tmp_path / "talk.glb")
    np.testing.assert_allclose(points["head"], by_name(MOTION.animation)["head"], atol=0.005)
