import av
import numpy as np
import pytest

from gesticulate.audio.source import Audio
from gesticulate.body.animation import Animation
from gesticulate.body.smplx import SMPLX
from gesticulate.formats import mp4
from gesticulate.formats.options import WriteOptions
from gesticulate.formats.video.film import film

RATE = 16_000


def turning(frames, fps=30):
    rotations = np.zeros((frames, len(SMPLX), 3), np.float32)
    rotations[:, 0, 1] = 0.3 * np.arange(frames)
    return Animation(SMPLX, rotations, np.tile(SMPLX.rest[0], (frames, 1)), fps)


def tone(start, end):
    time = np.arange(round(end * RATE)) / RATE
    return Audio.open((0.5 * np.sin(2 * np.pi * 440 * time) * (time >= start), RATE))


@pytest.mark.parametrize(("frames", "fps"), [(1, 30), (2, 24), (3, 29.97), (7, 60)])
@pytest.mark.parametrize("audio", [None, tone(0, 1)], ids=["silent", "with audio"])
def test_every_frame_is_there_at_its_time(tmp_path, frames, fps, audio):
    path, reports = tmp_path / "clip.mp4", []
    mp4.write(
        path, turning(frames, fps), None, WriteOptions(audio, lambda *each: reports.append(each))
    )
    with av.open(path) as container:
        codecs = [stream.codec_context.name for stream in container.streams]
        assert codecs == (["h264", "aac"] if audio else ["h264"])
        assert container.streams.video[0].codec_context.format.name == "yuv420p"
        assert container.duration / av.time_base == pytest.approx(frames / fps, abs=0.025)
        times = [frame.time for frame in container.decode(video=0)]
    assert times == pytest.approx(np.arange(frames) / fps, abs=1e-4)
    assert reports == [("Rendering", (k + 1) / frames) for k in range(frames)]
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_a_player_shows_the_colours_that_were_drawn(tmp_path):
    mp4.write(tmp_path / "clip.mp4", turning(2), None, WriteOptions())
    with av.open(tmp_path / "clip.mp4") as container:
        shown = [frame.to_ndarray(format="rgba") for frame in container.decode(video=0)]
    drawn = np.array(list(film(turning(2), mp4.SIZE, mp4.SIZE)), int)
    painted = drawn[..., 2] > drawn[..., 0] + 30
    assert np.abs(np.median((shown - drawn)[painted], axis=0)).max() <= 3
    assert np.abs(shown - drawn).mean() < 2


@pytest.mark.parametrize("audio_seconds", [0.3, 2])
def test_the_sound_is_in_time_and_as_long_as_the_motion(tmp_path, audio_seconds):
    mp4.write(
        tmp_path / "clip.mp4", turning(5, fps=10), None, WriteOptions(tone(0.1, audio_seconds))
    )
    heard = Audio.open(tmp_path / "clip.mp4").samples(RATE)
    assert len(heard) / RATE == pytest.approx(0.5, abs=0.025)
    loud = np.flatnonzero(np.abs(heard) > 0.25) / RATE
    assert [loud[0], loud[-1]] == pytest.approx([0.1, min(audio_seconds, 0.5)], abs=0.005)
