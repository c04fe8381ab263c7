"""The recipe of the shipped face: label speech, learn its sounds, and fit the mouth's shapes.

    python scripts/train_face.py DATA -o build

docs/face-card.md says what DATA holds, and what must be installed. The labels are kept, so a second
run only trains. Copy the two files in build/face over those in src/gesticulate/assets/face.
"""

import argparse
import re
from pathlib import Path

import torch

from gesticulate.audio import phones
from gesticulate.cli.display import progress_bar
from gesticulate.face.mouth import SHAPES
from gesticulate.training.face.export import export
from gesticulate.training.face.fitting import fit
from gesticulate.training.face.labelling import gather
from gesticulate.training.face.network import PhoneNetwork
from gesticulate.training.face.recordings import Recordings
from gesticulate.training.face.shapes import fit_shapes
from gesticulate.training.face.variation import Variations

SET_ASIDE = re.compile(r"\d*7-\d+-0000")
"""LibriSpeech's readers whose number ends in 7, to choose settings on."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=24_000)
    args = parser.parse_args()
    labelled, face = args.output / "labelled", args.output / "face"
    face.mkdir(parents=True, exist_ok=True)
    gather(args.data, labelled)

    sounds = [path.with_suffix(".ogg") for path in sorted(labelled.glob("*/*.json"))]
    music = [sound for sound in sounds if sound.parent.name == "music"]
    speech = [sound for sound in sounds if sound not in music and not SET_ASIDE.match(sound.stem)]
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    network = PhoneNetwork().to(device)
    variations = Variations(Recordings(speech, device), Recordings(music, device), batch=4)
    with progress_bar() as progress:
        fit(network, variations, args.steps, progress)

    phones.GRAPH = face / phones.GRAPH.name  # the shapes are fitted to what the new network hears
    export(network, phones.GRAPH)
    fit_shapes(sorted(args.data.glob("face/facegood/*.npz")), face / SHAPES.name)


if __name__ == "__main__":
    main()
