"""A real `gesticulate serve`, on a free loopback port."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
import pytest

_WITH_LIMITS = """
import dataclasses
from gesticulate import cli
from gesticulate.server import limits
limits.LIMITS = dataclasses.replace(limits.LIMITS, **{limits!r})
cli.main()
"""


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def stream_url(self):
        return f"ws://127.0.0.1:{self.port}/v1/stream"

    def held_job(self):
        """Suspend the process that is waiting for the next job, so that the job never ends."""

        def waiting():
            host = psutil.Process(self.pid).children()
            return host[0].children() if host and sys.platform == "linux" else host

        [job] = eventually(waiting)
        job.suspend()
        return job


@contextmanager
def serving(*arguments, **limits):
    """The command with these arguments, and with any of its `Limits` changed."""
    program = ["-c", _WITH_LIMITS.format(limits=limits)] if limits else ["-m", "gesticulate"]
    command = [sys.executable, *program, "serve", "--port", "0", *map(str, arguments)]
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup, the server would inherit "ignore"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            announcement = process.stdout.readline()
            assert announcement, "the server did not start"
            yield Server(int(announcement.rpartition(":")[2]), process.pid)
        finally:
            process.terminate()


def eventually(look):
    """The first true thing that `look` returns within a minute, or else None."""
    for _ in range(1200):
        if found := look():
            return found
        time.sleep(0.05)
    return None


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running
