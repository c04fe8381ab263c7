import base64

import numpy as np
import pytest
from browser import browser  # noqa: F401
from bvh_reference import FINGER_BONES, LIMB_BONES, bone_errors, by_name, degrees_between
from gltf_reference import Glb, character, gap, gesturing, node_script, validator_errors

from gesticulate.motion import Motion

MOTION = gesturing()

PLAYER = """
import { AnimationMixer, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { VRMLoaderPlugin, VRMUtils } from "@pixiv/three-vrm";
import { VRMAnimationLoaderPlugin, createVRMAnimationClip } from "@pixiv/three-vrm-animation";

window.play = async ([avatar, animation, frames, bones]) => {
  const loader = new GLTFLoader()
    .register((parser) => new VRMLoaderPlugin(parser))
    .register((parser) => new VRMAnimationLoaderPlugin(parser));
  const bytes = (text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer;
  const load = async (text) => (await loader.parseAsync(bytes(text), "")).userData;
  const place = (node) => node?.getWorldPosition(new Vector3()).toArray();
  const { vrm } = await load(avatar);
  VRMUtils.rotateVRM0(vrm);
  const clip = createVRMAnimationClip((await load(animation)).vrmAnimations[0], vrm);
  const mixer = new AnimationMixer(vrm.scene);
  mixer.clipAction(clip).play();
  const points = Object.fromEntries(Object.keys(bones).map((name) => [name, []]));
  const mouth = [];
  for (let frame = 0; frame < frames; frame++) {
    mixer.setTime(Math.min(frame / 30, clip.duration - 1e-6));
    vrm.update(0);
    for (const [name, bone] of Object.entries(bones))
      points[name].push(place(vrm.humanoid.getRawBoneNode(bone)));
    mouth.push(vrm.scene.getObjectByName("face")?.morphTargetInfluences[0]);
  }
  return { points, mouth, duration: clip.duration };
};
"""
_PARTS = {"shoulder": "UpperArm", "elbow": "LowerArm", "wrist": "Hand", "hip": "UpperLeg"}
_PARTS |= {"knee": "LowerLeg", "ankle": "Foot", "index1": "IndexProximal"}
_PARTS |= {"index2": "IndexIntermediate", "thumb1": "ThumbMetacarpal", "thumb2": "ThumbProximal"}
BONES = {f"{side}_{ours}": side + _PARTS[ours] for side in ("left", "right") for ours in _PARTS}


@pytest.fixture(scope="module")
def vrma(tmp_path_factory):
    path = tmp_path_factory.mktemp("vrma") / "talk.vrma"
    MOTION.save(path)
    return path


@pytest.fixture(scope="module")
def play(browser):  # noqa: F811
    bundle = """
        const stdin = { contents: process.argv[1], resolveDir: process.cwd() };
        const built = require("esbuild").buildSync({ stdin, bundle: true, write: false });
        console.log(built.outputFiles[0].text);
    """
    page = browser.new_page()
    page.add_script_tag(content=node_script(bundle, PLAYER))

    def played_on(avatar, motion, vrma, bones=LIMB_BONES):
        motion.save(vrma)
        files = [base64.b64encode(path.read_bytes()).decode() for path in (avatar, vrma)]
        result = page.evaluate("(job) => play(job)", [*files, len(motion), BONES])
        points = {name: np.array(path) for name, path in result["points"].items() if path[0]}
        errors = bone_errors(by_name(motion.animation), points, bones)
        assert len(errors) >= 8
        assert max(errors.values()) < 10, errors
        assert result["duration"] == pytest.approx((len(motion) - 1) / 30)
        return points, result["mouth"]

    return played_on


@pytest.mark.parametrize("version", [0, 1])
def test_three_vrm_plays_the_body_and_the_mouth(tmp_path, play, version):
    avatar = character(["A"], vrm=version, scale=(1, 1, 1)).save(tmp_path / "me.vrm")
    points, mouth = play(avatar, MOTION, tmp_path / "talk.vrma", LIMB_BONES + FINGER_BONES)
    np.testing.assert_allclose(points["left_hip"], by_name(MOTION.animation)["left_hip"], atol=0.03)
    np.testing.assert_allclose(mouth, np.linspace(0, 0.8, len(MOTION)), atol=1e-3)


def test_three_vrm_plays_it_on_a_real_avatar(tmp_path, samples, play):
    take = Motion.load(next(samples.glob("beat2/**/*_1_1.npz")))
    motion = Motion(take.poses[::10], take.trans[::10])
    points, _ = play(samples / "avatars/cryptovoxels.vrm", motion, tmp_path / "talk.vrma")
    assert 0 < np.minimum(points["left_ankle"], points["right_ankle"])[:, 1].mean() < 0.15


def test_it_is_valid_and_keys_only_what_the_extension_allows(vrma):
    assert not validator_errors(vrma)
    glb = Glb(vrma)
    bones = glb.json["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]
    assert all(glb.node(name) == bone["node"] for name, bone in bones.items())
    assert not {"leftEye", "rightEye", "leftThumbIntermediate"} & bones.keys()
    others = {track for track in glb.tracks() if track[1] != "rotation"}
    assert others == {(name, "translation") for name in ("hips", "aa", "ih", "ou", "ee", "oh")}
    assert ("jaw", "rotation") not in glb.tracks()


@pytest.mark.parametrize(("side", "out"), [("left", 1), ("right", -1)])
def test_it_rests_in_the_t_pose(vrma, side, out):
    points = Glb(vrma).points(posed=False)
    for chain, direction in {
        "UpperArm LowerArm Hand": (out, 0, 0),
        "MiddleProximal MiddleIntermediate MiddleDistal": (out, 0, 0),
        "ThumbMetacarpal ThumbProximal ThumbDistal": (out, 0, 1),
        "UpperLeg LowerLeg Foot": (0, -1, 0),
    }.items():
        bones = np.diff([points[side + name] for name in chain.split()], axis=0)
        assert degrees_between(bones, np.array(direction)) < 0.1


def test_a_round_trip_keeps_every_joint_and_the_jaw(vrma):
    again = Motion.load(vrma)
    assert gap(again, MOTION) < 0.001
    np.testing.assert_allclose(again.poses, MOTION.poses, atol=1e-3)


def test_excluding_the_jaw_leaves_the_expression_out(tmp_path):
    MOTION.save(tmp_path / "a.vrma", exclude="jaw")
    glb = Glb(tmp_path / "a.vrma")
    assert "expressions" not in glb.json["extensions"]["VRMC_vrm_animation"]
    assert not {"aa", "jaw"} & {name for name, _ in glb.tracks()}
