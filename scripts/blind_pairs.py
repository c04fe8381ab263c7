"""Draw unlabelled pairs of strips, one real and one generated for the same speech, to tell apart.

python scripts/blind_pairs.py TAKE.npz SPEECH.wav -o pairs --key key.json
"""

import argparse
import json
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from strip import row

import gesticulate
from gesticulate import Motion

STILLS, FRAMES_APART, HEIGHT = 8, 12, 240


def front_and_side(motion: Motion, frames: np.ndarray) -> np.ndarray:
    return np.vstack([row(motion.animation, frames, degrees, HEIGHT) for degrees in (0, 90)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("take", type=Path)
    parser.add_argument("speech", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--key", type=Path, required=True, help="which of each pair is real")
    parser.add_argument("--model")
    parser.add_argument("--pairs", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    rng, model = np.random.default_rng(args.seed), gesticulate.load(args.model)
    real, offsets = Motion.load(args.take), FRAMES_APART * np.arange(STILLS)
    made = model.generate(args.speech, seed=args.seed)
    last = min(len(real), len(made)) - offsets[-1] - 1
    starts = rng.permutation(np.linspace(0, last, args.pairs).astype(int))
    key = rng.permutation(np.resize(["A", "B"], args.pairs)).tolist()
    args.output.mkdir(parents=True)
    for number, (start, answer) in enumerate(zip(starts, key, strict=True), 1):
        pair = (real, made) if answer == "A" else (made, real)
        sheet = Image.fromarray(np.vstack([front_and_side(each, start + offsets) for each in pair]))
        for place, name in enumerate("AB"):
            ImageDraw.Draw(sheet).text((4, 2 * HEIGHT * place + 2), name, "red", font_size=28)
        sheet.save(args.output / f"{number:02}.png")
    args.key.write_text(json.dumps(key))


if __name__ == "__main__":
    main()
