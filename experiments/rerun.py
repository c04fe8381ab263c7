"""Rerun the papers' experiments, and print a table for each.

    python experiments/rerun.py samplers --speech BEAT2 -o lab

Data, models and motions are kept in the output folder. So experiments share them, and a run that
was interrupted goes on where it stopped.
"""

import argparse
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, stdev

import ablations
import injection
import vq_vae
from lab import Corpus, Lab
from runs import Role
from sizes import SIZES
from trial import Table, Trial

from gesticulate import GesticulateError
from gesticulate.cli.display import complain, progress_bar
from gesticulate.cues.bank import Bank
from gesticulate.evaluation.encoder import Encoder

EXPERIMENTS: dict[str, Callable[[Trial], Table]] = {
    "references": ablations.references,
    "samplers": ablations.samplers,
    "trained-steps": ablations.trained_steps,
    "reconstruction": ablations.reconstruction,
    "afd": ablations.forward_diffusion,
    "sequential": ablations.sequential,
    "discriminators": ablations.discriminators,
    "adversarial-tuning": ablations.adversarial_tuning,
    "sampled-steps": ablations.sampled_steps,
    "injection": injection.variants,
    "precision": injection.precision,
    "identity": injection.identity,
    "vq-vae": vq_vae.latent_error,
    "conditioning": ablations.conditioning,
    "prompts": ablations.prompts,
    "pretraining": ablations.pretraining,
}
CORPORA: dict[Role, str] = {
    "speech": "motion with speech, whose test split is scored",
    "second": "another speaker, for identity",
    "motion": "motion alone, for SiGnature's pretraining",
}


def markdown(trials: Sequence[Table]) -> str:
    """Each cell has the mean over the trials, and their standard deviation if they differ."""
    columns = list(next(iter(trials[0].values())))
    lines = [f"| | {' | '.join(columns)} |", "|---|" + "--:|" * len(columns)]
    for row in trials[0]:
        cells = (_cell([table[row][column] for table in trials]) for column in columns)
        lines.append(f"| {row} | {' | '.join(cells)} |")
    return "\n".join(lines)


def _cell(values: Sequence[float]) -> str:
    if math.isnan(centre := fmean(values)):
        return ""
    decimals = 0 if centre >= 100 else 1 if centre >= 10 else 2
    spread = f" ± {stdev(values):.{decimals}f}" if len(set(values)) > 1 else ""
    return f"{centre:.{decimals}f}{spread}"


def parser() -> argparse.ArgumentParser:
    listed = "\n".join(f"  {name:20}{run.__doc__}" for name, run in EXPERIMENTS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"experiments:\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="+", choices=[*EXPERIMENTS, "all"], metavar="EXPERIMENT", help="or all")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER")
    for role, meaning in CORPORA.items():
        add(f"--{role}", type=Path, nargs="+", metavar="FOLDER", help=meaning)
    add("--speakers", help="of BEAT's or BEAT2's speakers in --speech, only these")
    add("--second-speakers", metavar="SPEAKERS", help="the same, in --second")
    add("--preset", choices=SIZES, default="small", help="the size (default: small)")
    add("--seeds", type=int, default=2, metavar="N", help="trainings of each model (default: 2)")
    add("--encoder", type=Path, metavar="FOLDER", help="FGD's, in place of the shipped one")
    add("--bank", type=Path, metavar="FOLDER", help="gestures besides the built-in ones")
    add("--device", default="cpu", help="for encoders and sampling; training finds any GPU")
    return parser


def rerun(args: argparse.Namespace) -> None:
    if args.seeds < 1:
        raise GesticulateError(f"--seeds must be 1 or more, not {args.seeds}")
    speakers = {"speech": args.speakers, "second": args.second_speakers}
    given = {role: getattr(args, role) for role in CORPORA}
    corpora = {role: Corpus(given[role], speakers.get(role)) for role in CORPORA if given[role]}
    encoder = Encoder.load(args.encoder)
    Bank.open(args.bank)  # so that a bad one is refused before the training
    print(f"Preset {args.preset}, seeds 0 to {args.seeds - 1}, FGD by the encoder {encoder.name}.")
    for name in EXPERIMENTS if "all" in args.names else args.names:
        with progress_bar() as progress:
            lab = Lab(args.output, SIZES[args.preset], corpora, args.device, progress)
            trials = (Trial(lab, seed, encoder, args.bank) for seed in range(args.seeds))
            table = markdown(list(map(EXPERIMENTS[name], trials)))
        print(f"\n## {name}\n\n{EXPERIMENTS[name].__doc__}\n\n{table}", flush=True)


if __name__ == "__main__":
    try:
        rerun(parser().parse_args())
    except GesticulateError as error:
        complain(error)
        sys.exit(1)
