import tracemalloc

import numpy as np
import pytest
from measures import liveliness, positions, shocks, speeds, wrists

from gesticulate import GesticulateError, Motion
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FEET
from gesticulate.runtime import stream as streaming
from gesticulate.runtime.stream import advance

RATE = 16_000
JUMP = 0.07
"""Metres between one frame's step and the next. Real takes reach 0.05."""


def pushed(stream, pieces):
    return Motion.overlay([*map(stream.push, pieces), stream.flush()])


def between(motion, start, stop):
    frames = slice(round(30 * start), round(30 * stop))
    return Motion(motion.poses[frames], motion.trans[frames])


@pytest.mark.parametrize("rate", [8000, 22_050, 48_000])
@pytest.mark.parametrize("lookahead", [0.04, 0.1, 0.5])
def test_no_frame_waits_for_more_than_the_lookahead(model, speech, rate, lookahead):
    samples = Audio.open((speech[: 3 * RATE // 2], RATE)).samples(rate)
    stream, made = model.stream(rate, lookahead=lookahead), 0
    for piece in np.array_split(samples, 500):
        motion = stream.push(piece)
        assert motion.start == pytest.approx(made / 30)
        made += len(motion)
        assert stream.time <= made / 30 + lookahead
    assert made + len(stream.finish()) == 45


def test_the_cuts_and_the_encoding_do_not_matter(model, speech):
    pcm = np.rint(32_767 * speech[: 2 * RATE]).astype("<i2")
    data, cuts = pcm.tobytes(), sorted(np.random.default_rng(0).integers(4 * RATE, size=60))
    pieces = [data[start:stop] for start, stop in zip([0, *cuts], [*cuts, None], strict=True)]
    whole, cut = (pushed(model.stream(seed=0), each) for each in ([pcm / 32_768], pieces))
    np.testing.assert_allclose(positions(cut), positions(whole), atol=1e-4)


def test_a_stream_in_a_batch_is_as_it_would_be_alone(model, speech):
    alone = pushed(model.stream(seed=1), [speech[: 2 * RATE]])
    streams = [model.stream(seed=seed, lookahead=0.1 * seed) for seed in (1, 2, 3)]
    for index, stream in enumerate(streams):
        stream.queue(speech[index * RATE :][: 2 * RATE])
        stream.queue_flush()
    pieces = []
    while streams[0].due:
        pieces.append(advance(streams)[0])
    np.testing.assert_allclose(positions(Motion.overlay(pieces)), positions(alone), atol=1e-4)


def test_generate_with_a_lookahead_is_a_stream(model, speech):
    live = pushed(model.stream(seed=2, lookahead=0.5), [speech[: 3 * RATE]])
    filed = model.generate((speech[: 3 * RATE], RATE), seed=2, lookahead=0.5)
    np.testing.assert_allclose(positions(filed), positions(live), atol=1e-4)


def test_an_interrupted_speaker_settles_listens_and_speaks_again(model, speech):
    stream = model.stream(seed=0)
    first = stream.push(speech[: 10 * RATE])
    stream.interrupt(at=2)
    later = [stream.idle(6), stream.push(speech[: 6 * RATE]), stream.finish()]
    assert later[0].start == 2
    played = Motion.overlay([first, *later])
    assert len(played) == 14 * 30
    np.testing.assert_array_equal(played.poses[:60], first.poses[:60])
    assert shocks(played).max() < JUMP
    listening, speaking = (liveliness(between(played, *span)) for span in ((5, 8), (9, 14)))
    assert 0.002 < listening < 0.3 * speaking
    assert speeds(positions(played)[:, FEET, ::2]).min(axis=1).mean() < 0.01


def test_a_cue_shows_within_300_ms_and_spares_the_other_arm(model, speech):
    def run(*cues):
        stream = model.stream(seed=0)
        pieces = [stream.push(speech[: 2 * RATE])]
        placed = [stream.cue(name) for name in cues]
        return Motion.overlay([*pieces, stream.push(speech[2 * RATE : 5 * RATE])]), placed

    (plain, _), (cued, [cue]) = run(), run("wave")
    left, right = np.linalg.norm(wrists(cued) - wrists(plain), axis=-1).T
    assert right[:56].max() == 0
    assert right[:66].max() > 0.01
    assert wrists(cued)[round(30 * cue.at), 1, 1] > 0.35
    assert left.max() < 0.02


def test_a_cue_in_audio_that_ran_ahead_replaces_its_frames(model, speech):
    stream = model.stream(lookahead=0.5)
    ahead = stream.push(speech[: 8 * RATE])
    assert stream.cue("wave", at=4, now=1).at == 4
    again = stream.flush()
    played = Motion.overlay([ahead, again])
    assert 1 <= again.start < 4
    assert len(played) == 240
    assert wrists(played)[120, 1, 1] > 0.35
    assert shocks(played).max() < JUMP


def test_an_interruption_lets_go_of_a_gesture_and_drops_those_to_come(model, speech):
    stream = model.stream(lookahead=0.5)
    stream.cue("wave", at=2), stream.cue("cheer", at=6)
    first = stream.push(speech[: 8 * RATE])
    stream.interrupt(at=2)
    played = Motion.overlay([first, stream.idle(5)])
    assert shocks(played).max() < JUMP
    assert wrists(played)[150:, :, 1].max() < 0.2


def test_energy_and_style_change_in_mid_speech(model, speech):
    stream = model.stream(lookahead=0.5, energy=1.5)
    first = stream.push(speech[: 12 * RATE])
    stream.adjust(energy=0, style=model.styles[1], now=5)
    played = Motion.overlay([first, stream.flush()])
    np.testing.assert_array_equal(played.poses[:150], first.poses[:150])
    assert liveliness(between(played, 7, 12)) < 0.4 * liveliness(between(played, 0, 5))
    assert shocks(played).max() < JUMP


def test_memory_is_flat_once_it_forgets(model, speech, monkeypatch):
    monkeypatch.setattr(streaming, "MEMORY_SECONDS", 2)
    stream, held = model.stream(lookahead=0.8), []
    tracemalloc.start()
    for second in range(40):
        stream.push(speech[second % 10 * RATE :][:RATE])
        stream.cue("nod")
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(held[25:]) < 1.15 * max(held[10:25])
    with pytest.raises(GesticulateError, match="too long ago"):
        stream.interrupt(at=5)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda stream: stream.push([0.1, float("nan")]), "finite|number"),
        (lambda stream: stream.cue("wav"), "try wave"),
        (lambda stream: stream.idle(-1), "from 0"),
        (lambda stream: stream.interrupt(at=float("inf")), "seconds"),
        (lambda stream: stream.adjust(energy=9), "energy"),
    ],
)
def test_misuse_is_named_and_the_stream_goes_on(model, speech, misuse, message):
    stream = model.stream(seed=0)
    with pytest.raises(GesticulateError, match=message):
        misuse(stream)
    assert len(pushed(stream, [speech[: RATE // 2]])) == 15
    stream.finish()
    with pytest.raises(GesticulateError, match="finished"):
        stream.push(speech[:10])


def test_streams_with_no_seed_differ(model, speech):
    one, other = (pushed(model.stream(), [speech[: 3 * RATE]]) for _ in range(2))
    assert np.abs(one.poses - other.poses).max() > 0.1
