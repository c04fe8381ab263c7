import math
from dataclasses import replace

import pytest
import rerun
from columns import JUDGES
from lab import Corpus, Lab
from runs import RUNS
from sizes import SIZES
from tiny import write_corpus, write_encoders
from trial import Trial

from gesticulate import GesticulateError
from gesticulate.evaluation.encoder import Encoder
from gesticulate.presets import find_preset
from gesticulate.runtime.folder import ModelFolder
from gesticulate.runtime.prediction import sampler_of
from gesticulate.runtime.torch_denoiser import TorchDenoiser


@pytest.fixture
def hurried(monkeypatch):
    """Models run in torch, since exporting is slow, and no sampler takes over three steps."""

    def without_graph(network, manifest, normalisation, integers):
        weights = {name: value.detach().numpy() for name, value in network.named_parameters()}
        return ModelFolder(manifest, weights, normalisation, b"")

    def few_steps(settings):
        return replace(sampler_of(settings), steps=min(settings.steps, 3))

    monkeypatch.setattr("gesticulate.training.export._folder", without_graph)
    monkeypatch.setattr(
        "gesticulate.runtime.model.OnnxDenoiser", lambda folder: TorchDenoiser.load(folder, "cpu")
    )
    monkeypatch.setattr("gesticulate.runtime.sampling.sampler_of", few_steps)


@pytest.mark.usefixtures("hurried")
def test_every_experiment_fills_its_table(tmp_path):
    small, (_, clip) = SIZES["small"], write_encoders(tmp_path)
    tiny = {"width": 16, "layers": 1, "batch_size": 2, "frames": 96, "overlap": 2}
    size = replace(
        small,
        changes={
            "didiffges": small.changes["didiffges"] | tiny,
            "signature": small.changes["signature"] | tiny | clip,
        },
        iterations={name: dict.fromkeys(stages, 2) for name, stages in small.iterations.items()},
        draws=1,
        vq_iterations=2,
    )
    corpora = dict.fromkeys(rerun.CORPORA, Corpus([write_corpus(tmp_path / "one", 1, 10)]))
    corpora["speech"] = Corpus([write_corpus(tmp_path / "ten", 10, 10)])  # one is held out
    lab = Lab(tmp_path / "lab", size, corpora)
    trial = Trial(lab, 0, Encoder.load())
    tables = {name: experiment(trial) for name, experiment in rerun.EXPERIMENTS.items()}

    for name, table in tables.items():
        assert len(table) > 1, name
        for row in table.values():
            assert all(math.isfinite(v) for column, v in row.items() if column != JUDGES), name
    assert len({row["FGD"] for row in tables["injection"].values()}) == 3
    active, others = tables["precision"].values()
    assert active["To the unedited motion"] > others["To the unedited motion"]
    # At this size the control is the full model, so it is not trained again.
    assert len((lab.folder / "costs.tsv").read_text().splitlines()) == len(RUNS) - 1


@pytest.mark.parametrize("size", SIZES)
def test_each_run_is_valid_and_unlike_the_others(size, tmp_path):
    lab = Lab(tmp_path, SIZES[size], {})
    recipes = {
        (find_preset(row.preset).changed(lab.settings(run)), row.data, row.init)
        for run, row in RUNS.items()
        if run != "control"
    }
    assert len(recipes) == len(RUNS) - 1


def test_a_missing_corpus_is_named(tmp_path):
    with pytest.raises(GesticulateError, match="give --speech"):
        rerun.rerun(rerun.parser().parse_args(["samplers", "-o", str(tmp_path)]))


def test_a_cell_has_the_mean_and_spread_over_seeds():
    trials = [{"ours": {"FGD": fgd, "Loss": math.nan, "Real": 120.0}} for fgd in (1.0, 2.0, 3.0)]
    assert rerun.markdown(trials).splitlines()[-1] == "| ours | 2.00 ± 1.00 |  | 120 |"
