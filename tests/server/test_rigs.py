import json

import numpy as np
import pytest
from motions import swaying
from rig_families import Actor
from scipy.spatial.transform import Rotation

from gesticulate.body.retargeting import SMPLX_RIG, find_rig, retarget
from gesticulate.body.skeleton import Skeleton
from gesticulate.body.smplx import SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.server.rigs import parse_rig, poser_for

MOTION = swaying(6, size=0.2)


def nodes_of(actor, shift=(0, 0, 0)):
    """In centimetres under a scaled node, each with axes of its own, and children first."""
    turns = Rotation.random(len(actor.names), rng=0)
    rows = [("Armature", None, shift, (0, 0, 0, 1), [0.01] * 3)]
    for joint, parent in enumerate(actor.parents):
        above = turns[parent].inv() if joint else Rotation.identity()
        offset = above.apply(100 * (actor.rest[joint] - actor.rest[parent] * bool(joint)))
        holder = actor.names[parent] if joint else "Armature"
        rows.append((actor.names[joint], holder, offset, (above * turns[joint]).as_quat(), [1] * 3))
    names, holders, *transforms = zip(*rows[::-1], strict=True)
    keys = ("translations", "rotations", "scales")
    parents = [names.index(holder) if holder else -1 for holder in holders]
    lists = {key: np.array(each).tolist() for key, each in zip(keys, transforms, strict=True)}
    return {"names": list(names), "parents": parents, **lists}


def played(nodes, motion):
    """World positions by name, as a client finds them after assigning the poses to its nodes."""
    poser = poser_for(parse_rig(json.dumps(nodes)))
    ready, frames = poser.describe(), poser.pose(motion).as_lists()
    assert [nodes["names"][index] for index in ready["indices"]] == ready["joints"]
    local = np.tile(np.eye(4), (len(nodes["names"]), len(motion), 1, 1))
    for node, matrices in enumerate(local):
        turn = nodes["rotations"][node]
        if node in ready["indices"]:
            turn = np.array(frames["rotations"])[:, ready["indices"].index(node)]
        matrices[:, :3, :3] = Rotation.from_quat(turn).as_matrix() * nodes["scales"][node]
        is_root = nodes["names"][node] == ready["root"]
        matrices[:, :3, 3] = frames["root"] if is_root else nodes["translations"][node]

    def world(node):
        return np.eye(4) if node < 0 else world(nodes["parents"][node]) @ local[node]

    return {name: world(node)[:, :3, 3] for node, name in enumerate(nodes["names"])}


@pytest.mark.parametrize(("family", "shift"), [("vroid", (0, 0, 0)), ("rigify", (3, 0, -2))])
def test_a_clients_nodes_move_as_the_retargeter_says_wherever_they_stand(family, shift):
    actor = Actor.of(family)
    rig = find_rig(Skeleton(tuple(actor.names), tuple(actor.parents), actor.rest))
    _, expected = retarget(MOTION.animation, SMPLX_RIG, rig).world()
    points = played(nodes_of(actor, shift), MOTION)
    for joint, name in enumerate(rig.skeleton.names):
        assert np.abs(points[name] - shift - expected[:, joint]).max() < 1e-3, name


def test_smplx_poses_are_the_motions_own():
    poser = poser_for("smplx")
    poses = poser.pose(MOTION)
    rotations, root = poses.rotations, poses.root
    rotvecs = Rotation.from_quat(rotations.reshape(-1, 4)).as_rotvec()
    assert poser.joints == list(SMPLX.names)
    assert np.abs(rotvecs.reshape(MOTION.poses.shape) - MOTION.poses).max() < 1e-4
    assert np.abs(root - MOTION.animation.root).max() < 1e-5


def test_vrm_bones_go_by_their_names_in_vrm_1():
    ready = poser_for("vrm").describe()
    assert ready["root"] == "hips"
    assert ready["parts"]["head"] == ["neck", "head"]
    assert "leftThumbMetacarpal" in ready["parts"]["fingers"]
    assert len(ready["parts"]["legs"]) == 9


def test_a_forms_rig_may_be_typed_or_saved_loosely():
    assert parse_rig(" VRM\n") == "vrm"
    text = json.dumps(nodes_of(Actor.of("vroid")))
    assert parse_rig(f"\ufeff{text}\r\n") == parse_rig(text)


def test_a_declared_humanoid_overrules_what_is_found():
    nodes = nodes_of(Actor.of("beat")) | {"humanoid": {"head": "HeadEnd", "leftEye": "Head"}}
    assert poser_for(parse_rig(json.dumps(nodes))).describe()["parts"]["head"][-1] == "HeadEnd"


@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("parents", lambda parents: parents[1:], "names but"),
        ("parents", lambda parents: [9999, *parents[1:]], "index into names"),
        ("parents", lambda parents: [*parents[:-1], 0], "cycle"),
        ("parents", lambda parents: [-1] * len(parents), "limbs|humanoid|legs"),
        ("names", lambda names: names * 100, "at most 2000"),
        ("scales", lambda scales: [[0, 0, 0]] * len(scales), "."),
        ("scales", lambda scales: [*scales[:-1], [1, 1, 0]], "."),
        ("translations", lambda moves: [[1e300, 0, 0]] * len(moves), "finite"),
        ("translations", lambda moves: [[float("nan"), 0, 0]] * len(moves), "finite"),
        ("map", lambda _: {"pelvis": "nothing"}, "nothing"),
    ],
)
def test_a_misshapen_skeleton_is_refused(key, change, cause):
    nodes = nodes_of(Actor.of("vroid"))
    with pytest.raises(GesticulateError, match=cause):
        poser_for(parse_rig(json.dumps(nodes | {key: change(nodes.get(key))})))
