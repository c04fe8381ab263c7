"""What glTF and VRM allow, though few programs write it."""

import json
from urllib.parse import quote

import numpy as np
import pytest
from gltf_reference import Glb, character, gesturing


def animate(tmp_path, avatar):
    gesturing(frames=4).save(tmp_path / "talk.glb", avatar=tmp_path / avatar)
    return (tmp_path / "talk.glb").read_bytes()


@pytest.mark.parametrize("form", ["decimal indices", "percent-encoded data", "wide space"])
def test_the_same_avatar_written_another_way(tmp_path, form):
    avatar = character(["A"], vrm=1)
    for name in ("body.bin", "体\u3000一.bin"):
        (tmp_path / name).write_bytes(avatar.binary)

    def written(uri, **reading):
        content = avatar.json | {"buffers": [{"uri": uri, "byteLength": len(avatar.binary)}]}
        text = json.dumps(json.loads(json.dumps(content), **reading))
        (tmp_path / "me.gltf").write_text(text, "utf-8")
        return animate(tmp_path, "me.gltf")

    uri = {
        "decimal indices": "body.bin",
        "percent-encoded data": f"data:application/gltf-buffer,{quote(bytes(avatar.binary))}",
        "wide space": "体\u3000一.bin ",
    }[form]
    assert written(uri, parse_int=float if "indices" in form else int) == written("body.bin")


@pytest.mark.parametrize("version", [0, 1])
def test_a_binary_mouth_is_open_or_shut(tmp_path, version):
    avatar = character(["A"], vrm=version)
    extensions = avatar.json["extensions"]
    if version:
        extensions["VRMC_vrm"]["expressions"]["preset"]["aa"]["isBinary"] = True
    else:
        extensions["VRM"]["blendShapeMaster"]["blendShapeGroups"][0]["isBinary"] = True
    avatar.save(tmp_path / "me.vrm")
    animate(tmp_path, "me.vrm")
    weights = Glb(tmp_path / "talk.glb").tracks()["face", "weights"]
    np.testing.assert_allclose(weights.ravel(), [0, 0, 0.8, 0.8])
