"""Train a paper's preset at a size that suits a CPU, and gesture to a voice with it.

    python experiments/scaled_down.py didiffges BEAT2 --voice talk.wav -o runs
    python experiments/scaled_down.py didiffges-dance AIST MUSIC --voice song.ogg -o runs

It shows that the whole path works, in about ten minutes. It says nothing about the full size.
"""

import argparse
from pathlib import Path

from sizes import CPU_DIDIFFGES, CPU_SIGNATURE, HURRIED

import gesticulate
from gesticulate.cli.display import progress_bar

SETTINGS = {
    "didiffges": CPU_DIDIFFGES | {"iterations": 3000},
    "didiffges-dance": CPU_DIDIFFGES
    | HURRIED
    | {"iterations": 1800, "batch_size": 8, "retimed": 1, "velocity": 3},
    "signature": CPU_SIGNATURE | {"iterations": 2000, "batch_size": 8},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", choices=SETTINGS)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--voice", type=Path, required=True)
    parser.add_argument("--transcript", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    args.output.mkdir(exist_ok=True)
    data, model = args.output / f"{args.preset}-data", args.output / args.preset
    with progress_bar() as progress:
        settings = {"preset": args.preset, "set": SETTINGS[args.preset], "progress": progress}
        gesticulate.prepare(args.corpora, data, **settings)
        gesticulate.train(data, model, resume=True, **settings)
        motion = gesticulate.load(model).generate(args.voice, transcript=args.transcript)
        motion.save(model.with_suffix(".npz"))


if __name__ == "__main__":
    main()
