"""A model of one's own, from a minute of motion and audio. Needs the `train` extra."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gesticulate.audio.prosody import RATE
from gesticulate.body.smplx import FPS
from gesticulate.corpora.prepare import prepare
from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.files import PathLike, check_vacant
from gesticulate.motion import Motion
from gesticulate.presets import find_preset, for_tuning
from gesticulate.progress import Progress, unwatched
from gesticulate.runtime.folder import DEFAULT_MODEL, SHIPPED
from gesticulate.runtime.model import Model, load
from gesticulate.settings import Preset
from gesticulate.training import train
from gesticulate.training.personal.report import Comparison, Verdict
from gesticulate.training.personal.takes import Excerpt, Takes
from gesticulate.training.pool import IDLE_STYLE

TUNING = {"iterations": 300, "optimiser": "muon", "learning_rate": 1.5e-3}
FROM_SCRATCH = {"iterations": 1500}
# More warps than usual: a model soon knows a minute by heart, and then has less need to listen.
_EITHER_WAY = {"batch_size": 16, "warps": 12, "checkpoint_every": 50, "validate_every": 10**9}
IDLE_SECONDS = 40


def personalize(
    folder: PathLike,
    output: PathLike,
    *,
    init: PathLike | None = None,
    from_scratch: bool = False,
    iterations: int | None = None,
    terms: str = "",
    resume: bool = True,
    set: Mapping[str, Any] = {},
    progress: Progress = unwatched,
) -> Verdict:
    """Train a model on the takes in `folder`, and write it and a report to the new folder `output`.

    init          the model to start from, if not the shipped one
    from_scratch  start from no model, so that the weights owe nothing to other data
    terms         what the takes allow, for the model to record beside the terms of `init`
    resume        go on from where an interrupted run stopped; otherwise discard that run
    set           changes to the settings, such as `{"training.seed": 1}`
    """
    if from_scratch and init is not None:
        raise GesticulateError("choose one of init and from_scratch")
    check_vacant(Path(output))
    given: dict[str, Any] = {
        "init": init and Path(init).name,
        "from_scratch": from_scratch,
        "terms": terms,
    }
    given |= {"iterations": iterations, **set}
    init = None if from_scratch else init or SHIPPED / DEFAULT_MODEL
    start = None if init is None else load(init)
    preset = _settings(start).changed(set).changed({"iterations": iterations})
    shortest = math.ceil(preset.windows.frames * FPS / preset.channels.fps)
    takes = Takes.read(Path(folder), shortest, progress)
    comparison = Comparison(takes)
    with needs_extra("train"):
        import matplotlib  # noqa: F401  (the video needs it: better to miss it before training)

        from gesticulate.training.checkpoint import Checkpoint
        from gesticulate.training.personal.workspace import GENERATED, Workspace

    clips, workspace = takes.training + takes.idling, Workspace(Path(output), resume)
    workspace.begin({k: str(v) for k, v in given.items() if v or k in set}, clips, takes.voices)
    if begun := Checkpoint.find(workspace.model):  # its release may have had other settings
        preset = begun.model.preset.changed(set).changed({"iterations": iterations})
    if not workspace.model.exists():
        if start and preset.augmentation.resting and not takes.idling:
            clips.append(Excerpt(GENERATED, IDLE_STYLE, _idling(start)))
        shared: dict[str, Any] = {"set": preset.flat(), "progress": progress}
        prepare(workspace.corpora(clips, takes.voices), workspace.data, **shared)
        train(workspace.data, workspace.model, init=init, resume=True, terms=terms, **shared)
    report = comparison.write(load(workspace.model), start, workspace.model, progress)
    workspace.deliver()
    return report


def _settings(start: Model | None) -> Preset:
    if start is None:
        return find_preset(DEFAULT_MODEL).changed(FROM_SCRATCH | _EITHER_WAY)
    return for_tuning(start.preset).changed(TUNING | _EITHER_WAY)


def _idling(model: Model) -> Motion:
    """How the model breathes and sways in silence, which takes of speech would make it forget."""
    silence = np.zeros(IDLE_SECONDS * RATE, np.float32)
    return model.generate((silence, RATE), seed=0)
