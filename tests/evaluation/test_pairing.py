import pytest

from gesticulate.evaluation.pairing import pair, pair_or_share

SOUNDS = ["2_scott_0_3_3", "2_scott_0_3_33", "talk", "talk 2", "twice", "Twice", "日本"]


@pytest.mark.parametrize(
    ("motion", "sound"),
    [
        ("res_2_scott_0_3_3", 0),
        ("2_scott_0_3_33_output", 1),
        ("12_scott_0_3_3", None),
        ("TALK-1", 2),
        ("talk_2", 3),
        ("talking", None),
        ("twice", None),
        ("日本_take", 6),
        ("---", None),
    ],
)
def test_a_name_pairs_with_the_longest_that_it_holds(motion, sound):
    assert pair([motion], SOUNDS) == [sound]


def test_a_lone_sound_is_shared_only_if_no_name_claims_it():
    assert pair_or_share(["ours", "theirs"], ["talk"]) == [0, 0]
    assert pair_or_share(["talk", "other"], ["talk"]) == [0, None]
