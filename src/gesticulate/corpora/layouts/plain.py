"""Any folder: motion, sound and transcripts go together when they have the same name."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from gesticulate.audio.source import SOUNDS
from gesticulate.corpora.recording import Recording
from gesticulate.formats import READERS
from gesticulate.words.transcripts import TRANSCRIPTS

# Of two files that differ only in suffix, the one that is earlier here is used.
MOTIONS = tuple(
    dict.fromkeys([".npz", ".bvh", *(suffix for suffix in READERS if suffix != ".vrm")])
)

_NEARNESS: tuple[Callable[[Path], object], ...] = (
    lambda path: path.parent,  # a.bvh, a.wav
    lambda path: path.parent.parent,  # ann/motion/a.bvh, ann/audio/a.wav
    lambda path: path.parent.name,  # motion/ann/a.bvh, audio/ann/a.wav
    lambda path: None,  # the only two of that name
)


def owns(path: Path) -> bool:
    return path.suffix.lower() in (*MOTIONS, *SOUNDS, *TRANSCRIPTS)


def recordings(files: Sequence[Path], transcripts: Sequence[str] = TRANSCRIPTS) -> list[Recording]:
    motions, sounds = best_of(files, MOTIONS), best_of(files, SOUNDS)
    sound_of, text_of = _pairs(motions, sounds), _pairs(sounds, best_of(files, transcripts))
    paired = [
        Recording(motion, motion, sound, text_of.get(sound)) for motion, sound in sound_of.items()
    ]
    silent = [Recording(motion, motion) for motion in motions if motion not in sound_of]
    unseen = sorted(set(sounds) - set(sound_of.values()))
    return paired + silent + [Recording(sound, None, sound, text_of.get(sound)) for sound in unseen]


def best_of(files: Iterable[Path], suffixes: Sequence[str]) -> list[Path]:
    """The files with these suffixes, one for each name in each folder."""
    wanted = [path for path in files if path.suffix.lower() in suffixes]
    wanted.sort(key=lambda path: suffixes.index(path.suffix.lower()), reverse=True)
    return sorted({(path.parent, path.stem): path for path in wanted}.values())


def _pairs(these: list[Path], those: list[Path]) -> dict[Path, Path]:
    """Match files by name, the nearest first, wherever there is only one way to."""
    pairs: dict[Path, Path] = {}
    for place in _NEARNESS:
        taken = {*pairs, *pairs.values()}
        groups: dict[object, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
        for side, paths in enumerate((these, those)):
            for path in paths:
                if path not in taken:
                    groups[place(path), path.stem.casefold()][side].append(path)
        pairs |= {a[0]: b[0] for a, b in groups.values() if len(a) == len(b) == 1}
    return pairs
