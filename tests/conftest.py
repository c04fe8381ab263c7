import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

SAMPLES = os.environ.get("GESTICULATE_DATA")


@pytest.fixture(scope="session")
def samples():
    """Real speech, motion and avatars, which are not ours to redistribute."""
    if not SAMPLES:
        pytest.skip("set GESTICULATE_DATA to a folder of real recordings")
    return Path(SAMPLES)


def pytest_collection_modifyitems(items):
    """The longest files first, so that no worker is left to finish one alone."""
    items.sort(key=lambda item: item.path.name not in ("test_train.py", "test_docs.py"))
