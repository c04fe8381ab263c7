"""The denoiser as the runtime sees it, and its ONNX back end."""

import math
from collections.abc import Mapping
from typing import Protocol

import numpy as np

from gesticulate.arrays import Floats, spans
from gesticulate.conditions.declared.style import STYLE
from gesticulate.devices import helpers, import_onnxruntime, onnx_threads, thread_count
from gesticulate.errors import GesticulateError
from gesticulate.representation.channels import Representation
from gesticulate.runtime.folder import GRAPH, WEIGHTS, ModelFolder

SMALL_NETWORK = 5_000_000
"""Parameters. Its operations are too short to share, so each thread takes whole windows instead."""
THREAD_FRAMES = 96
"""The least work that is worth starting a thread for."""
_SLOWER_FUSED = ["SkipLayerNormFusion"]


class Backend(Protocol):
    def __call__(self, noisy: Floats, time: Floats, conditions: Mapping[str, Floats]) -> Floats:
        """Clean channels for a batch of windows; see `nets.denoiser` for the inputs."""


class OnnxDenoiser:
    def __init__(self, folder: ModelFolder) -> None:
        ort = import_onnxruntime()
        options = ort.SessionOptions()
        options.log_severity_level = 4
        small = sum(value.size for value in folder.parameters.values()) < SMALL_NETWORK
        self._threads = thread_count() if small else 1
        options.intra_op_num_threads = 1 if small else onnx_threads()
        options.add_session_config_entry("session.force_spinning_stop", "1")
        values = [ort.OrtValue.ortvalue_from_numpy(value) for value in folder.parameters.values()]
        options.add_external_initializers(list(folder.parameters), values)
        try:
            self._session = ort.InferenceSession(
                folder.graph, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSED
            )
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise GesticulateError(f"the model's {GRAPH} or {WEIGHTS} is damaged") from error
        manifest = folder.manifest
        expected = manifest.widths | {"noisy": Representation(manifest.preset.channels).count}
        taken = {i.name: i.shape[-1] for i in self._session.get_inputs() if i.name != "time"}
        if taken != expected or taken.get(STYLE.name, 0) != len(manifest.styles):
            raise GesticulateError(f"the model's {manifest.FILE} does not describe its {GRAPH}")

    def __call__(self, noisy: Floats, time: Floats, conditions: Mapping[str, Floats]) -> Floats:
        inputs = {"noisy": noisy, "time": time, **conditions}

        def run(rows: slice) -> Floats:
            feed = {name: np.ascontiguousarray(v[rows], np.float32) for name, v in inputs.items()}
            return self._session.run(None, feed)[0]

        windows, frames, _ = noisy.shape
        share = math.ceil(max(windows / self._threads, THREAD_FRAMES / frames))
        own, *others = spans(windows, share)
        if not others:
            return run(own)
        shared = helpers().map(run, others)
        return np.concatenate([run(own), *shared])
