"""What share of a training step goes on drawing its batch.

python benchmarks/training.py PREPARED [--preset NAME] [--set KEY=VALUE]
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from speed import seconds_for

from gesticulate.cli.options import parse_settings
from gesticulate.corpora.prepared import Prepared
from gesticulate.presets import find_preset
from gesticulate.settings import Preset
from gesticulate.training.examples import Examples
from gesticulate.training.loop import describe, find_accelerator
from gesticulate.training.pool import Pool
from gesticulate.training.trainer import Trainer


def training_step(data: Path, preset: Preset) -> tuple[Callable[[], object], Callable[[], object]]:
    """A step to time, and the drawing of its batch alone."""
    pool = Pool(Prepared.open(data), "train", preset)
    model, normalisation = describe(preset, pool, None)
    examples, size = Examples(pool, model), preset.training.batch_size
    trainer = Trainer(model, normalisation, None, find_accelerator())
    draw = partial(examples.batch, size, np.random.default_rng(0))
    return partial(trainer.step, examples, 0), draw


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--preset", default="compact")
    parser.add_argument("--set", action="append")
    args = parser.parse_args()
    preset = find_preset(args.preset).changed(parse_settings(args.set))
    size = preset.training.batch_size
    step, batch = map(seconds_for, training_step(args.data, preset))
    print(f"{size} windows in {step:.2f} s, of which {batch / step:.1%} is drawing them")


if __name__ == "__main__":
    main()
