import os
from fractions import Fraction

import av
import numpy as np
import psutil
import pytest
import soundfile
from media import encode, silent_film
from synthetic import voice

from gesticulate import GesticulateError
from gesticulate.audio.decoding import probe
from gesticulate.audio.feed import Feed
from gesticulate.audio.source import Audio, media_kind

RATE = 48_000


def read(path):
    return Audio.open(path).samples(16_000)


def sounding(path):
    """The starts and ends of the sounds in a file, in seconds."""
    samples = read(path)
    loud = samples[: len(samples) // 80 * 80].reshape(-1, 80).std(axis=1) > 0.1
    return np.flatnonzero(np.diff(loud, prepend=False, append=False)) / 200


def tone(seconds, rate=RATE):
    return 0.3 * np.sin(2 * np.pi * 400 * np.arange(round(seconds * rate)) / rate, dtype=np.float32)


def film(path, codec, *tracks, default=0, keep=lambda index, seconds: True):
    """Four seconds of picture, with sound tracks of which only some packets are kept."""
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", 10, width=32, height=32)
        streams = [container.add_stream(codec, RATE, layout="mono") for _ in tracks]
        streams[default].disposition = av.stream.Disposition.default
        for index in range(40):
            picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")
            picture.pts = index
            container.mux(video.encode(picture))
        container.mux(video.encode(None))
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = RATE, 0, Fraction(1, RATE)
            for index, packet in enumerate([*stream.encode(frame), *stream.encode(None)]):
                if keep(index, packet.pts * packet.time_base):
                    container.mux(packet)
    return path


def wav(path, samples, rate, stated=None):
    """A WAV's bytes, with a header that states so many bytes of samples."""
    soundfile.write(path, samples, rate)
    data = path.read_bytes()
    if stated is None:
        return data
    outer, inner = (min(n, 2**32 - 1).to_bytes(4, "little") for n in (stated + 36, stated))
    return data[:4] + outer + data[8:40] + inner + data[44:]


@pytest.mark.parametrize("kind", ["WAV", "RF64", "AIFF", "CAF"])
def test_a_comment_is_not_taken_for_the_samples(tmp_path, kind):
    path = tmp_path / f"a.{kind}"
    with soundfile.SoundFile(path, "w", 16_000, 1, format=kind) as file:
        file.comment = "metadata of take 3, SSND mix"
        file.write(voice(1))
    assert probe(path) == 1

    path.write_bytes(path.read_bytes()[:20_000])
    with pytest.raises(GesticulateError, match="truncated"):
        read(path)


def test_a_title_in_a_windows_code_page_does_no_harm(tmp_path):
    path = tmp_path / "a.wav"
    with soundfile.SoundFile(path, "w", 16_000, 1) as file:
        file.title = "Cafe"
        file.write(voice(1))
    path.write_bytes(path.read_bytes().replace(b"Cafe", "Café".encode("cp1252")))
    assert probe(path) == 1


FILMS = [("a.mp4", "aac"), ("a.mkv", "libopus"), ("a.ts", "aac"), ("a.mov", "aac")]


@pytest.mark.parametrize(("name", "codec"), FILMS)
def test_a_late_start_and_a_gap_are_silent(tmp_path, name, codec):
    path = film(tmp_path / name, codec, tone(4), keep=lambda _, at: 1 <= at < 2 or at >= 3)
    np.testing.assert_allclose(sounding(path), [1, 2, 3, 4], atol=0.05)


def test_lost_packets_do_not_pull_the_sound_ahead(tmp_path):
    samples = np.concatenate([np.zeros(int(3.7 * RATE), np.float32), tone(0.2)])
    path = film(tmp_path / "a.mkv", "libopus", samples, keep=lambda i, at: i % 9 != 5 or at > 3.5)
    np.testing.assert_allclose(sounding(path), [3.7, 3.9], atol=0.02)


@pytest.mark.parametrize("default", [0, 1])
def test_the_default_track_is_played(tmp_path, default):
    path = film(tmp_path / "a.mkv", "libopus", tone(1), tone(2), default=default)
    np.testing.assert_allclose(sounding(path), [0, 1 + default], atol=0.02)


@pytest.mark.parametrize("stated", [None, 0, 2_000_000_000, 2**32 - 1])
def test_joined_wavs_play_through_with_no_click(tmp_path, stated):
    path = tmp_path / "a, b.wav"
    parts = [wav(path, np.zeros(rate), rate, stated) for rate in (22_050, 16_000, 24_000)]
    path.write_bytes(b"".join(parts))
    np.testing.assert_array_equal(read(path), np.zeros(48_000))


@pytest.mark.parametrize("stated", [0, 2048, 30_000, 2_000_000_000])
def test_a_wav_whose_length_was_never_put_right_is_read_to_its_end(tmp_path, stated):
    path = tmp_path / "a.wav"
    path.write_bytes(wav(path, voice(2), 16_000, stated))
    np.testing.assert_allclose(read(path), voice(2), atol=1e-4)


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "mp3"), ("a.ogg", "libopus")])
def test_joined_files_play_through(tmp_path, name, codec):
    """A quiet start makes FFmpeg overestimate the length of an MP3."""
    noise = np.random.default_rng(0).normal(0, 0.2, 2 * RATE).astype(np.float32)
    data = encode(path := tmp_path / name, np.pad(noise, (RATE, 0)), RATE, codec).read_bytes()
    path.write_bytes(data + data)
    assert len(read(path)) / 16_000 == pytest.approx(6, abs=0.1)


def test_channels_in_anti_phase_do_not_cancel(tmp_path):
    stereo = np.c_[voice(1), -voice(1)]
    soundfile.write(path := tmp_path / "a.flac", stereo, 16_000)
    feed = Feed(16_000, 16_000)
    live = np.concatenate([feed.push(piece) for piece in np.split(stereo, 50)])
    for mono in (read(path), read((stereo, 16_000)), live):
        np.testing.assert_allclose(mono, voice(1), atol=1e-4)


def test_two_voices_on_two_channels_are_averaged():
    stereo = np.c_[voice(1), voice(1, pitch=200)]
    np.testing.assert_allclose(read((stereo, 16_000)), stereo.mean(axis=1), atol=1e-6)


def test_a_file_that_was_replaced_is_not_taken_for_the_one_opened(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", voice(1), 16_000)
    audio, before = Audio.open(path), path.stat()
    assert len(audio.samples(16_000)) == 16_000
    soundfile.write(path, voice(1, seed=1), 16_000)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns - 10**9))  # as an older copy has
    with pytest.raises(GesticulateError, match="has changed"):
        audio.samples(16_000)


def test_resampling_a_stream_starts_no_threads():
    before, feeds = psutil.Process().num_threads(), [Feed(RATE, 16_000) for _ in range(20)]
    for feed in feeds:
        feed.push(tone(0.1))
    assert psutil.Process().num_threads() < before + 10


def test_recordings_are_told_from_videos_and_other_files(tmp_path):
    encode(tmp_path / "line.webm", tone(1), RATE, "libopus")
    film(tmp_path / "film.mkv", "libopus", tone(1))
    silent_film(tmp_path / "silent.mp4")
    for name in ("damaged.WAV", "notes.txt", "take.bvh", "take.npz"):
        (tmp_path / name).write_text("HIERARCHY\n" * 99)
    kinds = {path.name: kind for path in tmp_path.iterdir() if (kind := media_kind(path))}
    assert kinds == {"line.webm": "recording", "damaged.WAV": "recording", "film.mkv": "video"}
