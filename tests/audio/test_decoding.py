import pytest
import soundfile
from synthetic import voice

from gesticulate import GesticulateError
from gesticulate.audio.decoding import probe


@pytest.mark.parametrize("kind", ["WAV", "RF64", "AIFF", "CAF"])
def test_a_comment_is_not_taken_for_the_samples(tmp_path, kind):
    path = tmp_path / f"a.{kind}"
    with soundfile.SoundFile(path, "w", 16_000, 1, format=kind) as file:
        file.comment = "metadata of take 3, SSND mix"
        file.write(voice(1))
    assert probe(path) == 1

    path.write_bytes(path.read_bytes()[:20_000])
    with pytest.raises(GesticulateError, match="truncated"):
        probe(path)


def test_a_title_in_a_windows_code_page_does_no_harm(tmp_path):
    path = tmp_path / "a.wav"
    with soundfile.SoundFile(path, "w", 16_000, 1) as file:
        file.title = "Cafe"
        file.write(voice(1))
    path.write_bytes(path.read_bytes().replace(b"Cafe", "Café".encode("cp1252")))
    assert probe(path) == 1
