import meshopt
import numpy as np
import pytest
from gltf_reference import character, gap
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

from gesticulate import formats
from gesticulate.motion import Motion

TIMES = np.arange(31) / 30


def bends(glb, *angles):
    """Rotations of the left elbow about one of its own axes."""
    rest = Rotation.from_quat(glb.json["nodes"][glb.node("left_elbow")]["rotation"])
    return (rest * Rotation.from_rotvec(np.outer(angles, (1, 0, 0)))).as_quat()


def bend(glb, output, name="bend", times=(0, 1), interpolation="LINEAR"):
    glb.clip(name, ("left_elbow", "rotation", times, output, interpolation))


def elbow_angles(glb, path):
    animation = formats.read_contents(glb.save(path)).animation
    return np.linalg.norm(
        animation.rotations[:, animation.skeleton.indices("left_elbow")[0]], axis=1
    )


def test_linear_keys_take_the_short_way_at_an_even_speed_and_hold_before_the_first(tmp_path):
    glb = character()
    bend(glb, glb.accessor(bends(glb, 0, 2) * [[1], [-1]]), times=(0.2, 1))
    expected = np.interp(TIMES, (0.2, 1), (0, 2))
    np.testing.assert_allclose(elbow_angles(glb, tmp_path / "a.glb"), expected, atol=1e-4)


def test_steps_change_on_their_frame(tmp_path):
    glb = character()
    bend(glb, glb.accessor(bends(glb, 0, 1, 2)), times=(0, 0.1, 1), interpolation="STEP")
    expected = [0] * 3 + [1] * 27 + [2]
    np.testing.assert_allclose(elbow_angles(glb, tmp_path / "a.glb"), expected, atol=1e-4)


def test_a_spline_moves_the_hips_under_a_scaled_and_turned_armature(tmp_path):
    glb, times = character(), (0, 0.4, 1)
    values, slopes = np.random.default_rng(0).normal(0, 30, (2, 3, 3))
    keys = glb.accessor(np.stack([slopes, values, slopes], axis=1).reshape(-1, 3))
    glb.clip("walk", ("pelvis", "translation", times, keys, "CUBICSPLINE"))
    take = formats.read_contents(glb.save(tmp_path / "a.glb"))
    x, y, z = CubicHermiteSpline(times, values, slopes)(TIMES).T / 100
    np.testing.assert_allclose(take.on(take.rig({})).root, np.c_[x, -z, y], atol=1e-5)


def test_a_clip_s_own_scale_sets_the_skeleton_s_size(tmp_path):
    glb = character()
    glb.clip("big", ("pelvis", "scale", [0], glb.accessor([[2, 2, 2]]), "STEP"))
    assert formats.read_contents(glb.save(tmp_path / "a.glb")).rig({}).scale == pytest.approx(2)


def normalised(glb, keys):
    return glb.accessor(np.round(keys * 32767), "int16", normalized=True)


def interleaved(glb, keys):
    view = glb.view(np.c_[keys, keys * 0].astype("f4").tobytes(), byteStride=32)
    return glb.add("accessors", bufferView=view, componentType=5126, count=2, type="VEC4")


def sparse(glb, keys):
    indices = {"bufferView": glb.view(b"\x01"), "componentType": 5121}
    values = {"bufferView": glb.view(keys[1].astype("f4").tobytes())}
    return glb.accessor(keys[[0, 0]], sparse={"count": 1, "indices": indices, "values": values})


def compressed(glb, keys):
    rows = meshopt.encode_filter_quat(keys.astype("f4"), 8, 16)
    packed = glb.json["bufferViews"][
        view := glb.view(meshopt.encode_gltf_buffer(rows, "ATTRIBUTES"))
    ]
    packed = packed | {"count": 2, "byteStride": 8, "mode": "ATTRIBUTES", "filter": "QUATERNION"}
    glb.add("buffers", byteLength=16, extensions={"EXT_meshopt_compression": {"fallback": True}})
    extensions = {"EXT_meshopt_compression": packed}
    glb.json["bufferViews"][view] = {"buffer": 1, "byteLength": 16, "extensions": extensions}
    entry = {"componentType": 5122, "normalized": True, "count": 2, "type": "VEC4"}
    return glb.add("accessors", bufferView=view, **entry)


@pytest.mark.parametrize("store", [normalised, interleaved, sparse, compressed])
def test_keys_read_the_same_however_they_are_stored(tmp_path, store):
    glb = character()
    bend(glb, store(glb, bends(glb, 0, 1)))
    np.testing.assert_allclose(elbow_angles(glb, tmp_path / "a.glb"), TIMES, atol=1e-3)


@pytest.mark.parametrize(("file", "angle"), [("library.glb", 1), ("wave.glb", 2), ("t.glb", 1)])
def test_the_clip_named_as_the_file_is_read_or_else_the_first_that_moves(tmp_path, file, angle):
    glb = character()
    for name, end in (("T-pose", 0), ("Idle", 1), ("Wave", 2)):
        bend(glb, glb.accessor(bends(glb, 0, end)), name)
    assert elbow_angles(glb, tmp_path / file)[-1] == pytest.approx(angle, abs=1e-4)


def test_a_vrm_s_own_table_finds_bones_that_share_a_name_or_have_none(tmp_path):
    glb = character(["A"], vrm=1)
    bend(glb, glb.accessor(bends(glb, 0, 1)))
    named = Motion.load(glb.save(tmp_path / "a.vrm"))
    for index, node in enumerate(glb.json["nodes"][:25]):
        node["name"] = "bone" * (index % 2)
    assert gap(Motion.load(glb.save(tmp_path / "a.vrm")), named) < 1e-5


def test_a_real_library_comes_in_upright_and_on_the_floor(samples):
    motion = Motion.load(samples / "avatars/AnimationLibrary_Godot_Standard.gltf")
    heights = motion.animation.world()[1][..., 1]
    assert abs(np.median(heights.min(axis=1))) < 0.05
    assert 0.7 < heights[:, 15].min() < 1.2  # its first clip that moves is a crouching walk
