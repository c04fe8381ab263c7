"""Which recordings of the corpora become takes, under which name and in which split."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gesticulate.corpora.layouts import find_recordings
from gesticulate.corpora.prepared import Split
from gesticulate.corpora.recording import Recording, Skipped, printable
from gesticulate.errors import GesticulateError, unknown

type Speakers = str | int | Iterable[str | int] | None


class Selected(NamedTuple):
    recording: Recording
    name: str
    split: Split


def select(
    corpora: Sequence[Path], speakers: Speakers, additional: bool, earlier: Mapping[str, Split]
) -> tuple[list[Selected], list[Skipped]]:
    """`earlier` has the splits of takes that are already prepared, by key."""
    found: dict[str, tuple[Recording, Split]] = {}
    for corpus in corpora:
        recordings = find_recordings(corpus)
        drawn = _draw_splits(recordings, corpus.resolve())
        for recording in recordings:
            split = earlier.get(recording.key) or drawn.get(recording.key, "train")
            found.setdefault(recording.key, (recording, recording.split or split))
    recordings = [recording for recording, _ in found.values()]
    wanted = wanted_speakers(speakers, recordings)
    chosen, skipped = [], []
    for (recording, split), name in zip(found.values(), _names(recordings), strict=True):
        if wanted and recording.speaker and wanted.isdisjoint(recording.speaker):
            continue
        if recording.left_out:
            skipped.append(Skipped(name, recording.left_out))
        elif recording.additional and not additional:
            skipped.append(Skipped(name, "in BEAT2's additional split, which --additional adds"))
        else:
            chosen.append(Selected(recording, name, split))
    return chosen, skipped


def _draw_splits(recordings: list[Recording], corpus: Path) -> dict[str, Split]:
    """By key, a tenth of the performances for validation and a tenth for testing.

    They are drawn by their names within the corpus, so that every machine draws the same.
    """
    keys = defaultdict(list)
    for each in recordings:
        if each.motion and not (each.split or each.left_out):
            name = each.family or each.source.relative_to(corpus).with_suffix("").as_posix()
            keys[hashlib.sha256(printable(name).encode()).digest()].append(each.key)
    order, tenth = sorted(keys), len(keys) // 10
    drawn: dict[Split, list[bytes]] = {"val": order[:tenth], "test": order[tenth : 2 * tenth]}
    return {key: split for split, lots in drawn.items() for lot in lots for key in keys[lot]}


def wanted_speakers(speakers: Speakers, recordings: list[Recording]) -> set[str]:
    if speakers is None:
        return set()
    listed = [speakers] if isinstance(speakers, str | int) else speakers
    wanted = set(" ".join(map(str, listed)).lower().replace(",", " ").split())
    known = {name for recording in recordings for name in recording.speaker}
    if wanted and not known:
        raise GesticulateError("cannot choose speakers: only BEAT and BEAT2 name theirs")
    for name in sorted(wanted - known):
        raise unknown("speaker", name, sorted(known))
    return wanted


def _names(recordings: list[Recording]) -> list[str]:
    """Each one's own name, with as many of its folders as it takes to tell it from the others."""
    names = [recording.name for recording in recordings]
    for depth in range(1, max(len(recording.source.parts) for recording in recordings)):
        counts = Counter(names)
        for index, recording in enumerate(recordings):
            if counts[names[index]] > 1:
                folders = recording.source.parts[1:-1][-depth:]
                names[index] = printable("/".join([*folders, recording.name]))
    return names
