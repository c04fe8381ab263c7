import json
import os
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile
import torch
from synthetic import voice
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny import SMALL, write_corpus, write_encoders

import gesticulate
from gesticulate import GesticulateError
from gesticulate.conditions import CONDITIONS
from gesticulate.runtime.denoiser import OnnxDenoiser
from gesticulate.runtime.folder import ModelFolder
from gesticulate.runtime.torch_denoiser import TorchDenoiser
from gesticulate.training.objective import Criterion

ADVERSARIAL = SMALL | {"layers": 1, "root_layers": 1, "adversary": "semi-implicit"}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus") / "takes")


@pytest.fixture(scope="module")
def data(corpus):
    gesticulate.prepare([corpus], corpus.parent / "prepared")
    return corpus.parent / "prepared"


def command(data, output, settings):
    options = [f"--set={key}={value}" for key, value in settings.items()]
    return ["-m", "gesticulate", "train", "--data", data, "-o", output, *options]


def weights(model):
    return (model / "weights.safetensors").read_bytes()


@pytest.mark.parametrize("preset", ["compact", "didiffges", "didiffges-dance", "signature"])
def test_each_preset_at_full_size_trains_exports_and_generates(preset, corpus, tmp_path):
    wavlm, clip = write_encoders(tmp_path)
    settings = {"compact": {}, "signature": clip | {"steps": 3}}.get(preset, wavlm)
    gesticulate.prepare([corpus], tmp_path / "data", preset=preset, set=settings)
    faster = settings | {"learning_rate": 0.01, "batch_size": 2, "iterations": 3}
    gesticulate.train(tmp_path / "data", tmp_path / "model", preset=preset, set=faster)

    model = gesticulate.load(tmp_path / "model")
    motion = model.generate(corpus / "take0.wav", transcript=corpus / "take0.srt")
    assert motion.poses.shape == (240, 165)
    assert np.isfinite(motion.poses).all()
    assert motion.poses[:, :66].std(axis=0).min() > 0

    folder, rng = ModelFolder.read(tmp_path / "model"), np.random.default_rng(0)
    frames = model.preset.windows.frames - 8
    given = {
        name: rng.random(CONDITIONS[name].shape(3, frames, width))
        for name, width in folder.manifest.widths.items()
    }
    inputs = rng.normal(size=(3, frames, len(folder.normalisation.mean))), rng.random(3), given
    in_torch = TorchDenoiser.load(folder, "cpu")(*inputs)
    tolerance = in_torch.std() * (0.03 if preset == "compact" else 1e-3)  # compact's is in integers
    np.testing.assert_allclose(OnnxDenoiser(folder)(*inputs), in_torch, atol=tolerance)
    assert os.fsencode(sys.prefix) not in folder.graph


def test_a_killed_run_resumes_to_the_same_weights(data, tmp_path):
    settings = ADVERSARIAL | {"iterations": 24, "checkpoint_every": 1}
    killed = [sys.executable, *command(data, tmp_path / "killed", settings)]
    subprocess.run([sys.executable, *command(data, tmp_path / "whole", settings)], check=True)
    with subprocess.Popen(killed) as run:
        while run.poll() is None and not (tmp_path / "killed.run/checkpoint.pt").exists():
            time.sleep(0.01)
        time.sleep(0.2)
        run.kill()
    assert not (tmp_path / "killed").exists()

    with pytest.raises(GesticulateError, match="unfinished run"):
        gesticulate.train(data, tmp_path / "killed", set=settings)
    with pytest.raises(GesticulateError, match=r"started with objective\.foot=300"):
        gesticulate.train(data, tmp_path / "killed", set=settings | {"foot": 1}, resume=True)
    subprocess.run([*killed, "--resume"], check=True)
    assert weights(tmp_path / "killed") == weights(tmp_path / "whole")


WORKER = """
import hashlib, json, os, sys, gesticulate
from gesticulate.training.trainer import Trainer

def digest(tensors):
    return hashlib.sha1(b"".join(t.numpy().tobytes() for t in tensors)).hexdigest()

def step(self, examples, iteration, step=Trainer.step):
    losses = step(self, examples, iteration)
    row = [digest(network.values()) for network in self.state()[:3]]
    row.append(digest([self._batch(examples, iteration, self._accelerator.process_index)["clean"]]))
    with open(f"rank{os.environ['RANK']}", "a") as log:
        print(*row, file=log)
    return losses

Trainer.step = step
gesticulate.train(sys.argv[1], "model", set=json.loads(sys.argv[2]))
"""


def test_two_processes_see_different_data_and_stay_in_step(data, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "worker.py").write_text(WORKER)
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    settings = json.dumps(ADVERSARIAL | {"iterations": 4})
    subprocess.run(
        [sys.executable, *launch, f"--master-port={port}", "worker.py", data, settings],
        cwd=tmp_path,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        check=True,
    )
    first, second = (np.loadtxt(tmp_path / f"rank{rank}", str) for rank in (0, 1))
    assert (first[:, :3] == second[:, :3]).all()  # the average, the denoiser, the discriminators
    assert (first[:, 3] != second[:, 3]).all()
    assert all(len(set(column)) == 4 for column in first.T)
    assert len(gesticulate.load(tmp_path / "model").generate((voice(1), 16_000))) == 30


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_checkpoint(
    data, tmp_path, monkeypatch
):
    calls = []

    def failing(*arguments, objective=Criterion.__call__):
        own, judged = objective(*arguments)
        calls.append(None)
        return own | ({"foot": own["foot"] * torch.nan} if len(calls) == 4 else {}), judged

    monkeypatch.setattr(Criterion, "__call__", failing)
    with pytest.raises(GesticulateError, match="not finite at iteration 4"):
        gesticulate.train(data, tmp_path / "model", set=SMALL | {"checkpoint_every": 1})
    saved = torch.load(tmp_path / "model.run/checkpoint.pt")
    assert saved["iterations_done"] == 3
    assert all(value.isfinite().all() for value in saved["trainer"][1].values())


def test_pretraining_without_sound_then_fine_tuning_with_it(corpus, data, tmp_path):
    (tmp_path / "mute").mkdir()
    for take in range(12):
        (tmp_path / f"mute/take{take}.npz").write_bytes((corpus / "take0.npz").read_bytes())
    gesticulate.prepare([tmp_path / "mute"], tmp_path / "mute-data")
    settings = SMALL | {"iterations": 60, "validate_every": 30}
    gesticulate.train(tmp_path / "mute-data", tmp_path / "base", set=settings)
    curves = EventAccumulator(str(tmp_path / "base.run")).Reload()
    early, late = (event.value for event in curves.Scalars("validation/loss"))
    assert late < early
    assert (tmp_path / "base.run/sample-0000060.mp4").stat().st_size > 10_000

    gesticulate.train(data, tmp_path / "tuned", init=tmp_path / "base", iterations=2)
    base, tuned = (ModelFolder.read(tmp_path / name) for name in ("base", "tuned"))
    assert tuned.manifest.widths.keys() - base.manifest.widths.keys() == {"speech", "energy"}
    assert max(np.abs(tuned.parameters[k] - v).max() for k, v in base.parameters.items()) < 0.005
    for change in ({"width": 64}, {"layers": 2}):
        with pytest.raises(GesticulateError, match="another shape"):
            gesticulate.train(data, tmp_path / "other", init=tmp_path / "base", set=change)


def test_a_model_can_hear_the_sentence_alone(corpus, tmp_path):
    _, clip = write_encoders(tmp_path)
    settings = SMALL | clip | {"audio_encoder": "none", "words": False, "film": False}
    gesticulate.prepare([corpus], tmp_path / "data", preset="signature", set=settings)
    settings |= {"iterations": 3, "learning_rate": 0.01, "steps": 2, "layers": 1}
    gesticulate.train(tmp_path / "data", tmp_path / "model", preset="signature", set=settings)
    (tmp_path / "other.srt").write_text((corpus / "take0.srt").read_text().replace("wave", "jump"))
    model = gesticulate.load(tmp_path / "model")
    first, other_sound, other_words = (
        model.generate(corpus / sound, transcript=words, seed=0).poses[:, :66]
        for sound, words in [
            ("take0.wav", corpus / "take0.srt"),
            ("take1.wav", corpus / "take0.srt"),
            ("take0.wav", tmp_path / "other.srt"),
        ]
    )
    assert np.array_equal(first, other_sound)
    assert not np.array_equal(first, other_words)


def test_sound_that_is_all_too_short_does_not_make_a_deaf_model(corpus, tmp_path):
    (tmp_path / "takes").mkdir()
    (tmp_path / "takes/long.npz").write_bytes((corpus / "take0.npz").read_bytes())
    soundfile.write(tmp_path / "takes/short.wav", voice(2), 16_000)
    gesticulate.prepare([tmp_path / "takes"], tmp_path / "data")
    with pytest.raises(GesticulateError, match="sound is shorter than a window"):
        gesticulate.train(tmp_path / "data", tmp_path / "model")


def test_training_never_overwrites(data, tmp_path):
    (tmp_path / "model.json").write_text("{}")
    with pytest.raises(GesticulateError, match="already exists"):
        gesticulate.train(data, tmp_path, resume=True)
