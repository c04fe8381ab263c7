"""The denoiser as the runtime sees it, and its ONNX back end."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.devices import onnx_threads
from gesticulate.errors import GesticulateError
from gesticulate.representation.channels import Representation
from gesticulate.runtime.folder import GRAPH, WEIGHTS, ModelFolder


class Denoiser(Protocol):
    def __call__(self, noisy: Floats, time: Floats, conditions: Mapping[str, Floats]) -> Floats:
        """Clean channels for a batch of windows; see `nets.denoiser` for the inputs."""


class OnnxDenoiser:
    def __init__(self, folder: ModelFolder) -> None:
        import onnxruntime as ort

        options = ort.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = onnx_threads()
        options.add_session_config_entry("session.force_spinning_stop", "1")
        values = [ort.OrtValue.ortvalue_from_numpy(value) for value in folder.parameters.values()]
        options.add_external_initializers(list(folder.parameters), values)
        try:
            self._session = ort.InferenceSession(folder.graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise GesticulateError(f"the model's {GRAPH} or {WEIGHTS} is damaged") from error
        manifest = folder.manifest
        expected = manifest.widths | {"noisy": Representation(manifest.preset.channels).count}
        taken = {i.name: i.shape[-1] for i in self._session.get_inputs() if i.name != "time"}
        if taken != expected or taken.get("style", 0) != len(manifest.styles):
            raise GesticulateError(f"the model's {manifest.FILE} does not describe its {GRAPH}")

    def __call__(self, noisy: Floats, time: Floats, conditions: Mapping[str, Floats]) -> Floats:
        inputs = {"noisy": noisy, "time": time, **conditions}
        feed = {name: np.ascontiguousarray(value, np.float32) for name, value in inputs.items()}
        return self._session.run(None, feed)[0]
