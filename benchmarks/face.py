"""The face against aligned phones, and what it costs.

    python benchmarks/face.py FOLDER...

A folder holds recordings, each beside a TextGrid of its name with an ARPAbet tier called `phones`.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
from praatio import textgrid
from scipy.signal import butter, sosfilt

import gesticulate
from gesticulate.arrays import Floats
from gesticulate.audio import phones
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.face.animator import FaceAnimator
from gesticulate.face.track import CHANNELS, VISEMES, Face
from gesticulate.files import DEMO_SPEECH

type Phone = tuple[float, float, str]

VISEME_OF = {
    phone: VISEMES.index("aa" if name == "uh" else name)
    for name, group in phones.SOUNDS.items()
    for phone in group.split()
    if phone not in ("SIL", "HH", "NG")  # the last two take their neighbours' shapes
}
SHUT, OPEN = 0.05, 0.2
"""Gaps between the lips, where 1 is a wide open jaw."""


def joined(folder: Path) -> tuple[Floats, list[Phone]]:
    """The folder's recordings end to end, and their phones."""
    sounds, labels, start = [], [], 0.0
    for grid in sorted(folder.glob("*.TextGrid")):
        sound = next(path for path in folder.glob(f"{grid.stem}.*") if path != grid)
        tier = textgrid.openTextgrid(str(grid), includeEmptyIntervals=False).getTier("phones")
        labels += [
            (start + a, start + b, name.upper().rstrip("012")) for a, b, name in tier.entries
        ]
        sounds.append(Audio.open(sound).samples(RATE))
        start += len(sounds[-1]) / RATE
    return np.concatenate(sounds), labels


def versions(sound: Floats) -> Iterator[tuple[str, Floats, float | None]]:
    """A name, the sound, and the lookahead."""
    yield "file", sound, None
    yield "live", sound, 0.1
    band = butter(8, (300, 3400), "bandpass", fs=RATE, output="sos")
    yield "telephone", sosfilt(band, sound), None
    hiss = np.random.default_rng(0).normal(0, sound.std() / 10**0.5, len(sound))
    yield "noise 10 dB down", sound + hiss, None


def scores(face: Face, labels: list[Phone]) -> list[str]:
    weights = dict(zip(face.blendshape_names, face.blendshapes.T, strict=True))
    gap, strongest = weights["jawOpen"] - weights["mouthClose"], face.visemes.argmax(axis=1)
    right, shut, parted = [], [], []
    for start, end, name in labels:
        if name not in VISEME_OF:
            continue
        right += list(
            strongest[int(np.ceil(start * FPS)) : int(np.ceil(end * FPS))] == VISEME_OF[name]
        )
        near = gap[int(start * FPS) : int(end * FPS) + 2]
        if name in ("P", "B", "M"):
            shut.append(near.min() < SHUT)
        elif name in ("AA", "AE", "AW", "AY"):
            parted.append(near.max() > OPEN)
    blinks = np.count_nonzero(np.diff(1 * (weights["eyeBlinkLeft"] > 0.6)) > 0)
    shares = (f"{np.mean(each):.0%}" for each in (right, shut, parted))
    return [*shares, f"{blinks * 60 * FPS / len(gap):.0f}"]


def cost(work: Callable[[], object], runs: int = 15) -> float:
    """The median ratio of its time to that with the face's hearing and animation cut out."""

    def seconds(has_face: bool) -> float:
        with ExitStack() as stack:
            if not has_face:
                stack.enter_context(patch.object(phones, "magnitudes", no_spectra))
                stack.enter_context(patch.object(phones.PhoneReader, "push", deaf))
                stack.enter_context(patch.object(FaceAnimator, "push", blank))
            start = time.perf_counter()
            work()
            return time.perf_counter() - start

    def no_spectra(samples: Floats, starts: Floats) -> Floats:
        return np.empty((len(starts), phones.BINS), np.float32)

    def deaf(self: object, spectra: Floats) -> Floats:
        return np.zeros((spectra.shape[1], phones.WIDTH), np.float32)

    def blank(self: object, voice: object, body: Floats, sights: object) -> Face:
        return Face.of_channels(np.zeros((len(body), len(CHANNELS)), np.float32))

    return statistics.median(seconds(True) / seconds(False) for _ in range(runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="*")
    model = gesticulate.load()
    print("| Voices | As | Right viseme | Lips meet | Vowels open | Blinks a minute |")
    print("|---|---|--:|--:|--:|--:|")
    for folder in parser.parse_args().folders:
        sound, labels = joined(folder)
        for name, version, lookahead in versions(sound):
            face = model.generate((version, RATE), lookahead=lookahead, seed=0).face
            assert face is not None
            print("|", " | ".join([folder.name, name, *scores(face, labels)]), "|")

    minute = np.resize(Audio.open(DEMO_SPEECH).samples(RATE), 60 * RATE)
    whole = cost(lambda: model.generate((minute, RATE)))
    live = cost(lambda: model.generate((minute[: 5 * RATE], RATE), lookahead=0.1))
    print(f"\nThe face adds {whole - 1:.0%} to a minute of speech, and {live - 1:.0%} to a stream.")


if __name__ == "__main__":
    main()
