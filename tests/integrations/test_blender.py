"""The built add-on, installed in headless Blender, against a real server."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from bvh_reference import by_name
from installed import need_blender
from scipy.spatial.transform import Rotation
from served import serving

import gesticulate
from gesticulate.face.track import BLENDSHAPES
from gesticulate.formats import blender
from gesticulate.motion import Motion

PROJECT = Path(__file__).parents[2]
SECONDS, TOKEN = 6, "open-sesame"
Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
PARTS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
BONES = {
    "gltf": ("upperarm_{s}", "lowerarm_{s}", "hand_{s}", "thigh_{s}", "calf_{s}", "foot_{s}"),
    "mixamo": [f"{{side}}_{part}" for part in PARTS],
    "rigify": [f"DEF-{n}.{{S}}" for n in ("upper_arm", "forearm", "hand", "thigh", "shin", "foot")],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need_blender()
    return tmp_path_factory.mktemp("blender")


@pytest.fixture(scope="module")
def speech(folder):
    samples, rate = soundfile.read(Path(gesticulate.__file__).parent / "assets/demo/speech.ogg")
    soundfile.write(folder / "talk.wav", samples[: SECONDS * rate], rate)
    return folder / "talk.wav"


@pytest.fixture(scope="module")
def expected(speech):
    model, (samples, rate) = gesticulate.load(), soundfile.read(speech)
    stream = model.stream(sample_rate=rate, seed=3, lookahead=0.5)
    stream.cue("wave", at=2, hand="left")
    return {
        "played": Motion.concatenate([stream.push(samples), stream.finish()]),
        "baked": model.generate(speech, seed=3, cues=["wave@2 hand=left"]),
    }


@pytest.fixture(scope="module")
def mannequin(folder, expected):
    expected["baked"].save(folder / "mannequin.glb")
    return folder / "mannequin.glb"


@pytest.fixture(scope="module")
def in_blender(folder, speech):
    """Runs a script in a Blender of its own, in which the zip has been installed."""
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(folder)}

    def run(script, **job):
        result = folder / "result.npz"
        job = json.dumps(job | {"speech": speech, "result": result, "token": TOKEN}, default=str)
        command = [*blender.command(Path(__file__).with_name(script)), job]
        process = subprocess.run(
            command, env=environment, capture_output=True, text=True, errors="replace", timeout=900
        )
        assert process.returncode == 0, process.stderr
        return result

    archive = folder / "add-on.zip"
    subprocess.run([sys.executable, PROJECT / "integrations/blender/build.py", archive], check=True)
    run("blender_install.py", zip=archive)
    with serving("--token", TOKEN) as server:
        yield lambda script, **job: dict(np.load(run(script, url=server.url, **job)))


def limb_errors(facts, kind, names, motion):
    """For each long bone, degrees between its flesh and the motion's bone, at each time."""
    joints, times = by_name(motion.animation), facts[f"{kind}_times"]
    frames = np.minimum(np.round(times * 30).astype(int), len(motion) - 1)
    heads, errors = dict(zip(facts["bones"], facts["heads"], strict=True)), {}
    for side in ("left", "right"):
        bones = [name.format(side=side, s=side[0], S=side[0].upper()) for name in names]
        for part in (0, 1, 3, 4):
            flesh = facts["owners"] == bones[part]
            rest = facts["rest"][flesh] - facts["rest"][flesh].mean(0)
            turns = [Rotation.align_vectors(p - p.mean(0), rest)[0] for p in facts[kind][:, flesh]]
            ours = Rotation.concatenate(turns).apply(heads[bones[part + 1]] - heads[bones[part]])
            start, end = (joints[f"{side}_{name}"][frames] for name in PARTS[part : part + 2])
            across = np.linalg.norm(np.cross(ours @ Y_UP, end - start), axis=1)
            along = (ours @ Y_UP * (end - start)).sum(1)
            errors[side, PARTS[part]] = np.degrees(np.arctan2(across, along))
    return errors


def assert_follows(facts, kind, names, motion):
    points, rest = facts[kind], facts["rest"]
    assert len(points) > 40
    assert facts[f"{kind}_times"][-1] > SECONDS - 0.2
    for bone, errors in limb_errors(facts, kind, names, motion).items():
        assert errors.mean() < (10 if bone[1] == "hip" else 7), bone  # a thigh also loses its bow

    hand = points[:, facts["owners"] == names[2].format(side="left", s="l", S="L")].mean(1)
    assert np.ptp(hand[:, 2]) > 0.3
    assert hand[np.abs(facts[f"{kind}_times"] - 2).argmin(), 2] > 0.75 * rest[:, 2].max()
    np.testing.assert_allclose(points[..., 2].min(1), rest[:, 2].min(), atol=0.03)
    np.testing.assert_allclose(points[:, rest[:, 2].argmax(), 2], rest[:, 2].max(), rtol=0.06)
    assert np.abs(points[..., :2]).max() < 1
    lengths = [np.linalg.norm(np.diff(p[facts["edges"]], axis=1), axis=-1) for p in (rest, *points)]
    assert np.abs(lengths[1:] - lengths[0]).max() < 0.08


@pytest.mark.parametrize(("character", "fps"), [("gltf", 24), ("mixamo", 60), ("rigify", 30)])
def test_the_mesh_follows_the_motion_live_and_baked(
    request, in_blender, expected, mannequin, character, fps
):
    avatar = mannequin
    if character == "gltf":
        avatar = request.getfixturevalue("samples") / "avatars/human-male.glb"
    facts = in_blender("blender_animate.py", character=character, avatar=avatar, fps=fps)
    for kind, motion in expected.items():
        assert_follows(facts, kind, BONES[character], motion)
    assert facts["restored"]
    assert facts["frame_range"].tolist() == [11, 10 + SECONDS * fps]
    assert facts["quaternion_step"] < 1
    assert facts["euler_step"] < 2.5  # a flip is pi or more; near gimbal lock, half that is right
    if character == "mixamo":  # the mannequin, whose mouth is shape keys
        frames = np.round(facts["baked_times"] * 30).astype(int).clip(max=SECONDS * 30 - 1)
        pucker = expected["baked"].face.blendshapes[frames, BLENDSHAPES.index("mouthPucker")]
        assert np.corrcoef(facts["pucker"], pucker)[0, 1] > 0.9
    if character == "rigify":
        keyed = {path.split('"')[1] for path in facts["keyed"]}
        assert keyed > {"torso", "spine_fk.003", "neck", "head", "shoulder.L", "forearm_fk.R"}
        assert keyed > {"thigh_fk.L", "toe_fk.R", "thumb.01.L", "f_pinky.03.R"}
        assert not [name for name in keyed if name[:4] in ("DEF-", "ORG-", "MCH-") or "_ik" in name]
        assert 'pose.bones["thigh_parent.L"]["IK_FK"]' in facts["keyed"]


def test_it_keeps_the_users_work_and_refuses_in_one_line(in_blender, mannequin):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{silent.getsockname()[1]}"
        result = in_blender("blender_manners.py", avatar=mannequin, closed=closed)
    facts = json.loads(str(result["facts"]))

    assert facts["stopped"] == ["CANCELLED", True, True]
    assert facts["played"] == ["FINISHED"]
    own, take = {"talk": [True, 7, 7]}, [True, 1, SECONDS * 24]
    assert facts["before"] == {"actions": own, "active": "talk", "sounds": [], "end": 10}
    assert facts["twice"] == {
        "actions": own | {f"talk.00{n}{part}": take for n in (1, 2) for part in ("", " face")},
        "active": "talk.002",
        "sounds": [1],
        "end": SECONDS * 24,
    }
    assert facts["hat"] == 0
    assert facts["undone"] == facts["before"]

    reports = facts["reports"]
    assert "Allow Online Access" in reports.pop("https://speech.example")
    for case, cause in {
        "nothing selected": "Select an armature",
        "one bone": "not a humanoid",
        "no file chosen": "Choose an audio file",
        "missing file": "There is no file",
        "bad file": "text.wav is not audio",
        "bad map": "The joint map text.wav",
        "wrong map": "'bonce', which is not in the skeleton",
        "unknown style": "style",
        "wrong token": "token",
        "bad address": "is not an address",
        "no server": "No server answers",
        "bad marker": "hand=left",
    }.items():
        for button in ("play", "bake"):
            [line] = reports.pop(f"{button}: {case}").splitlines()
            assert cause in line
    assert not reports


@pytest.mark.parametrize("character", ["mixamo", "rigify"])
def test_a_retake_changes_its_frames_alone_and_joins_them(in_blender, mannequin, character):
    result = in_blender("blender_retake.py", avatar=mannequin, character=character)
    moved = np.linalg.norm(result["after"] - result["before"], axis=-1).max(axis=1)
    assert np.delete(moved, range(48, 96)).max() < 0.005
    assert moved[48:96].max() > 0.05
    steps = np.linalg.norm(np.diff(result["after"], axis=0), axis=-1).max(axis=1)
    assert steps[[47, 95]].max() < 0.16
