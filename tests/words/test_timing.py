import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest
import soundfile
from small_corpora import RATE, textgrid, voice

from gesticulate.audio.source import Audio
from gesticulate.errors import GesticulateError
from gesticulate.words import Tag, Word
from gesticulate.words.timing import timed_transcript
from gesticulate.words.transcripts import read_transcript

WORDS = [Word("la", 1.5 * n + 0.5, 1.5 * n + 1.25) for n in range(8)]
SPEECH = voice(13, [word[1:] for word in WORDS])
BEAT2 = "beat2/beat_english_v2.0.0"


@pytest.fixture
def grid(tmp_path):
    (tmp_path / "a.TextGrid").write_text(textgrid(WORDS, 13))
    return tmp_path / "a.TextGrid"


@pytest.fixture
def greeting():
    """The demo's first two sentences."""
    pytest.importorskip("transformers")
    speech = Audio.open(files("gesticulate") / "assets/demo/speech.ogg")
    return Audio.open((speech.samples(RATE)[: 4 * RATE], RATE))


def test_a_timed_transcript_needs_no_torch(grid, tmp_path):
    soundfile.write(tmp_path / "a.wav", SPEECH, RATE)
    code = (
        "import sys; sys.modules['torch'] = sys.modules['transformers'] = None\n"
        "from gesticulate.words.timing import Audio, timed_transcript\n"
        "print(timed_transcript(Audio.open(sys.argv[1]), sys.argv[2]).words)\n"
        "timed_transcript(Audio.open(sys.argv[1]))"
    )
    command = [sys.executable, "-c", code, tmp_path / "a.wav", grid]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout.strip() == str(WORDS)
    assert "[speech] extra" in result.stderr


@pytest.mark.parametrize(
    ("samples", "cause"),
    [(SPEECH[: 5 * RATE], "run to 11.8 s"), (np.roll(SPEECH, 3 * RATE // 4), "fall on")],
)
def test_times_from_other_audio_are_reported(grid, samples, cause):
    with pytest.raises(GesticulateError, match=f"not a transcript of the audio: .*{cause}"):
        timed_transcript(Audio.open((samples, RATE)), grid)


def test_subtitles_may_be_loosely_timed(tmp_path):
    late = [Word("la la", start + 0.75, end + 0.75) for _, start, end in WORDS]
    (tmp_path / "a.TextGrid").write_text(textgrid(late, 13))
    assert len(timed_transcript(Audio.open((SPEECH, RATE)), tmp_path / "a.TextGrid").words) == 16


def test_a_second_voice_in_the_pauses_is_no_mismatch(grid):
    assert timed_transcript(Audio.open((voice(13), RATE)), grid).words == WORDS


def test_each_real_textgrid_fits_its_own_audio_alone(samples):
    for sound in (samples / BEAT2).glob("wave16k/*"):
        for grid in (samples / BEAT2).glob("textgrid/*"):
            if grid.stem == sound.stem:
                assert len(timed_transcript(Audio.open(sound), grid).words) > 150
            else:
                with pytest.raises(GesticulateError, match="not a transcript"):
                    timed_transcript(Audio.open(sound), grid)


def test_aligned_text_agrees_with_a_textgrid(samples, tmp_path):
    pytest.importorskip("transformers")
    truth = read_transcript(samples / BEAT2 / "textgrid/2_scott_0_1_1.TextGrid").words
    truth = [word for word in truth if word.end < 16]
    speech = Audio.open(samples / BEAT2 / "wave16k/2_scott_0_1_1.wav").samples(RATE)[: 16 * RATE]
    (tmp_path / "a.txt").write_text(" ".join(word.text for word in truth))
    words = timed_transcript(Audio.open((speech, RATE)), tmp_path / "a.txt").words
    errors = [abs(a.middle - b.middle) for a, b in zip(words, truth, strict=True)]
    assert np.median(errors) < 0.04
    assert max(errors) < 0.4


def test_whisper_and_the_aligner_put_a_word_at_the_same_time(greeting, tmp_path):
    (tmp_path / "a.txt").write_text("Hi there! A moment ago [behind], I was only a voice.")
    words, tags, *_ = timed_transcript(greeting, tmp_path / "a.txt")
    assert tags == [Tag("behind", words[4].middle, typed=True)]
    recognised = {word.plain: word.middle for word in timed_transcript(greeting).words}
    assert recognised["ago"] == pytest.approx(tags[0].at, abs=0.2)


def test_text_of_other_audio_is_reported(greeting, tmp_path):
    (tmp_path / "a.txt").write_text("The quarterly figures will be published next Thursday.")
    with pytest.raises(GesticulateError, match="of its text is heard"):
        timed_transcript(greeting, tmp_path / "a.txt")


def test_silence_has_no_words():
    pytest.importorskip("transformers")
    assert timed_transcript(Audio.open((np.zeros(RATE), RATE))).words == []


def test_whisper_finds_the_language_and_keeps_words_whole(samples):
    pytest.importorskip("transformers")
    words = timed_transcript(Audio.open(samples / "formats/audio/french.aiff")).words
    assert [word.plain for word in words[:4]] == ["et", "c'est", "la", "dictée"]


def test_chinese_gets_a_time_for_each_word(monkeypatch):
    """Whisper's own tokeniser and pipeline, on tokens that stand in for what it would hear."""
    torch = pytest.importorskip("torch")
    from gesticulate.words.recognition import _whisper

    whisper = _whisper("cpu")
    said = "<|0.00|>我们明天再见<|3.00|>"
    tokens, prompted = (
        torch.tensor(whisper.tokenizer.encode(text, add_special_tokens=False))
        for text in (said, f"<|startoftranscript|><|zh|>{said}")
    )
    segment = {"token_timestamps": torch.linspace(0, 3, len(tokens)), "result": prompted}
    heard = {"sequences": tokens[None], "segments": [[segment]]}
    monkeypatch.setattr(whisper.model, "generate", lambda **_: heard)
    words = timed_transcript(Audio.open((voice(3), RATE))).words
    assert "".join(word.text for word in words) == "我们明天再见"
    assert len(words) >= 3
