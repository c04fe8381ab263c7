"""Time `evaluate` on an hour of motion, with its audio and a real take to compare it with.

python benchmarks/evaluation.py MOTION SPEECH [--clips N]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from gesticulate import Motion
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("motion", type=Path, help="repeated to fill the hour")
    parser.add_argument("speech", type=Path)
    parser.add_argument("--clips", type=int, default=1, help="how many files the hour is in")
    args = parser.parse_args()
    take, seconds = Motion.load(args.motion), 3600 // args.clips
    frames = np.arange(seconds * FPS) % len(take)
    samples = np.resize(Audio.open(args.speech).samples(RATE), seconds * RATE)
    with tempfile.TemporaryDirectory() as folder:
        for clip in range(args.clips):
            Motion(take.poses[frames], take.trans[frames]).save(Path(folder, f"{clip}.npz"))
            soundfile.write(Path(folder, f"{clip}.wav"), samples, RATE)
        command = ["evaluate", folder, "--real", args.motion, "--train", args.motion]
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "gesticulate", *command], check=True)
        print(f"An hour in {args.clips} clip(s) took {time.perf_counter() - began:.1f} s.")


if __name__ == "__main__":
    main()
