import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from bvh_reference import by_name
from gltf_reference import PNG, Glb, character, gap, gesturing
from installed import need_blender

from gesticulate.errors import GesticulateError
from gesticulate.formats import blender
from gesticulate.motion import Motion

MOTION = gesturing()
JOINTS = by_name(MOTION.animation)
TAKE = "it's a 'take'; é"


def in_blender(script, *arguments):
    command = [*blender.command(Path(__file__).with_name(script)), *map(str, arguments)]
    process = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert process.returncode == 0, process.stderr


def imported(*paths):
    in_blender("blender_probe.py", *paths)
    return [json.loads(Path(f"{path}.json").read_text()) for path in paths]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need_blender()
    return tmp_path_factory.mktemp("fbx")


@pytest.fixture(scope="module")
def mannequins(folder):
    paths = [folder / f"{TAKE}{suffix}" for suffix in (".bvh", ".glb", ".fbx")]
    for path in paths:
        MOTION.save(path)
    return dict(zip(("bvh", "glb", "fbx"), imported(*paths), strict=True))


@pytest.fixture(scope="module")
def mixamo(folder):
    glb = character(["blink", "jawOpen"])
    image = glb.add("images", name="skin", bufferView=glb.view(PNG), mimeType="image/png")
    surface = {"baseColorTexture": {"index": glb.add("textures", source=image)}}
    [primitive] = glb.json["meshes"][0]["primitives"]
    primitive["material"] = glb.add("materials", pbrMetallicRoughness=surface, alphaMode="BLEND")
    primitive["attributes"]["TEXCOORD_0"] = glb.accessor(np.eye(3, 2))
    source, path = glb.save(folder / "me.glb"), folder / "me.fbx"
    in_blender("blender_mixamo.py", source, path, Path(blender.__file__).with_name("inside"))
    return path


def assert_posed(facts, prefix=""):
    assert facts["fps"] == 30
    for name, path in JOINTS.items():
        np.testing.assert_allclose(facts["points"][prefix + name], path, atol=2e-3)


@pytest.mark.parametrize("kind", ["bvh", "glb", "fbx"])
def test_blender_imports_the_right_length_size_and_pose(mannequins, kind):
    assert_posed(mannequins[kind])
    if kind != "bvh":
        assert 0.05 < max(mannequins[kind]["tops"]) - JOINTS["head"][-1, 1] < 0.25


def test_the_take_is_named_after_the_file_and_keys_no_more_than_it_moves(mannequins):
    assert mannequins["fbx"]["takes"] == [TAKE]
    rotations = {f"{name} Lcl Rotation" for name in JOINTS if "eye" not in name}
    assert set(mannequins["fbx"]["keyed"]) == rotations | {"pelvis Lcl Translation"}


def test_an_fbx_avatar_keeps_its_names_hierarchy_and_units(folder, mixamo):
    MOTION.save(folder / "talk.fbx", avatar=mixamo)
    before, after = imported(mixamo, folder / "talk.fbx")
    assert before["parents"]["mixamorig:pelvis"] is None
    assert before["places"]["mixamorig:pelvis"][0][1] == pytest.approx(95, abs=1)
    assert (after["space"], after["parents"]) == (before["space"], before["parents"])
    for name, place in before["places"].items():
        np.testing.assert_allclose(after["places"][name], place, atol=1e-2, err_msg=name)
    assert after["textures"] == ["PNG"]
    assert_posed(after, "mixamorig:")
    assert after["tops"] == pytest.approx([JOINTS["head"][-1, 1]], abs=2e-3)
    assert after["last_shapes"]["jawOpen"] == pytest.approx(2 / 3)
    assert {key.split()[0] for key in after["keyed"] if "Deform" in key} == {"jawOpen"}
    assert "mixamorig:jaw Lcl Rotation" not in after["keyed"]

    MOTION.save(folder / "talk.glb", avatar=mixamo)
    glb = Glb(folder / "talk.glb")
    assert [material["alphaMode"] for material in glb.json["materials"]] == ["MASK"]
    points = glb.points()
    np.testing.assert_allclose(points["mixamorig:left_wrist"], JOINTS["left_wrist"], atol=2e-3)


def test_a_round_trip_without_meshes_at_another_rate_keeps_every_joint(folder, mixamo):
    MOTION.save(folder / "bare.fbx", avatar=mixamo, animation_only=True, fps=60, exclude="face")
    assert b"Vertices" not in (folder / "bare.fbx").read_bytes()
    assert gap(Motion.load(folder / "bare.fbx"), MOTION) < 0.002


def test_a_compressed_avatar_with_scaled_hips_comes_out_as_it_does_in_glb(folder, samples):
    for name in ("valid.glb", "valid.fbx"):
        MOTION.save(folder / name, avatar=samples / "avatars/Black_F_1_Casual.glb")
    [facts], expected = imported(folder / "valid.fbx"), Glb(folder / "valid.glb").points()
    for name, path in facts["points"].items():
        np.testing.assert_allclose(path, expected[name], atol=2e-3)
    assert 1.5 < max(facts["tops"]) < 1.9
    assert set(facts["textures"]) == {"PNG"}


def test_a_cut_off_file_is_refused(folder, mixamo):
    (folder / "cut.fbx").write_bytes(mixamo.read_bytes()[:20_000])
    with pytest.raises(GesticulateError, match=r"cut\.fbx: it is cut off"):
        Motion.load(folder / "cut.fbx")


@pytest.mark.parametrize(
    ("text", "cause"), [("; FBX 7.4.0 project", "ASCII"), ("hello", "not FBX")]
)
def test_other_kinds_of_file_are_refused(tmp_path, text, cause):
    (tmp_path / "a.fbx").write_text(text)
    with pytest.raises(GesticulateError, match=cause):
        Motion.load(tmp_path / "a.fbx")


def test_without_blender_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.delenv(blender.VARIABLE, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(blender, "_INSTALLS", {})
    monkeypatch.setattr(blender, "find_spec", lambda name: None)
    with pytest.raises(GesticulateError, match=r"install it from blender\.org"):
        MOTION.save(tmp_path / "a.fbx")
