"""Small files under the names that the docs use: `STAND_INS[name](path)` makes one."""

import shutil
from functools import cache

import soundfile
from gltf_reference import character
from installed import need_blender
from rig_families import Actor
from small_corpora import textgrid
from synthetic import swaying, voice

from gesticulate import Motion
from gesticulate.audio.source import Audio
from gesticulate.files import DEMO_SPEECH

RATE = 16_000
SCRIPT = "Hi there! [wave] A moment ago, I was only a voice. And now, look at me!"
SPEECH_SECONDS = 7


def speech(path):
    soundfile.write(path, Audio.open(DEMO_SPEECH).samples(RATE)[: SPEECH_SECONDS * RATE], RATE)


def motion(path, seconds=SPEECH_SECONDS):
    path.parent.mkdir(parents=True, exist_ok=True)
    Motion.from_animation(swaying(30 * seconds, seed=seconds)).save(path)


def sound(path, seconds=SPEECH_SECONDS):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, voice(seconds), RATE)


def text(content):
    return lambda path: path.write_text(content, "utf-8")


@cache
def _fbx(folder):
    need_blender()
    motion(folder / "first.fbx", 1)
    return folder / "first.fbx"


def fbx(path):
    shutil.copy(_fbx(path.parent), path)


def beat2(folder):
    takes = {"2_scott_0_1_1": ("train", 31), "2_scott_0_2_2": ("test", 8)}
    (folder / "textgrid").mkdir(parents=True)
    for name, (_, seconds) in takes.items():
        motion(folder / f"smplxflame_30/{name}.npz", seconds)
        sound(folder / f"wave16k/{name}.wav", seconds)
        words = [("la", second, second + 1) for second in range(seconds)]
        text(textgrid(words, seconds))(folder / f"textgrid/{name}.TextGrid")
    rows = "".join(f"{name},{split}\n" for name, (split, _) in takes.items())
    text(f"id,type\n{rows}")(folder / "train_test_split.csv")


def takes(name, seconds):
    def write(folder):
        motion(folder / name, seconds)
        sound((folder / name).with_suffix(".wav"), seconds)

    return write


STAND_INS = {
    "talk.wav": speech,
    "talk.txt": text(SCRIPT),
    "talk.srt": text(f"1\n00:00:00,100 --> 00:00:06,000\n{SCRIPT.replace('[wave] ', '')}\n"),
    "talk.npz": motion,
    "capture.wav": sound,
    "song.wav": sound,
    "take.bvh": motion,
    "capture.bvh": Actor.of("beat").write,
    "mocap.bvh": Actor.of("beat").write,
    "rig.bvh": Actor.of("unreal").write,
    "me.vrm": character(["aa"], vrm=1).save,
    "me.glb": character().save,
    "mixamo.fbx": fbx,
    "walk.fbx": fbx,
    "takes": takes("first.npz", 32),
    "BEAT2": beat2,
    "AMASS": lambda folder: motion(folder / "CMU/01/01_01_poses.npz"),
    "ZeroEGGS": takes("067_Speech_2_x_1_0.bvh", 5),
}
