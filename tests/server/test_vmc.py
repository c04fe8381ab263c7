"""The receiver here shares no code with the sender: it reads OSC itself, and imports and poses a
VRM as UniVRM and Unity do."""

import socket
import struct
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from gltf_reference import Glb, character, gesturing
from scipy.spatial.transform import Rotation

from gesticulate import GesticulateError, Motion
from gesticulate.body.smplx import SMPLX
from gesticulate.server.vmc import VmcSender

TO_UNITY = np.array([-1, 1, 1])  # from a Motion's world: +X is the body's right there
LIMBS = {
    ("UpperArm", "LowerArm"): ("shoulder", "elbow"),
    ("LowerArm", "Hand"): ("elbow", "wrist"),
    ("UpperLeg", "LowerLeg"): ("hip", "knee"),
    ("LowerLeg", "Foot"): ("knee", "ankle"),
    ("IndexProximal", "IndexIntermediate"): ("index1", "index2"),
    ("ThumbProximal", "ThumbIntermediate"): ("thumb1", "thumb2"),
    ("ThumbIntermediate", "ThumbDistal"): ("thumb2", "thumb3"),
}
PAIRED = {"Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"} | {
    finger + bone
    for finger in ("Thumb", "Index", "Middle", "Ring", "Little")
    for bone in ("Proximal", "Intermediate", "Distal")
}
HUMAN_BODY_BONES = {"Hips", "Spine", "Chest", "UpperChest", "Neck", "Head"} | {
    side + bone for side in ("Left", "Right") for bone in PAIRED
}


class Receiver:
    def __init__(self, udp):
        self.udp, self.address = udp, f"127.0.0.1:{udp.getsockname()[1]}"

    def messages(self):
        """One frame's, as (address, type tags, arguments)."""
        found = []
        while not found or found[-1][0] != "/VMC/Ext/Blend/Apply":
            data = self.udp.recv(65_536)
            assert len(data) <= 1200
            assert data[:16] == b"#bundle\0" + (1).to_bytes(8)
            data = data[16:]
            while data:
                end = 4 + int.from_bytes(data[:4])
                found.append(parse(data[4:end]))
                data = data[end:]
        return found

    def frame(self):
        by_address = {}
        for address, _, arguments in self.messages():
            by_address.setdefault(address.removeprefix("/VMC/Ext/"), []).append(arguments)
        bones = {name: np.array(values) for name, *values in by_address["Bone/Pos"]}
        number = round(30 * by_address["T"][0][0])
        return SimpleNamespace(number=number, bones=bones, mouth=dict(by_address["Blend/Val"])["A"])


def parse(data):
    def text(data):
        end = data.index(b"\0")
        return data[:end].decode(), data[end // 4 * 4 + 4 :]

    address, data = text(data)
    (tags, data), arguments = text(data), []
    for tag in tags[1:]:
        value, data = text(data) if tag == "s" else (*struct.unpack(f">{tag}", data[:4]), data[4:])
        arguments.append(value)
    assert not data
    return address, tags[1:], arguments


def in_unity(glb, bones):
    """Each humanoid bone's world position, once the receiver has assigned `bones`."""
    extensions = glb.json["extensions"]
    if "VRM" in extensions:
        mirror = np.diag([1, 1, -1, 1])
        named = {bone["bone"]: bone for bone in extensions["VRM"]["humanoid"]["humanBones"]}
    else:
        mirror = np.diag([-1, 1, 1, 1])
        named = {
            name.replace("bProximal", "bIntermediate").replace("Metacarpal", "Proximal"): bone
            for name, bone in extensions["VRMC_vrm"]["humanoid"]["humanBones"].items()
        }
    names = {bone["node"]: name[0].upper() + name[1:] for name, bone in named.items()}
    assert bones.keys() <= set(names.values())
    points = {}

    def matrix(position, rotation, scale):
        local = np.eye(4)
        local[:3, :3], local[:3, 3] = Rotation.from_quat(rotation).as_matrix() * scale, position
        return local

    def visit(index, parent):
        node, name = glb.json["nodes"][index], names.get(index)
        scale = node.get("scale", (1, 1, 1))
        if name in bones:
            local = matrix(bones[name][:3], bones[name][3:], scale)
        elif "matrix" in node:
            local = mirror @ np.reshape(node["matrix"], (4, 4)).T @ mirror
        else:
            rest = matrix(node.get("translation", 0), node.get("rotation", (0, 0, 0, 1)), scale)
            local = mirror @ rest @ mirror
        if name:
            points[name] = (parent @ local)[:3, 3]
        for child in node.get("children", ()):
            visit(child, parent @ local)

    for root in glb.json["scenes"][0]["nodes"]:
        visit(root, np.eye(4))
    return points


def piece(motion, start, first=0, stop=None):
    return Motion(motion.poses[first:stop], motion.trans[first:stop], start=start)


def degrees(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b)), a @ b))


@pytest.fixture
def receiver():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.settimeout(60)
        yield Receiver(udp)


@pytest.fixture
def clock(monkeypatch):
    """The sender's clock, which moves only when a test moves it."""
    clock = SimpleNamespace(seconds=1000.0)
    monkeypatch.setattr(
        "gesticulate.server.vmc.sender.time", SimpleNamespace(monotonic=lambda: clock.seconds)
    )
    return clock


@pytest.fixture(params=["0.x", "1.0", "1.0 with undeclared bones", "sample", "none"])
def avatar(request, tmp_path):
    """The file for the sender, and the model that the receiver shows."""
    if request.param == "sample":
        path = request.getfixturevalue("samples") / "avatars/cryptovoxels.vrm"
        return path, Glb(path)
    if request.param == "none":
        return None, character(vrm=0)
    glb = character(vrm=0 if request.param == "0.x" else 1)
    if "undeclared" in request.param:
        for name in ("upperChest", "neck", "leftShoulder", "rightShoulder"):
            del glb.json["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"][name]
    glb.save(tmp_path / "avatar.vrm")
    return tmp_path / "avatar.vrm", glb


def test_unity_shows_the_motion_on_the_avatars_own_bones(avatar, receiver):
    (path, glb), motion = avatar, gesturing(turns=0.25)
    expected, rest = motion.animation.world()[1] * TO_UNITY, in_unity(glb, {})
    with VmcSender(receiver.address, path) as sender:
        shown = {}
        for frame in (0, 14, 29):
            sender.play(piece(motion, frame / 30, frame, frame + 1), now=1)
            bones = receiver.frame().bones
            assert bones.keys() <= HUMAN_BODY_BONES
            if path is None:  # the model lacks some of them
                bones = {name: bones[name] for name in bones.keys() & rest.keys()}
            shown[frame] = in_unity(glb, bones)

    for frame, points in shown.items():
        for side in ("Left", "Right"):
            for (top, end), joints in LIMBS.items():
                if side + end not in points:
                    continue
                bone, own = points[side + end] - points[side + top], rest[side + end]
                a, b = expected[frame, SMPLX.indices(*(f"{side.lower()}_{j}" for j in joints))]
                assert degrees(bone, b - a) < (15 if "Leg" in top else 3), (frame, side, top)
                if path:
                    length = np.linalg.norm(own - rest[side + top])
                    assert np.linalg.norm(bone) == pytest.approx(length, abs=1e-4)
        lowest = min(points["LeftToes"][1], points["RightToes"][1])
        assert lowest == pytest.approx(expected[frame, 10:12, 1].min(), abs=0.06)

    def facing(points):  # in left-handed axes, right crossed with up is forward
        return np.cross(points["RightUpperLeg"] - points["LeftUpperLeg"], (0, 1, 0))

    assert shown[0]["LeftHand"][0] < -0.3 < 0.3 < shown[0]["RightHand"][0]
    assert degrees(facing(shown[0]), np.array([0, 0, 1])) < 10
    assert degrees(facing(shown[29]), np.array([-1, 0, 0])) < 10  # it has turned to its left
    walked = shown[29]["Hips"] - shown[0]["Hips"]
    assert degrees(walked * (1, 0, 1), np.array([-0.3, 0, 0.5])) < 10


def test_a_frames_messages_are_those_of_the_specification(receiver):
    with VmcSender(receiver.address.replace("127.0.0.1", " LocalHost")) as sender:
        sender.play(piece(gesturing(frames=3), 2, 1, 2), now=2)
        ok, time, root, *others, apply = receiver.messages()
    bones, face = others[: len(HUMAN_BODY_BONES)], others[len(HUMAN_BODY_BONES) :]
    assert ok == ("/VMC/Ext/OK", "i", [1])
    assert time == ("/VMC/Ext/T", "f", [2])
    assert root == ("/VMC/Ext/Root/Pos", "sfffffff", ["root", 0, 0, 0, 0, 0, 0, 1])
    assert {bone[:2] for bone in bones} == {("/VMC/Ext/Bone/Pos", "sfffffff")}
    assert sorted(bone[2][0] for bone in bones) == sorted(HUMAN_BODY_BONES)
    assert {shape[:2] for shape in face} == {("/VMC/Ext/Blend/Val", "sf")}
    still = ["I", "U", "E", "O", "Blink", "LookLeft", "LookRight", "LookUp", "LookDown"]
    assert dict(shape[2] for shape in face) == dict.fromkeys(still, 0) | {"A": pytest.approx(0.5)}
    assert apply == ("/VMC/Ext/Blend/Apply", "", [])


def test_frames_leave_at_their_times_and_later_ones_replace_them(receiver, clock):
    talking = gesturing(frames=31)  # its mouth opens by a thirtieth in each frame

    def after(frames):
        clock.seconds += frames / 30
        frame = receiver.frame()
        return frame.number, round(30 * frame.mouth)

    with VmcSender(receiver.address) as sender:
        sender.play(piece(talking, 10), now=9.98)
        assert [after(1), after(1), after(1)] == [(300, 0), (301, 1), (302, 2)]
        assert after(3) == (305, 5)  # late frames are not sent in a burst

        sender.play(piece(talking, 307 / 30, 20, 22), now=305.5 / 30)
        assert [after(1), after(1), after(1)] == [(306, 6), (307, 20), (308, 21)]
        clock.seconds += 5 / 30  # the rest of the first is gone
        sender.play(piece(talking, 300 / 30, 0, 2), now=313.5 / 30)  # as is all that is past
        sender.play(piece(talking, 314 / 30, 9), now=313.5 / 30)
        assert after(1) == (314, 9)

        sender.play(piece(talking, 0, 0, 0), now=0.01)  # a new stream
        sender.play(talking, now=0.01)
        assert [after(0), after(1)] == [(0, 0), (1, 1)]
    with pytest.raises(GesticulateError, match="closed"):
        sender.play(talking, now=0)


def test_it_plays_by_the_real_clock_and_closes_without_waiting(receiver):
    with VmcSender(receiver.address) as sender:
        sender.play(gesturing(frames=4), now=0)
        while (number := receiver.frame().number) < 3:
            pass
        sender.play(replace(gesturing(), start=3600), now=1)
    assert number == 3
    receiver.udp.setblocking(False)
    with pytest.raises(BlockingIOError):
        receiver.udp.recv(1)


@pytest.mark.parametrize(
    "address", ["", "39539", ":39539", "localhost", "localhost:0", "a:b", "[:1"]
)
def test_a_bad_address_is_refused(address):
    with pytest.raises(GesticulateError, match="HOST:PORT"):
        VmcSender(address)


@pytest.mark.parametrize(
    ("name", "problem"),
    [("a.glb", "moves a .vrm"), ("a.VRM", "no VRM humanoid"), ("b.vrm", "read")],
)
def test_an_avatar_that_is_no_vrm_is_refused(name, problem, receiver, tmp_path):
    character().save(tmp_path / name.replace("b.vrm", "c.vrm"))
    with pytest.raises(GesticulateError, match=problem):
        VmcSender(receiver.address, tmp_path / name)


def test_it_needs_no_web_server():
    code = "import sys; sys.modules['fastapi'] = None; import gesticulate.server.vmc"
    subprocess.run([sys.executable, "-c", code], check=True)
