import os
import subprocess
import sys

import numpy as np
import pytest

from gesticulate.conditions import CONDITIONS
from gesticulate.runtime.denoiser import OnnxDenoiser
from gesticulate.runtime.folder import ModelFolder


@pytest.mark.parametrize(("threads", "frames"), [(1, 32), (3, 48), (2, 128)])
def test_a_window_comes_out_the_same_to_the_bit_in_any_batch(monkeypatch, threads, frames):
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    folder, rng = ModelFolder.read(), np.random.default_rng(0)
    denoiser, time = OnnxDenoiser(folder), rng.random(7)
    noisy = rng.normal(size=(7, frames, len(folder.normalisation.mean)))
    conditions = {
        name: rng.random(CONDITIONS[name].shape(7, frames, width))
        for name, width in folder.manifest.widths.items()
    }

    def clean(rows):
        return denoiser(noisy[rows], time[rows], {k: v[rows] for k, v in conditions.items()})

    alone = np.concatenate([clean([row]) for row in range(7)])
    for rows in (list(range(7)), [5, 2], [6, 0, 3]):
        np.testing.assert_array_equal(clean(rows), alone[rows])


def test_loading_a_model_leaves_no_telemetry_record(tmp_path):
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "TMPDIR"), str(tmp_path))
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"} | places
    script = "import gesticulate; gesticulate.load()"
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert not list(tmp_path.rglob("*"))
