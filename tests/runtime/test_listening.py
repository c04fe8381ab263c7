"""What the shipped model's body makes of a voice's mood, and of sound that is no voice."""

import numpy as np
import pytest

import gesticulate
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import SMPLX
from gesticulate.face.track import BLENDSHAPES
from gesticulate.files import DEMO_SPEECH

SPEECH = Audio.open(DEMO_SPEECH).samples(16_000)[:192_000]
TIME = np.arange(len(SPEECH)) / 16_000
METRONOME = 0.3 * np.sin(2000 * np.pi * TIME) * (TIME % 0.5 < 0.025)
WRISTS = [SMPLX.names.index(f"{side}_wrist") for side in ("left", "right")]

files_and_streams = pytest.mark.parametrize("lookahead", [None, 0.3])


@pytest.fixture(scope="module")
def model():
    return gesticulate.load()


def wrist_speed(model, samples, **options):
    _, joints = model.generate((samples, 16_000), seed=0, **options).animation.world()
    return 30 * np.linalg.norm(np.diff(joints[:, WRISTS] - joints[:, :1], axis=0), axis=-1).mean()


@files_and_streams
def test_a_mood_sets_the_pace_of_the_hands(model, lookahead):
    sad, angry = (wrist_speed(model, SPEECH, mood=m, lookahead=lookahead) for m in ("sad", "angry"))
    assert angry > 1.7 * sad


@files_and_streams
def test_a_slack_voice_gets_calmer_hands_unless_a_mood_is_chosen(model, lookahead):
    slack = np.convolve(SPEECH, np.hanning(40) / 20, "same")
    heard, told = (
        wrist_speed(model, slack, mood=m, lookahead=lookahead) for m in ("auto", "neutral")
    )
    assert heard < 0.85 * told


@files_and_streams
def test_a_metronome_is_listened_to_and_speech_over_it_is_not(model, lookahead):
    assert wrist_speed(model, METRONOME, lookahead=lookahead) < 0.06
    assert wrist_speed(model, SPEECH + METRONOME / 3, lookahead=lookahead) > 0.25
    assert wrist_speed(model, METRONOME, lookahead=lookahead, set={"speech_only": False}) > 0.15


def test_a_streams_mood_changes_its_face(model):
    stream = model.stream(seed=0)
    before = stream.push(SPEECH[:32_000])
    stream.adjust(mood="happy")
    after, smile = stream.push(SPEECH[32_000:64_000]), BLENDSHAPES.index("mouthSmileLeft")
    assert before.face.blendshapes[:, smile].max() < 0.3 < after.face.blendshapes[-1, smile]


def test_without_following_arousal_a_body_is_as_with_a_neutral_mood(model):
    slack = np.convolve(SPEECH[:64_000], np.hanning(40) / 20, "same"), 16_000
    deaf = model.generate(slack, seed=0, set={"follows_arousal": False})
    assert np.array_equal(deaf.trans, model.generate(slack, seed=0, mood="neutral").trans)
