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
    assert batch["clean"].shape[:2] == (1, preset.windows.live_frames)
