"""Characters whose bones are held together by constraints that a file does not keep."""

import numpy as np
import pytest
from gltf_reference import Glb, validator_errors
from synthetic import swaying

from gesticulate import Motion
from gesticulate.body.smplx import SMPLX
from gesticulate.formats.gltf.building import mannequin_document

MOTION = Motion.from_animation(swaying(12, size=0.25))
BODY = [name for name in SMPLX.names[:22] if name != "pelvis"]


def sided(*parts):
    return [f"{side}_{part}" for side in ("left", "right") for part in parts]


def loosened(path, names):
    """The mannequin, with these bones hung from controls beside its hips."""
    document = mannequin_document().copy()
    nodes = document.json["nodes"]
    index = {node["name"]: place for place, node in enumerate(nodes)}
    holder = {"name": "rig", "children": [index["pelvis"]]}
    for name in names:
        joint = SMPLX.names.index(name)
        nodes[index[SMPLX.names[SMPLX.parents[joint]]]]["children"].remove(index[name])
        nodes[index[name]]["translation"] = [0, 0, 0]
        handle = {"name": f"b{joint}", "translation": SMPLX.rest[joint].tolist()}
        holder["children"].append(document.add("nodes", handle | {"children": [index[name]]}))
    for node in nodes:
        if node.get("children") == []:
            del node["children"]
    scene = document.json["scenes"][0]["nodes"]
    scene[scene.index(index["pelvis"])] = document.add("nodes", holder)
    path.write_bytes(document.to_glb())
    return path


@pytest.mark.parametrize(
    "names", [sided("ankle"), sided("hip", "collar", "shoulder"), sided("ankle", "wrist", "hip")]
)
def test_loose_bones_go_where_the_whole_skeletons_do(tmp_path, names):
    MOTION.save(whole := tmp_path / "whole.glb")
    MOTION.save(loose := tmp_path / "loose.glb", avatar=loosened(tmp_path / "rig.glb", names))
    expected, found = Glb(whole).points(), Glb(loose).points()
    for name in BODY:
        assert np.abs(found[name] - expected[name]).max() < 0.03, name
    assert not validator_errors(loose)


def test_feet_stay_on_legs_that_are_left_alone(tmp_path):
    avatar = loosened(tmp_path / "rig.glb", sided("ankle"))
    MOTION.save(path := tmp_path / "out.glb", avatar=avatar, exclude=["legs"])
    points = Glb(path).points()
    shin = np.linalg.norm(points["left_ankle"] - points["left_knee"], axis=-1)
    assert np.ptp(shin) < 1e-4
    assert shin.mean() == pytest.approx(np.linalg.norm(SMPLX.offsets[7]), abs=1e-4)


@pytest.mark.parametrize("stub", ["0 0.1 0", "0.03 0 0.02"])
def test_made_up_end_sites_bend_no_wrist(tmp_path, stub):
    body, lines = SMPLX.subset(range(22)), []

    def write(joint):
        kind, moves = ("JOINT", "3") if joint else ("ROOT", "6 Xposition Yposition Zposition")
        lines.extend([f"{kind} {body.names[joint]}", "{"])
        lines.append("OFFSET {} {} {}".format(*body.offsets[joint] * bool(joint)))
        lines.append(f"CHANNELS {moves} Zrotation Xrotation Yrotation")
        for child in body.children[joint]:
            write(child)
        lines.extend([] if body.children[joint] else ["End Site", "{", f"OFFSET {stub}", "}"])
        lines.append("}")

    write(0)
    frame = "0 0.94 0" + " 0" * 66
    text = ["HIERARCHY", *lines, "MOTION", "Frames: 2", "Frame Time: 0.033333", frame, frame]
    (path := tmp_path / "stubs.bvh").write_text("\n".join(text))
    assert np.abs(Motion.load(path).animation.rotations[:, 20:22]).max() < 0.02
