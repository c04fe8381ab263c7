"""A real browser for tests: `from browser import browser  # noqa: F401`."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

FLAGS = [
    "--use-angle=swiftshader",  # WebGL without a GPU
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--mute-audio",
]


@contextmanager
def chromium(*flags):
    """Headless. Keep it for one test module at most: Playwright allows one driver at a time."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("put Chromium on PATH")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=[*FLAGS, *flags]) as launched,
    ):
        yield launched


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched
