import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from motions import swaying

import gesticulate
from gesticulate import GesticulateError, LiveWords
from gesticulate.words.transcripts.markup import Passage, spread

WORDS = ["Hello", "there,", "don't", "25", "café", "cafe\u0301", "你好\u3002", "so\u2014", "x" * 99]
BRACKETS = ["[wave]", "[ Thumbs\nup ]", "[Music]", "[]", "[", "]"]
texts = st.lists(st.sampled_from([*WORDS, *BRACKETS, ".", "🙂", "\n", *"    "]), max_size=14)


@pytest.fixture(scope="module")
def shared():
    return LiveWords()


@pytest.fixture
def words(shared):
    shared.interrupt()
    return shared


def reply(words, *tokens):
    return "".join(map(words.feed, tokens)) + words.flush()


def say(words, text, start=0):
    """A second for each word, as a voice that gives word times would report them."""
    for second, word in enumerate(text.split(), start):
        words.spoken(word, second, second + 1)
    return words.cues()


@settings(max_examples=300)
@given(texts.map("".join), st.lists(st.floats(0, 1)))
def test_any_cutting_gives_the_same_text_and_cues(shared, text, shares):
    cuts = [0, *sorted(round(share * len(text)) for share in shares), len(text)]
    results = []
    for tokens in ([text], text, [text[a:b] for a, b in pairwise(cuts)]):
        said = reply(shared, *tokens)
        shared.spoken(said, 2, 5)
        results.append((said, shared.cues()))
    assert results[0] == results[1] == results[2]
    assert said.count("[Music]") >= text.count("[Music]")


@settings(max_examples=200)
@given(texts.map(" ".join))
def test_words_and_times_are_those_of_the_transcript_reader(shared, text):
    text = re.sub(r"\[Music\]|\[(?![w]| Th)", "", text) + " ] end"
    said, expected = reply(shared, text), spread([Passage(text, 2, 5)])
    assert spread([Passage(said, 2, 5)]).words == expected.words
    shared.spoken(said, 2, 5)
    names = {"wave": "wave", "Thumbs up": "thumbs_up"}
    tags = [(names[tag.name], pytest.approx(tag.at)) for tag in expected.tags if tag.name in names]
    assert shared.cues() == tags


def test_only_an_open_bracket_is_held_back(words):
    tokens = ["Hel", "lo ", "[wa", "ve", "] the", "re [", "a", "[", "b" * 100, "c", " [so"]
    said = ["Hel", "lo ", "", "", "the", "re ", "", "[a", "", f"[{'b' * 100}c", " "]
    assert [words.feed(token) for token in tokens] == said
    assert words.flush() == "[so"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Hello [wave] there", "Hello there"),
        ("Hello[wave]there", "Hello there"),
        ("Hello[wave], there", "Hello, there"),
        ("[wave] [nod] Hello", "Hello"),
        ("Hello [wave]\nthere", "Hello \nthere"),
    ],
)
def test_the_voice_gets_no_trace_of_a_tag(words, text, said):
    assert reply(words, text) == said


@pytest.mark.parametrize("text", ["Press [A] to jump", "Ha [laughs] ha", "See names[0], or a]b["])
def test_brackets_that_are_no_gestures_reach_the_voice(words, text, caplog):
    assert reply(words, *text) == text
    assert not caplog.text


@pytest.mark.parametrize(
    ("voiced", "times"),
    [("Well yes", [0.5, 1.5]), ("Well [laughs] yes", [0.5, 2.5]), ("Well laughs yes", [0.5, 2.5])],
)
def test_a_voice_may_say_or_skip_what_is_in_brackets(words, voiced, times):
    assert reply(words, "Well [laughs] [shrug] yes [nod]") == "Well [laughs] yes "
    assert say(words, voiced) == list(zip(["shrug", "nod"], times, strict=True))


def test_a_tag_takes_a_cues_options(words, caplog):
    text = "Hi [wave hand=left] you [Thumbs up, strength=0.5] two [wave hand=tail] [wvae]"
    assert reply(words, text) == "Hi you two [wvae]"
    assert [(name, name.options, at) for name, at in say(words, "Hi you two")] == [
        ("wave", {"hand": "left"}, 0.5),
        ("thumbs_up", {"strength": 0.5}, 1.5),
        ("wave", {}, 2.5),
    ]
    assert "'tail'" in caplog.text
    assert "[wvae] is no gesture; did you mean [wave]?" in caplog.text


@pytest.mark.parametrize(
    ("text", "voiced", "at"),
    [
        ("It was huge [big], really", "it was HUGE really", 2.5),
        ("[big] Huge, it was", "huge it was", 0.5),
        ("No no no [big] no", "no no no no", 2.5),
        ("I don't [big] know", "I don 't know", 2),
        ("So big [big]", "S o b i g", 3.5),
        (
            "It cost $125, a huge [big] sum",
            "it cost one hundred twenty five dollars a huge sum",
            8.5,
        ),
        ("There are 3 [big]", "there are three", 2.5),
        (
            "Ask Dr. Li & Co. about huge [big] fish",
            "ask doctor li and company about huge fish",
            6.5,
        ),
        ("See (not said) huge [big] fish", "see huge fish", 1.5),
        ("Run a b c d e f g h and see it grow [big]", "run and see it grow", 4.5),
        ("很高兴\u3002再见[big]了", "很 高 兴 再 见 了", 4),
    ],
)
def test_a_tag_takes_its_words_time_however_the_voice_spells(words, text, voiced, at):
    reply(words, text)
    assert say(words, voiced) == [("big", at)]


def test_a_conversation(words):
    assert words.feed("Hi [wave] you. Yes!") == "Hi you. Yes!"
    assert words.cues() == []
    words.spoken("Hi you.", 10, 10.8)
    assert words.cues() == [("wave", pytest.approx(10.15))]
    words.spoken("Yes!", 11, 12)
    assert words.cues() == []
    reply(words, " [nod]")  # after its sentence has gone to the voice
    assert words.cues() == [("nod", 11.5)]

    words.feed("[shrug]")  # which opens a reply, and so is not the last one's
    assert words.cues() == []
    assert say(words, reply(words, " Who knows"), start=20) == [("shrug", 20.5)]

    words.feed("Once upon a time [time] there [bi")
    words.interrupt()
    assert say(words, reply(words, "Sorry, a time [bow]"), start=30) == [("bow", 32.5)]

    assert reply(words, "[nod]") == ""
    assert words.cues() == [("nod", None)]


def test_the_prompt_is_one_line_that_lists_a_banks_gestures_too(tmp_path):
    bank = tmp_path / "bank"
    gesticulate.add_gesture(swaying(), name="sway", bank=bank, meaning="Dancing,\nslowly.")
    words = LiveWords(bank=bank)
    assert all(f"[{entry.name}] " in words.prompt for entry in gesticulate.list_gestures(bank=bank))
    assert words.prompt.endswith("[sway] Dancing, slowly.")
    assert say(words, reply(words, "Dance [Sway]")) == [("sway", 0.5)]


def test_times_out_of_order_are_refused(words):
    with pytest.raises(GesticulateError, match="runs from 2 s to 1 s"):
        words.spoken("Hello", 2, 1)
