"""Hands and legs on characters of other builds."""

import numpy as np
import pytest
from gltf_reference import Glb

import gesticulate
from gesticulate import Motion
from gesticulate.body.smplx import SMPLX
from gesticulate.files import DEMO_SPEECH
from gesticulate.formats.gltf.building import mannequin_document


def rebuilt(path, head=1, wider_hips=0):
    """The mannequin with its head scaled and its hips moved out. Its forearms are a little longer,
    so that it is no longer SMPL-X itself."""
    document = mannequin_document().copy()
    nodes = {node["name"]: node for node in document.all("nodes")}
    nodes["head"]["scale"] = [head] * 3
    for side, out in (("left", 1), ("right", -1)):
        nodes[f"{side}_wrist"]["translation"][0] += 0.01 * out
        nodes[f"{side}_hip"]["translation"][0] += wider_hips * out
    path.write_bytes(document.to_glb())
    return path


@pytest.fixture(scope="module")
def hushing():
    return gesticulate.load().generate(DEMO_SPEECH, seed=0, cues=["hush@2"])[60:64]


def test_a_finger_lands_on_the_lips_of_a_big_head_and_of_a_small_one(tmp_path, hushing):
    def reach(head):
        hushing.save(path := tmp_path / "out.glb", avatar=rebuilt(tmp_path / "me.glb", head))
        points = Glb(path).points()
        return np.linalg.norm(points["right_index3"] - points["head"], axis=1).mean()

    # The lips are 9 cm in front of the head's joint.
    assert reach(2) - reach(1) == pytest.approx(0.09, abs=0.03)
    assert reach(1) - reach(0.6) == pytest.approx(0.035, abs=0.02)


@pytest.mark.parametrize("wider_hips", [0.03, 0.3])
def test_a_character_stands_with_straight_legs(tmp_path, wider_hips):
    standing = Motion(np.zeros((2, 3 * len(SMPLX)), "f4"), np.zeros((2, 3), "f4"))
    avatar = rebuilt(tmp_path / "me.glb", wider_hips=wider_hips)
    standing.save(path := tmp_path / "out.glb", avatar=avatar)
    points = Glb(path).points()
    hip, knee, ankle = (points[f"left_{part}"][0, 0] for part in ("hip", "knee", "ankle"))
    assert abs(knee - (hip + ankle) / 2) < 0.015


def test_a_retake_on_a_character_keeps_its_keys_outside_the_range(tmp_path):
    avatar, first, second = (
        rebuilt(tmp_path / "me.glb", 1.3, 0.04),
        *(tmp_path / f"{n}.glb" for n in "ab"),
    )
    gesticulate.generate(DEMO_SPEECH, first, avatar=avatar, cues=["facepalm@7"])
    gesticulate.generate(DEMO_SPEECH, second, avatar=avatar, retake=first, between="2:4")
    before, after = Glb(first).points(), Glb(second).points()
    moved = np.max([np.linalg.norm(after[name] - before[name], axis=1) for name in before], axis=0)
    assert np.delete(moved, range(60, 120)).max() < 0.001 < 0.05 < moved.max()
