"""Training: examples, objectives, the loop and export. Needs the `train` extra."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gesticulate.conditions.features import Features
from gesticulate.corpora.prepared import Prepared
from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.files import PathLike, check_vacant
from gesticulate.presets import find_preset, for_tuning
from gesticulate.progress import Progress, unwatched
from gesticulate.runtime.folder import DEFAULT_MODEL, SHIPPED, ModelFolder


def train(
    data: PathLike,
    output: PathLike,
    *,
    preset: str | None = None,
    iterations: int | None = None,
    batch_size: int | None = None,
    init: PathLike | None = None,
    resume: bool = False,
    terms: str = "",
    set: Mapping[str, Any] = {},
    progress: Progress = unwatched,
) -> None:
    """Train a model on prepared data, and write it to the new folder `output`.

    preset  by default "compact", or the settings of `init`
    init    a model to fine-tune
    resume  go on from the checkpoint that an interrupted run left, if there is one
    terms   what the data allows, for the model to record beside the terms of `init`
    set     changes to the preset, such as `{"network.width": 128}`
    """
    with needs_extra("train"):
        from gesticulate.training.checkpoint import Checkpoint, path_for
        from gesticulate.training.loop import run
    start = None if init is None else ModelFolder.read(init)
    base = (
        for_tuning(start.manifest.preset)
        if start and not preset
        else find_preset(preset or "compact")
    )
    if not resume and (saved := path_for(Path(output))).exists():
        raise GesticulateError(
            f"{saved.parent} holds an unfinished run: add --resume, or remove it"
        )
    begun = Checkpoint.find(Path(output))
    if begun and (begun.model.preset.name == base.name or not preset):
        base = begun.model.preset  # a preset may have changed since
    if begun and start and SHIPPED / DEFAULT_MODEL in start.files[0].parents:
        begun = begun.after_shipped(None if preset else base.name)
    settings = base.changed(set).changed({"iterations": iterations, "batch_size": batch_size})
    if start:
        channels = {Features(p).names["channels"] for p in (start.manifest.preset, settings)}
        if len(channels) > 1:
            raise GesticulateError(f"{init} has other channels than this preset")
    elif settings.objective.teacher_steps:
        raise GesticulateError("teacher_steps needs a model to start from, as the teacher")
    prepared = Prepared.open(Path(data))
    check_vacant(Path(output))
    try:
        run(settings, prepared, Path(output), start, begun, terms, progress)
    except (MemoryError, RuntimeError) as error:
        # torch has no class of its own for it on a CPU.
        if not re.search("allocate|out of memory", str(error)):
            raise
        raise GesticulateError("out of memory: use a smaller --batch-size or network") from error
