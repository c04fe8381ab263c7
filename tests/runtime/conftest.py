import numpy as np
import pytest

import gesticulate
from gesticulate.audio.source import Audio
from gesticulate.cli.demo import SPEECH


@pytest.fixture(scope="session")
def model():
    return gesticulate.load()


@pytest.fixture(scope="session")
def speech():
    return np.tile(Audio.open(SPEECH).samples(16_000), 4)
