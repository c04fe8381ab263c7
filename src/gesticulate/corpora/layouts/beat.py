"""BEAT (Liu et al. 2022): for each speaker, `2_scott_0_1_1` as `.bvh`, `.wav` and `.TextGrid`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gesticulate.corpora.layouts import plain
from gesticulate.corpora.recording import Recording

_NAME = re.compile(r"(\d+)_([a-z]+)(_\d+){3}(_[a-z])?", re.IGNORECASE)


def owns(path: Path) -> bool:
    return bool(_NAME.fullmatch(path.stem))


def recordings(files: Sequence[Path]) -> list[Recording]:
    # Its .json files hold faces, and its .txt files labels.
    return [with_speaker(found) for found in plain.recordings(files, [".textgrid", ".vtt", ".srt"])]


def with_speaker(recording: Recording) -> Recording:
    if not (name := _NAME.fullmatch(recording.name.lower())):
        return recording
    number, speaker = name[1], name[2]
    names = speaker, number, f"{number}_{speaker}"
    return replace(recording, style=speaker, speaker=names, starts_together=True, captured_fps=120)
