"""Turn speech into full-body gestures.

model = gesticulate.load()
model.generate("talk.wav", seed=0).save("talk.mp4")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gesticulate.errors import GesticulateError as GesticulateError

if TYPE_CHECKING:
    from gesticulate.batch.run import generate as generate
    from gesticulate.corpora.prepare import prepare as prepare
    from gesticulate.cues.cue import Cue as Cue
    from gesticulate.cues.gestures import add_gesture as add_gesture
    from gesticulate.cues.gestures import list_gestures as list_gestures
    from gesticulate.cues.gestures import preview_gesture as preview_gesture
    from gesticulate.cues.live_words import LiveWords as LiveWords
    from gesticulate.evaluation.run import evaluate as evaluate
    from gesticulate.motion import Motion as Motion
    from gesticulate.runtime.model import Model as Model
    from gesticulate.runtime.model import load as load
    from gesticulate.scene.run import make_scene as make_scene
    from gesticulate.server import serve as serve
    from gesticulate.training import train as train
    from gesticulate.training.fgd_encoder import train_encoder as train_encoder
    from gesticulate.training.personal import personalize as personalize

# Imported on first use, so that `gesticulate --help` does not wait for numpy.
_HOMES = {
    "Cue": "cues.cue",
    "LiveWords": "cues.live_words",
    "Model": "runtime.model",
    "Motion": "motion",
    "add_gesture": "cues.gestures",
    "evaluate": "evaluation.run",
    "generate": "batch.run",
    "list_gestures": "cues.gestures",
    "load": "runtime.model",
    "make_scene": "scene.run",
    "personalize": "training.personal",
    "prepare": "corpora.prepare",
    "preview_gesture": "cues.gestures",
    "serve": "server",
    "train": "training",
    "train_encoder": "training.fgd_encoder",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(["GesticulateError", *_HOMES])
