"""The `gesticulate` command in this process, which spares a test the start-up of another."""

import gc
import signal
import sys
from unittest.mock import patch

import pytest

from gesticulate import cli


def exit_status(*arguments):
    """Any exception that would have been a traceback passes through."""
    with (
        patch.object(sys, "argv", ["gesticulate", *map(str, arguments)]),
        patch.object(signal, "signal"),
        patch.object(gc, "set_threshold"),
        pytest.raises(SystemExit) as stop,
    ):
        cli.main()
    return stop.value.code or 0
