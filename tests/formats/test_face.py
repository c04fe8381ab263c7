"""The face through each kind of file, and back."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from gltf_reference import Glb, character, validator_errors
from installed import need_blender

import gesticulate
from gesticulate import GesticulateError, Motion
from gesticulate.body.smplx import JAW
from gesticulate.face.track import BLENDSHAPES, VISEMES
from gesticulate.files import DEMO_SPEECH

OCULUS = [f"viseme_{name}" for name in VISEMES]
JAW_OPEN, BLINK = (BLENDSHAPES.index(name) for name in ("jawOpen", "eyeBlinkLeft"))


@pytest.fixture(scope="module")
def talking():
    return gesticulate.load().generate(DEMO_SPEECH, seed=0)[:180]


def keyed(tmp_path, motion, shapes, **options):
    """The weights that the character's shapes get, by name, and all its tracks."""
    avatar = character(shapes).save(tmp_path / "avatar.glb")
    motion.save(tmp_path / "talk.glb", avatar=avatar, **options)
    tracks = Glb(tmp_path / "talk.glb").tracks()
    weights = tracks.get(("face", "weights"), np.zeros(len(shapes))).reshape(-1, len(shapes))
    return {name: w for name, w in zip(shapes, weights.T, strict=True) if np.ptp(w)}, tracks


def test_an_npz_holds_it_whole_and_opens_without_pickle(tmp_path, talking):
    talking.save(path := tmp_path / "talk.npz")
    with np.load(path) as file:
        assert file["blendshape_names"].tolist() == list(BLENDSHAPES)
        assert (file["visemes"].shape, file["blendshapes"].shape) == ((180, 15), (180, 52))
    np.testing.assert_array_equal(Motion.load(path).face.channels, talking.face.channels)


@pytest.mark.parametrize("animation_only", [False, True])
def test_a_character_with_both_sets_gets_only_one_mouth(tmp_path, talking, animation_only):
    moved, _ = keyed(tmp_path, talking, [*BLENDSHAPES, *OCULUS], animation_only=animation_only)
    np.testing.assert_allclose(moved["viseme_PP"], talking.face.visemes[:, 1], atol=1e-6)
    np.testing.assert_allclose(moved["eyeBlinkLeft"], talking.face.blendshapes[:, BLINK], atol=1e-6)
    assert not [name for name in moved if name.startswith(("jaw", "mouth"))]
    assert not validator_errors(tmp_path / "talk.glb")


@pytest.mark.parametrize(
    ("exclude", "left"),
    [
        ("lips", {"eye", "bro"}),
        ("jaw", {"eye", "bro"}),
        ("eyes", {"jaw", "mou", "bro"}),
        ("face", set()),
    ],
)
def test_excluded_parts_of_the_face_are_left_alone(tmp_path, talking, exclude, left):
    shapes = [
        "jawOpen",
        "mouthClose",
        "mouthPucker",
        "eyeBlinkLeft",
        "eyeBlinkRight",
        "browInnerUp",
    ]
    moved, tracks = keyed(tmp_path, talking, shapes, exclude=exclude)
    assert {name[:3] for name in moved} == left
    assert (("left_eye_smplhf", "rotation") in tracks) == ("eye" in left)


def test_a_map_names_morphs_and_a_missing_one_is_refused(tmp_path, talking):
    moved, _ = keyed(tmp_path, talking, ["Key 1", "Key 2"], map={"jawOpen": "key 2"})
    assert moved.keys() == {"Key 2"}
    with pytest.raises(GesticulateError, match="'Key 3'; try Key"):
        keyed(tmp_path, talking, ["Key 1", "Key 2"], map={"jawOpen": "Key 3"})


@pytest.mark.parametrize("suffix", ["glb", "vrma", "fbx"])
def test_it_comes_back_from_a_file(tmp_path, talking, suffix):
    if suffix == "fbx":
        need_blender()
    talking.save(path := tmp_path / f"talk.{suffix}")
    ours, read = talking.face.blendshapes, Motion.load(path).face.blendshapes
    assert np.corrcoef(ours[:, JAW_OPEN], read[:, JAW_OPEN])[0, 1] > 0.85
    np.testing.assert_allclose(read[:, BLINK], ours[:, BLINK], atol=0.02)


def test_the_csv_is_that_of_live_link_face(tmp_path, talking):
    talking.save(path := tmp_path / "talk.csv", fps=60)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert list(rows[0])[:3] == ["Timecode", "BlendShapeCount", "EyeBlinkLeft"]
    assert (len(rows[0]), rows[0]["BlendShapeCount"]) == (63, "61")
    assert rows[61]["Timecode"] == "00:00:01:01.000"
    opened = [float(row["JawOpen"]) for row in rows[::2]]
    np.testing.assert_allclose(opened, talking.face.blendshapes[:, JAW_OPEN], atol=1e-5)


def test_a_motion_with_no_face_gets_one_from_its_sound_track(tmp_path, talking):
    poses = talking.poses.copy()
    poses[:, 3 * JAW] = 0
    replace(talking, poses=poses, face=None).save(path := tmp_path / "talk.npz", audio=DEMO_SPEECH)
    np.testing.assert_allclose(Motion.load(path).face.visemes, talking.face.visemes, atol=1e-4)
