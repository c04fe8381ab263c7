import numpy as np
import pytest
from rig_families import FAMILIES, Actor

from gesticulate.body.retargeting import find_rig
from gesticulate.body.skeleton import Skeleton
from gesticulate.body.smplx import SMPLX
from gesticulate.errors import GesticulateError


def skeleton_of(actor, rename=str):
    return Skeleton(tuple(map(rename, actor.names)), tuple(actor.parents), actor.rest)


def found(skeleton, overrides={}):  # noqa: B006
    rig = find_rig(skeleton, overrides)
    return {name: rig.origin[joint] for name, joint in rig.joints.items()}


def without_spine(joints):
    return {name: joint for name, joint in joints.items() if "spine" not in name}


@pytest.mark.parametrize(
    "rename", [str, str.lower, str.upper, "Take 1:{}".format, "Handyman_{}".format]
)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_is_found(family, rename):
    actor = Actor.of(family)
    truth, joints = actor.truth, without_spine(found(skeleton_of(actor, rename)))
    if family in ("cmu", "acclaim"):  # a finger of one joint may or may not count as one
        truth, joints = ({n: j for n, j in d.items() if n[-1] != "1"} for d in (truth, joints))
    assert joints == truth


@pytest.mark.parametrize("family", ["daz", "xsens", "rokoko", "motionbuilder", "seg", "rigify"])
def test_shape_alone_is_enough(family):
    joints = found(skeleton_of(Actor.of(family, unnamed=True)))
    assert without_spine(joints) == Actor.of(family).truth


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("facing", [1, -1])
def test_the_toes_tell_left_from_right(mirror, facing):
    actor = Actor.of("seg", unnamed=True)
    actor.rest *= (mirror * facing, 1, facing)
    joints = found(skeleton_of(actor))
    for name in ("left_wrist", "left_ankle", "left_index1"):
        assert actor.rest[joints[name], 0] * facing > 0


def test_smplx_is_its_own_rig():
    assert found(SMPLX) == {name: j for j, name in enumerate(SMPLX.names)}


def test_a_map_overrides_a_joint_and_can_drop_one():
    actor = Actor.of("beat")
    joints = found(skeleton_of(actor), {"neck": "neck1", "left_thumb3": ""})
    assert actor.names[joints["neck"]] == "Neck1"
    assert "left_thumb3" not in joints


def test_the_top_of_a_short_spine_carries_the_chest():
    actor = Actor.of("seg")
    joints = found(skeleton_of(actor), {"spine1": "Chest", "spine2": "Chest2"})
    assert actor.names[joints["spine3"]] == "Chest2"


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"head": "Noggin"}, "'Noggin', which is not in the skeleton"),
        ({"left_index1": "LeftToe"}, "'LeftToe' cannot be left_index1"),
        ({"left_elbow": "RightKnee"}, "left_shoulder"),
    ],
)
def test_a_map_that_cannot_be_is_refused(overrides, message):
    with pytest.raises(GesticulateError, match=message):
        find_rig(skeleton_of(Actor.of("seg")), overrides)


def test_missing_limbs_are_named():
    actor = Actor.of("seg")
    skeleton = skeleton_of(actor)
    arm = skeleton.subtree(actor.names.index("LeftCollar"))
    with pytest.raises(GesticulateError, match="no left_shoulder, left_elbow, left_wrist"):
        find_rig(skeleton.subset([j for j in range(len(skeleton)) if j not in arm]))


@pytest.mark.parametrize(("length", "message"), [(1, "humanoid"), (40, "humanoid"), (900, "deep")])
def test_a_chain_is_no_humanoid(length, message):
    rest = np.arange(length)[:, None] * np.ones(3)
    with pytest.raises(GesticulateError, match=message):
        find_rig(Skeleton(tuple(map(str, range(length))), tuple(range(-1, length - 1)), rest))


def test_a_quadruped_is_no_humanoid():
    skeleton = skeleton_of(Actor.of("seg"))
    rest = skeleton.rest.copy()
    for side in ("Left", "Right"):
        for top in skeleton.indices(f"{side}Shoulder", f"{side}Hip"):
            limb = skeleton.subtree(top)
            rest[limb] = rest[top] + np.linalg.norm(rest[limb] - rest[top], axis=1)[:, None] * (
                0,
                0,
                1,
            )
    with pytest.raises(GesticulateError, match="four legs"):
        find_rig(Skeleton(skeleton.names, skeleton.parents, rest))
