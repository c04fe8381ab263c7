import numpy as np
from tiny import small_preset, write_corpus

import gesticulate
from gesticulate.corpora.prepared import Prepared
from gesticulate.training.examples import Examples
from gesticulate.training.loop import describe
from gesticulate.training.pool import Pool


def test_a_live_batch_has_a_window_even_if_that_is_longer_than_a_files(tmp_path):
    gesticulate.prepare([write_corpus(tmp_path / "takes", seconds=3)], tmp_path / "data")
    preset = small_preset("compact", frames=32, overlap=8, live=1)
    pool = Pool(Prepared.open(tmp_path / "data"), "train", preset)
    batch = Examples(pool, describe(preset, pool, None)[0]).batch(1, np.random.default_rng(0))
    assert batch["clean"].shape[:2] == (1, 48)


def examples(tmp_path, **changes):
    for style in ("calm", "keen"):
        write_corpus(tmp_path / f"style={style}", takes=1)
    gesticulate.prepare(sorted(tmp_path.glob("style=*")), tmp_path / "data")
    preset = small_preset("compact-matching", live=0, **changes)
    pool = Pool(Prepared.open(tmp_path / "data"), "train", preset)
    return Examples(pool, describe(preset, pool, None)[0])


def test_a_batch_for_matching_has_one_style_and_one_energy(tmp_path):
    source, rng = examples(tmp_path, **{"conditions.dropout": 0}), np.random.default_rng(0)
    batches = [source.batch(6, rng) for _ in range(12)]
    for name in ("style", "energy"):
        assert all(np.ptp(batch[name], axis=0).max() == 0 for batch in batches)
        assert np.ptp([batch[name][0] for batch in batches], axis=0).max() > 0
