"""The clock's rules, on a real stream and a wall clock that the test turns."""

import math
from contextlib import suppress

import numpy as np
import pytest
from synthetic import voice

import gesticulate
from gesticulate import GesticulateError
from gesticulate.runtime.stream import advance
from gesticulate.server.stream.messages import Adjust, CueRequest, Start
from gesticulate.server.stream.timeline import Timeline

PCM = (voice(4) * 32767).astype("<i2").tobytes()
SECOND, STEP = 32_000, 0.05


class Call:
    """A server that takes no time, and a client that plays by the rules."""

    def __init__(self, model, **start):
        self.wall, self.told, self.poses, self.starved = 0.0, [], np.zeros((0, 165)), 0.0
        start = Start(type="start", **start)
        stream = model.stream(start.sample_rate, lookahead=start.lookahead)
        self.timeline = Timeline(stream, start, self._tell, lambda: self.wall)

    def _tell(self, kind, **fields):
        self.told.append({"type": kind, **fields})
        if kind == "listening":
            self.poses = self.poses[: math.ceil(fields["start"] * 30)]

    def heard(self, kind):
        return [message for message in self.told if message["type"] == kind]

    @property
    def made(self):
        return len(self.poses) / 30

    def wait(self, seconds, pcm=b""):
        """Let time pass, while `pcm` comes at an even pace."""
        steps = round(seconds / STEP)
        for step in range(steps):
            self.timeline.hear(pcm[step * len(pcm) // steps : (step + 1) * len(pcm) // steps])
            self.timeline.tick()
            while self.timeline.stream.due:
                [motion] = advance([self.timeline.stream])
                first = round(motion.start * 30)
                assert first <= len(self.poses)
                self.poses = np.concatenate([self.poses[:first], motion.poses])
                self.timeline.made(motion.start, len(motion))
            self.wall += STEP
            self.starved += STEP * (self.timeline.now > self.made)


@pytest.fixture(scope="module")
def model():
    return gesticulate.load()


def test_listening_stays_just_ahead_of_playback(model):
    call = Call(model)
    for _ in range(20):
        call.wait(STEP)
        assert 0.1 < call.made - call.wall < 0.25
    assert call.told == []


def test_a_microphone_begins_after_the_listening_and_never_starves(model):
    call = Call(model)
    call.wait(0.5)
    call.wait(1, PCM[:SECOND])
    [utterance] = call.told
    assert 0.7 <= utterance["start"] <= 0.77
    assert call.timeline.stream.time == pytest.approx(utterance["start"] + 1)
    assert (call.starved, call.timeline.now) == (0, pytest.approx(1.5))


def test_jitter_neither_ends_the_utterance_nor_moves_the_clock(model):
    call = Call(model)
    call.wait(0.5, PCM[: SECOND // 2])
    call.wait(0.4)
    call.timeline.hear(PCM[: SECOND * 4 // 10])
    call.wait(0.2, PCM[: SECOND // 5])
    assert [message["type"] for message in call.told] == ["utterance"]
    assert call.timeline.now == pytest.approx(1.1)


def test_a_stall_ends_the_utterance_and_playback_goes_on_from_the_last_pose(model):
    call = Call(model)
    call.wait(0.5, PCM[: SECOND // 2])
    last = call.made
    while not call.heard("listening"):
        call.wait(STEP)
    assert 0.95 < call.wall < 1.15
    assert call.timeline.now == pytest.approx(last + STEP)

    call.wait(0.3)
    call.timeline.hear(PCM[:100])
    first, second = call.heard("utterance")
    assert call.heard("listening")[0]["start"] == pytest.approx(first["start"] + 0.5)
    assert second["sample"] == 8000
    assert second["start"] >= call.made


def test_audio_pushed_ahead_without_a_flush_runs_into_listening_without_a_pause(model):
    call = Call(model)
    call.timeline.hear(PCM[:SECOND])
    call.wait(0.9)
    assert not call.heard("listening")
    call.wait(0.7)
    assert call.heard("listening")
    assert (call.starved, call.timeline.now) == (0, pytest.approx(1.6))


def test_utterances_pushed_ahead_follow_each_other(model):
    call = Call(model)
    for _ in range(2):
        call.timeline.hear(PCM[:SECOND])
        call.timeline.flush()
    first, second = call.heard("utterance")
    assert (second["start"], second["sample"]) == (pytest.approx(first["start"] + 1), 16_000)


@pytest.mark.parametrize("name", ["wave", "nod"])
def test_a_cue_changes_what_was_made_from_playback_on(model, name):
    call = Call(model)
    call.timeline.hear(PCM[: 2 * SECOND])
    call.wait(0.5)
    before = call.poses
    call.timeline.cue(CueRequest(type="cue", name=name))
    assert call.timeline.slack == 0
    call.wait(STEP)
    changed = np.abs(call.poses[: len(before)] - before).max(axis=1) > 0.02
    assert 0.5 < changed.argmax() / 30 < 0.75
    assert 0.5 < call.heard("cued")[0]["at"] < 2.5


@pytest.mark.parametrize("kind", ["energy", "style"])
def test_an_adjustment_changes_what_was_made_from_playback_on(model, kind):
    call = Call(model)
    call.timeline.hear(PCM[:SECOND])
    call.wait(0.3)
    before = call.poses
    call.timeline.adjust(Adjust(type="adjust", **{kind: {"style": model.styles[-1]}.get(kind, 2)}))
    call.wait(STEP)
    changed = np.abs(call.poses[: len(before)] - before).max(axis=1) > 1e-3
    assert 0.3 < changed.argmax() / 30 < 0.6


@pytest.mark.parametrize(
    ("seed", "start"),
    [(1, {"lookahead": 0.5, "sample_rate": 44_100}), (2, {"idle": False})],
)
def test_no_order_of_messages_leaves_a_gap_or_a_fault(model, seed, start):
    """A fault in `advance` would end every stream of the batch."""
    call, rng = Call(model, **start), np.random.default_rng(seed)
    timeline = call.timeline

    def moment():
        return rng.choice([None, 0.0, 1e9, *rng.uniform(0, timeline.stream.time + 0.2, 7).tolist()])

    messages = [
        lambda: timeline.hear(PCM[: rng.choice([1, 2, 999, 1067, 9000])]),
        lambda: timeline.cue(CueRequest(type="cue", name="wave", at=moment(), now=moment())),
        lambda: timeline.adjust(Adjust(type="adjust", now=moment())),
        lambda: timeline.interrupt(moment()),
        lambda: setattr(timeline, "now", moment() or 0),
        lambda: call.wait(STEP),
        timeline.flush,
    ]
    for index in rng.choice(7, 80, p=[0.35, 0.1, 0.05, 0.1, 0.05, 0.25, 0.1]):
        with suppress(GesticulateError):
            messages[index]()
    timeline.finish()
    call.wait(STEP)
    assert call.made == pytest.approx(timeline.stream.time, abs=1.01 / 30)
    assert np.isfinite(call.poses).all()


def test_an_interrupt_in_the_past_puts_the_clock_back_and_listens_from_there(model):
    call = Call(model)
    call.timeline.hear(PCM[: 2 * SECOND])
    call.wait(1.2)
    before = call.poses
    call.timeline.interrupt(1.0)
    assert call.timeline.now == pytest.approx(1.0)
    call.wait(0.5)
    assert call.heard("listening") == [{"type": "listening", "start": pytest.approx(1.0)}]
    assert np.array_equal(call.poses[:30], before[:30])
    assert 1.6 < call.made < 1.8


def test_the_frames_before_an_interrupt_wait_for_no_more_audio(model):
    call = Call(model, idle=False, lookahead=0.5)
    call.timeline.hear(PCM[:SECOND])
    call.timeline.interrupt(0.4)
    call.wait(STEP)
    assert call.made == pytest.approx(0.4)


def test_a_client_cannot_order_listening_by_setting_its_clock(model):
    call = Call(model)
    for _ in range(100):
        call.timeline.now = 1e6
        call.timeline.tick()
    assert call.timeline.stream.time < 1


def test_without_idling_playback_waits_through_a_pause(model):
    call = Call(model, idle=False)
    call.wait(3)
    call.timeline.hear(PCM[:SECOND])
    assert (call.told[0]["start"], call.timeline.now) == (0, 0)
    call.wait(3)
    assert not call.heard("listening")
