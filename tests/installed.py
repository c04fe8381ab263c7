"""Skipping the tests that need a program which is not here."""

import shutil

import pytest

from gesticulate.errors import GesticulateError
from gesticulate.formats import blender


def need_blender():
    try:
        blender.find()
    except GesticulateError:
        pytest.skip("install Blender, as `python scripts/tasks.py blender` does")


def need_chromium():
    if not any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        pytest.skip("put Chromium on PATH")
