"""Draw unlabelled pairs of strips, one real and one generated for the same speech, to tell apart.

python scripts/blind_pairs.py --take TAKE.npz SPEECH.wav [--take ...] -o pairs --key key.json

No two real strips overlap, no two generated ones share a seed, and mouths are shut. Any of these
would sort the strips without judging them.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from strip import row

import gesticulate
from gesticulate import Motion
from gesticulate.body.smplx import JAW

STILLS, FRAMES_APART, HEIGHT = 8, 12, 240


def front_and_side(motion: Motion, frames: np.ndarray) -> np.ndarray:
    motion.animation.rotations[:, JAW] = 0
    return np.vstack([row(motion.animation, frames, degrees, HEIGHT) for degrees in (0, 90)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--take", type=Path, nargs=2, action="append", required=True)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--key", type=Path, required=True, help="which of each pair is real")
    parser.add_argument("--model")
    parser.add_argument("--pairs", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    rng, model = np.random.default_rng(args.seed), gesticulate.load(args.model)
    offsets, stretches = FRAMES_APART * np.arange(STILLS), []
    for take, speech in args.take:
        real = Motion.load(take)
        starts = range(0, len(real) - offsets[-1], offsets[-1] + 3 * FRAMES_APART)
        stretches += [(real, speech, start) for start in starts]
    chosen = rng.choice(len(stretches), args.pairs, replace=False)
    key = rng.permutation(np.resize(["A", "B"], args.pairs)).tolist()
    args.output.mkdir(parents=True)
    for number, (index, answer) in enumerate(zip(chosen, key, strict=True), 1):
        real, speech, start = stretches[index]
        made = model.generate(speech, seed=rng.integers(2**31))
        pair = (real, made) if answer == "A" else (made, real)
        sheet = Image.fromarray(np.vstack([front_and_side(each, start + offsets) for each in pair]))
        for place, name in enumerate("AB"):
            ImageDraw.Draw(sheet).text((4, 2 * HEIGHT * place + 2), name, "red", font_size=28)
        sheet.save(args.output / f"{number:02}.png")
    args.key.write_text(json.dumps(key))


if __name__ == "__main__":
    main()
