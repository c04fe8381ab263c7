"""Set a model beside other systems' motion for the same speech, and beside the real take.

    python experiments/peers.py DATA [--model MODEL] [--seed N] [--report DIR]

DATA holds `peers/SYSTEM_TAKE.npz`, BEAT2 in `beat2/`, and any other takes' speech in `voices/`.
Prints a Markdown table for each take. The real motion for FGD is BEAT2's training split.
"""

import argparse
from pathlib import Path

import gesticulate
from gesticulate import GesticulateError, Motion
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.corpora.layouts import find_recordings
from gesticulate.corpora.recording import Recording

SYSTEMS = {"emage": "EMAGE", "mambatalk": "MambaTalk"}


def on_equal_terms(motions: dict[str, Motion], take: Recording) -> dict[str, Motion]:
    """Cut to the shortest, since FGD and drift depend on the length, and with the take's sound."""
    frames = min(map(len, motions.values()))
    audio = Audio.open((Audio.open(take.audio).samples(RATE)[: frames * RATE // FPS + 1], RATE))
    return {name: Motion(m.poses[:frames], m.trans[:frames], audio) for name, m in motions.items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="compact")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--report", type=Path, help="a folder for each take's plots and video")
    args = parser.parse_args()

    beat2 = find_recordings(args.data / "beat2")
    training = [take.motion for take in beat2 if take.split == "train"]
    takes = {t.name: t for t in [*find_recordings(args.data / "voices"), *beat2] if t.audio}
    peers: dict[str, dict[str, Motion]] = {}
    for found in find_recordings(args.data / "peers"):
        system, _, name = found.name.partition("_")
        if name not in takes:
            raise GesticulateError(f"no audio pairs with {found.source}")
        peers.setdefault(name, {})[SYSTEMS.get(system, system)] = Motion.load(found.source)

    model = gesticulate.load(args.model)
    if args.report:
        args.report.mkdir(parents=True, exist_ok=True)
    for name, systems in sorted(peers.items(), reverse=True):
        take = takes[name]
        motions = {Path(args.model).name: model.generate(take.audio, seed=args.seed), **systems}
        if take.motion:
            motions["Real take"] = Motion.load(take.motion)
        evaluation = gesticulate.evaluate(
            on_equal_terms(motions, take),
            real=training,
            train=training,
            report=args.report and args.report / name,
        )
        del evaluation.sets["real"]  # the training takes are of other speech
        print(f"### `{name}`\n\n{evaluation.markdown()}\n")


if __name__ == "__main__":
    try:
        main()
    except GesticulateError as error:
        raise SystemExit(f"error: {error}") from error
