"""Every experiment runs. Exporting is slow, so one model of each preset stands in for the rest."""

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


class TwoModelLab(Lab):
    def model(self, run, seed=0):
        return super().model({"didiffges": "didiffges", "signature": "no-prior"}[RUNS[run].preset])


def test_every_experiment_fills_its_table(tmp_path):
    small, (_, clip) = SIZES["small"], write_encoders(tmp_path)
    tiny = {"width": 16, "layers": 1, "batch_size": 2, "frames": 280, "audio_encoder": "prosody"}
    size = replace(
        small,
        changes={
            "didiffges": small.changes["didiffges"] | tiny | {"frames": 184, "root_layers": 0},
            "signature": small.changes["signature"] | tiny | clip | {"condition_layers": 0},
        },
        iterations={name: dict.fromkeys(stages, 3) for name, stages in small.iterations.items()},
        draws=1,
        vq_iterations=2,
    )
    # Of ten takes, one is held out.
    corpus = Corpus([write_corpus(tmp_path / "takes", takes=10, seconds=10)])
    lab = TwoModelLab(tmp_path / "lab", size, dict.fromkeys(rerun.CORPORA, corpus))
    trial = Trial(lab, 0, Encoder.load())
    tables = {name: experiment(trial) for name, experiment in rerun.EXPERIMENTS.items()}

    for name, table in tables.items():
        assert len(table) > 1, name
        for row in table.values():
            assert all(math.isfinite(v) for column, v in row.items() if column != JUDGES), name
    assert len({row["FGD"] for row in tables["injection"].values()}) == 3
    assert tables["prompts"]["True"] != tables["prompts"]["Empty"]
    active, others = tables["precision"].values()
    assert active["To the unedited motion"] > others["To the unedited motion"]
    assert len((lab.folder / "costs.tsv").read_text().splitlines()) == 2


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
