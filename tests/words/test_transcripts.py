import json
from contextlib import suppress

import pytest
from hypothesis import given
from motions import damages
from small_corpora import textgrid

from gesticulate.errors import GesticulateError
from gesticulate.words import Tag, Word
from gesticulate.words.transcripts import read_transcript

WORDS = [Word("Hello", 1, 1.5), Word("Chloë", 1.5, 2), Word("bye", 3, 4)]
SEGMENTS = [("Hello Chloë", 1, 2), ("bye", 3, 4)]
SRT = """1
00:00:01,000 --> 00:00:02,000
- <i>Hello</i>
Chloë

2
00:00:03,000 --> 00:00:04,000
{\\an8}bye ♪
"""
VTT = """WEBVTT

STYLE
::cue { color: red }

greeting
00:01.000 --> 00:02.000 align:start
<v Ann>Hello&nbsp;Chloë

NOTE not spoken

farewell
00:03.000 --> 00:04.000
bye
"""
ROLLING = """WEBVTT

00:00:01.000 --> 00:00:02.000
\x20
<00:00:01.000>Hello<00:00:01.500><c> Chloë</c>

00:00:02.000 --> 00:00:02.010
Hello Chloë
\x20

00:00:03.000 --> 00:00:04.000
Hello Chloë
bye
"""
TIMED_WORDS = [{"word": f" {text}", "start": start, "end": end} for text, start, end in WORDS]
WHISPER = {
    "words": {"segments": [{"text": "", "start": 0, "end": 9, "words": TIMED_WORDS}]},
    "segments": {"segments": [{"text": t, "start": a, "end": b} for t, a, b in SEGMENTS]},
    "api": {"words": TIMED_WORDS, "segments": None},
    "transformers": {"chunks": [{"text": t, "timestamp": [a, b]} for t, a, b in WORDS]},
    "cpp": {
        "transcription": [
            {"text": t, "offsets": {"from": 1000 * a, "to": 1000 * b}} for t, a, b in SEGMENTS
        ]
    },
}
FILES = {
    "long.TextGrid": textgrid(WORDS, 5),
    "short.textgrid": textgrid(WORDS, 4, short=True),
    "sentences.TextGrid": textgrid([*SEGMENTS, ("sil", 4, 5)], 5, tier="Ann"),
    "a.SRT": SRT,
    "a.vtt": VTT,
    "rolling.vtt": ROLLING,
} | {f"{kind}.json": json.dumps(each, ensure_ascii=False) for kind, each in WHISPER.items()}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transcripts")

    def read(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_transcript(folder / name)

    return read


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_words_however_it_is_saved(read, name):
    text = FILES[name]
    for content in (
        text,
        text.rstrip().replace("\xeb", "e\u0308") if "json" in name else text.rstrip(),
        f"\n{text}\n\n",
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.replace("\n", "\r").encode("utf-16"),
        f"\ufeff{text}".encode("utf-16-be"),
    ):
        assert read(name, content)[:3] == (WORDS, [], True)


def test_a_tag_belongs_to_the_word_before_it_or_else_the_next(read):
    words, tags, timed, _ = read(
        "a.txt", "[bow] Hello[wave], [ thumbs  up ] there\u2014you - all []"
    )
    assert [word.plain for word in words] == ["hello", "there", "you", "all"]
    assert tags == [Tag(name, 0.5, typed=True) for name in ("bow", "wave", "thumbs up")]
    assert (words[0].text, timed) == ("Hello,", False)


def test_tags_in_subtitles_are_not_taken_as_typed(read):
    words, tags, *_ = read("a.srt", SRT.replace("Chloë", "Chloë [wave]").replace("bye", "[Music]"))
    assert (words, tags) == (WORDS[:2], [Tag("wave", 1.75, False), Tag("Music", 3.5, False)])


def test_numerals_that_whisperx_left_untimed_take_the_gaps(read):
    entries = [{"word": "1"}, TIMED_WORDS[0], {"word": "2"}, TIMED_WORDS[2], {"word": "3"}]
    segments = [
        {"start": 0.5, "end": 5, "words": entries},
        {"start": 6, "end": 7, "text": "4", "words": [{"word": "4"}]},
    ]
    assert read("a.json", json.dumps({"segments": segments})).words == [
        ("1", 0.5, 1), WORDS[0], ("2", 1.5, 3), WORDS[2], ("3", 4, 5), ("4", 6, 7)
    ]  # fmt: skip


@pytest.mark.parametrize(("name", "end"), [("segments.json", '"end": 4'), ("a.SRT", "00:00:04")])
def test_a_passage_that_ends_before_it_starts_keeps_its_start(read, name, end):
    *words, last = read(name, FILES[name].replace(end, end.replace("4", "2"))).words
    assert (words, last.text, last.start) == (WORDS[:2], "bye", 3)
    assert 3 < last.end < 4


@pytest.mark.parametrize(
    ("old", "new"),
    [(",000", ""), (",000", ".0"), (",000", ":000"), ("00:00:", "0:0:"), ("00:00:", "00:"),
     (" --> ", "->"), ("\n", "\n\n"), ("\n\n", "\n"), ("\n", " \n"), ("\n2\n", "\n")],
)  # fmt: skip
def test_subtitles_are_read_as_people_type_them(read, old, new):
    assert read("a.srt", SRT.replace(old, new)).words == WORDS


@pytest.mark.parametrize("name", ["a.SRT", "a.vtt"])
def test_a_line_that_is_only_a_number_is_spoken(read, name):
    text = FILES[name].replace("Chloë", "Chloë\n7").rstrip() + "\n42\n"
    assert [word.text for word in read(name, text).words] == ["Hello", "Chloë", "7", "bye", "42"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "", "is empty"),
        ("a.txt", " [wave] \n", "no words"),
        ("a.srt", "Chloë".encode("cp1252"), "save it as UTF-8"),
        ("a.json", b'[{"word": "Chlo\xeb", "start": 1, "end": 2}]', "save it as UTF-8"),
        ("a.docx", "Hello", "a transcript is"),
        ("a.srt", SRT.replace("00:00:03,000", "3"), "3 --> 00:00:04,000' are malformed"),
        ("a.json", '{"text": "Hello"}', "not Whisper's"),
        ("a.json", '{"words": [{"word": "a", "start": NaN, "end": 1}]}', "from nan s"),
        ("a.json", '{"words": [', "not JSON"),
        ("a.TextGrid", FILES["long.TextGrid"].partition("intervals [4]")[0], "cut-off"),
        ("a.TextGrid", FILES["short.textgrid"][:-12], "cut-off"),
        ("a.TextGrid", textgrid(WORDS, 5, tier="syllables"), "'phones', 'syllables'"),
    ],
)
def test_bad_files_are_refused_with_the_cause(read, name, content, cause):
    with pytest.raises(GesticulateError, match=cause):
        read(name, content)


@pytest.mark.parametrize("name", FILES)
@given(damage=damages([b"null", b'"', b"\n", b"-1", b"[", b"1e999"]))
def test_damage_is_refused_or_gives_words_in_order(read, name, damage):
    with suppress(GesticulateError):
        words = read(name, damage(FILES[name].encode())).words
        assert all(word.start <= word.end for word in words)
        assert words == sorted(words, key=lambda word: word.start)


def test_a_word_ends_at_a_chinese_stop(read):
    words, tags, *_ = read("a.txt", "很高兴\u3002再见[wave]")
    assert ([word.text for word in words], tags[0].at) == (["很高兴\u3002", "再见"], 1.5)


def test_a_tag_in_unspaced_text_is_on_the_last_word_and_not_the_clause(read):
    words, tags, *_ = read("a.txt", "我们明天再见[wave]")
    assert words[int(tags[0].at)].text == "再见"


def test_whisper_cpps_tokens_may_cut_a_character_in_two(read):
    tokens = b'[{"text": "Chlo\xc3"}, {"text": "\xab"}]'
    segment = b'"offsets": {"from": 1500, "to": 2000}, "text": "Chlo\xc3\xab", "tokens": ' + tokens
    assert read("a.json", b'{"transcription": [{' + segment + b"}]}").words == [WORDS[1]]
