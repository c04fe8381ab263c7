"""ZeroEGGS (Ghorbani et al. 2023): `067_Speech_2_x_1_0`, BVH and WAV; Speech is its style."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from gesticulate.corpora.layouts import plain
from gesticulate.corpora.recording import Recording

_ORIGINAL = re.compile(r"\d{3}_[A-Za-z]+_\d+")
_NAME = re.compile(r"\d{3}_[A-Za-z]+_\d+(_mirror)?_x_\d_\d+")


def owns(path: Path) -> bool:
    return bool(_NAME.fullmatch(path.stem)) or _is_original(path)


def recordings(files: Sequence[Path]) -> Iterator[Recording]:
    for recording in plain.recordings(files):
        if _is_original(recording.source):
            yield replace(recording, left_out="ZeroEGGS's original/ is out of step with its sound")
            continue
        number, style, *_ = recording.name.split("_")
        # Each performance also comes mirrored, and at other speeds.
        yield replace(recording, style=style, family=f"{number}_{style}")


def _is_original(path: Path) -> bool:
    """Those are the takes of `clean/` before they were trimmed and aligned."""
    return path.parent.name.lower() == "original" and bool(_ORIGINAL.match(path.stem))
