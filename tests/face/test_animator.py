from dataclasses import replace

import numpy as np
import pytest
from praatio import textgrid
from synthetic import swaying

import gesticulate
from gesticulate.audio.phones import SOUNDS
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import JAW, SMPLX
from gesticulate.face.animator import FaceAnimator, face_for
from gesticulate.face.track import BLENDSHAPES, JAW_RADIANS, VISEMES
from gesticulate.face.voice import AROUND, NOW, SPOKEN, Voice
from gesticulate.files import DEMO_SPEECH

SPEECH = Audio.open(DEMO_SPEECH).samples(16_000)


def saying(*sounds, pitch=0, mood=(0, 0)):
    """A voice that is sure of one sound in each frame. A dot is silence."""
    chances = np.array([[sound == each for each in SPOKEN] for sound in sounds], "f4")
    around = chances[(np.arange(len(sounds))[:, None] + AROUND).clip(0, len(sounds) - 1)]
    prosody = np.float32([1, 1, pitch]) * chances.sum(axis=1, keepdims=True)
    return Voice(prosody, around, np.tile(np.float32(mood), (len(sounds), 1)))


def shapes(face):
    named = dict(zip(BLENDSHAPES, face.blendshapes.T, strict=True))
    return named | {"gap": named["jawOpen"] - named["mouthClose"]}


def animated(voice, seed=0):
    return shapes(FaceAnimator(seed).push(voice, swaying(len(voice.prosody), size=0)))


def heard(samples):
    frames = round(len(samples) * 30 / 16_000)
    return face_for(Audio.open((samples, 16_000)), swaying(frames, size=0))


def test_the_lips_meet_for_the_shortest_p_and_nearly_for_an_f():
    face = animated(saying(*["aa"] * 5, "PP", *["aa"] * 5, "FF", *["aa"] * 5))
    assert face["gap"][5] < 0.01 < face["gap"][11] < 0.15
    assert face["gap"][[2, 8, 14]].min() > 0.5
    assert face["mouthRollLower"].argmax() == 11


def test_the_lips_round_before_the_vowel():
    pucker = animated(saying(*["SS"] * 9, *["U"] * 9, *["SS"] * 9))["mouthPucker"]
    assert pucker[7] > 0.25 * pucker.max() > pucker[19]


def test_blinks_come_at_a_human_rate_and_most_at_pauses():
    phrase = ["aa"] * 75 + ["."] * 15
    talking, listening = (
        np.flatnonzero(animated(saying(*frames * 200))["eyeBlinkLeft"] > 0.99)
        for frames in (phrase, ["."] * 90)
    )
    assert 20 < len(talking) / 10 < 32
    assert 13 < len(listening) / 10 < 21
    assert np.mean(talking % 90 >= 75) > 2 * 15 / 90


def test_the_eyes_hold_the_listener_as_the_head_moves_and_more_when_listening():
    body = swaying(9000, size=0.06)

    def holding(sound):
        face = FaceAnimator(0).push(saying(*[sound] * len(body)), body)
        turns, _ = gesticulate.Motion.from_animation(body).with_face(face).animation.world()
        eye, head = (turns[:, SMPLX.names.index(n), 2, 2] for n in ("left_eye_smplhf", "head"))
        assert np.mean(head > np.cos(0.05)) < 0.3
        return np.mean(eye > np.cos(0.05))

    assert 0.6 < holding("aa") < 0.8 < holding(".") < 0.95


def test_brows_rise_with_a_high_stressed_word_and_follow_the_mood():
    word = ["aa"] * 30
    assert animated(saying(*word))["browInnerUp"].max() == 0
    assert animated(saying(*word, pitch=1))["browInnerUp"][8] > 0.3
    assert animated(saying(*word, mood=(0.8, 0.8)))["mouthSmileLeft"][-1] > 0.3
    assert animated(saying(*word, mood=(1, -1)))["browDownLeft"][-1] > 0.5


def test_the_face_does_not_depend_on_the_cuts():
    voice, body = saying(*(["aa", "PP", "U"] * 20 + ["."] * 30) * 4, pitch=0.6), swaying(360)
    animator, pieces = FaceAnimator(1), []
    for cut in (slice(0, 7), slice(7, 200), slice(200, 360)):
        animator = animator.copy()
        part = replace(body, rotations=body.rotations[cut], root=body.root[cut])
        pieces.append(animator.push(Voice(*(a[cut] for a in vars(voice).values())), part).channels)
    np.testing.assert_allclose(
        np.vstack(pieces), FaceAnimator(1).push(voice, body).channels, atol=1e-6
    )
    assert voice.sounds[0, NOW].sum() == 1


@pytest.mark.parametrize("level", [0, 1e-3, 0.2])
def test_silence_and_noise_leave_the_mouth_shut(level):
    face = heard(np.random.default_rng(0).normal(0, level, 80_000))
    assert shapes(face)["gap"][6:].max() < 0.05
    assert (face.visemes.argmax(axis=1) == VISEMES.index("sil"))[6:].all()


def test_a_tightly_trimmed_word_and_a_held_note_open_the_mouth():
    widest = shapes(heard(SPEECH))["gap"].argmax() * 16_000 // 30
    assert shapes(heard(SPEECH[widest - 1600 : widest + 1600]))["gap"].max() > 0.4

    time = np.arange(96_000) / 16_000
    phase = 2 * np.pi * np.cumsum(150 * (1 + 0.02 * np.sin(35 * time))) / 16_000
    formants = [(730, 90, 1), (1090, 110, 0.5), (2440, 160, 0.1)]  # of the vowel in "father"
    loudness = [sum(a / np.hypot(1, (150 * k - f) / w) for f, w, a in formants) for k in range(30)]
    note = 0.04 * sum(loudness[k] * np.sin(k * phase) for k in range(1, 30))
    assert shapes(heard(np.concatenate([SPEECH[:48_000], note])))["gap"][100:-5].min() > 0.25


@pytest.mark.parametrize("lookahead", [None, 0.1])
def test_generated_motion_has_the_face_of_its_sound(lookahead):
    motion = gesticulate.load().generate((SPEECH[:80_000], 16_000), lookahead=lookahead)
    alone, own = heard(SPEECH[:80_000]), motion.face
    assert np.mean(own.visemes.argmax(axis=1) == alone.visemes.argmax(axis=1)) > 0.8
    jaw = JAW_RADIANS * shapes(own)["jawOpen"]
    np.testing.assert_allclose(motion.poses[:, 3 * JAW], jaw, atol=1e-6)


def test_the_visemes_are_those_that_others_aligned(samples):
    take = samples / "phones/polyglotdb/acoustic_corpus.flac"
    visemes = heard(Audio.open(take).samples(16_000)).visemes.argmax(axis=1)
    viseme_of = {p: name.replace("uh", "aa") for name, each in SOUNDS.items() for p in each.split()}
    phones = textgrid.openTextgrid(take.with_suffix(".TextGrid"), False).getTier("phones").entries
    right = [
        VISEMES[visemes[frame]] == viseme_of.get(label.upper())
        for start, end, label in phones
        for frame in range(int(np.ceil(30 * start)), int(np.ceil(30 * end)))
    ]
    assert np.mean(right) > 0.6


def test_a_word_opens_the_mouth_alike_with_and_without_silence_round_it():
    widest = shapes(heard(SPEECH))["gap"].argmax() * 16_000 // 30
    word = SPEECH[widest - 3200 : widest + 3200]
    tight, padded = (shapes(heard(each))["jawOpen"] for each in (word, np.pad(word, 16_000)))
    np.testing.assert_allclose(tight[2:-2], padded[32:40], atol=0.12)
