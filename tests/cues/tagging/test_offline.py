from itertools import pairwise

import pytest
from tagged_sentences import labelled, score, spoken

from gesticulate.cues.bank import Bank
from gesticulate.cues.entry import Entry
from gesticulate.cues.tagging import choose_gestures, tag
from gesticulate.words import Tag

pytest.importorskip("tokenizers")
GESTURES = Bank.open().entries


def names(sentence, gestures=GESTURES):
    return [each.name for each in tag(spoken(sentence), gestures)]


@pytest.mark.parametrize("bare", [False, True])
def test_held_out_sentences(bare):
    total = score("held_out.txt", bare)
    assert total.fitting >= 0.8 * total.tags
    assert total.found >= 0.5 * total.clear


def test_nine_tags_in_ten_fit_on_dialogue():
    total = score("dialogue.txt")
    assert total.fitting >= 0.9 * total.tags
    assert total.found >= 0.5 * total.clear


@pytest.mark.parametrize(
    "line", ["It was right there.", "The little boy ran.", "Listen to me.", "The captain has left."]
)
def test_a_word_in_another_sense_gets_none_of_its_gesture(line):
    names = {each.name for each in choose_gestures(spoken(line), GESTURES, "auto")}
    assert names.isdisjoint({"point_right", "point_left", "small", "listen", "salute"})


def test_the_tag_is_at_the_middle_of_its_word():
    words = spoken("Well, hello there.")
    assert choose_gestures(words, GESTURES, "auto") == [Tag("wave", words[1].middle)]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("I don't know.", ["shrug"]),
        ("i don\u2019t know where he is", ["shrug"]),
        ("I know.", []),
        ("It was a colossal fish.", ["big"]),
        ("It wasn't a colossal fish.", []),
        ("It wasn't cheap, but it was huge.", ["big"]),
        ("Of course not.", []),
        ("There are 3 reasons.", ["count_three"]),
        ("There are nine reasons.", []),
        ("", []),
        ("... 你好 🙂", []),
    ],
)
def test_meaning_negation_and_numbers(sentence, expected):
    assert [name for name in names(sentence) if name != "head_shake"] == expected


def test_a_user_gesture_needs_no_marked_examples():
    own = [
        Entry(name="shiver", meaning="Feeling cold", examples=("It is freezing in here.",)),
        Entry(name="yawn"),
    ]
    assert names("I'm freezing out here.", [*GESTURES, *own]) == ["shiver"]
    assert names("She gave a yawn.", [*GESTURES, *own]) == ["yawn"]
    assert names("The shop sells stamps.", own) == []


def test_tags_keep_their_distance():
    text = " ".join(sentence for _, sentence, _ in labelled("tuning.txt"))
    tags = tag(spoken(text), GESTURES)
    assert len(tags) > 40
    assert min(b.at - a.at for a, b in pairwise(tags)) >= 2
    assert names("Hello! " * 20) == ["wave"]
