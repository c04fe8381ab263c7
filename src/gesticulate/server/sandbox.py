"""Work on a client's data, in a process of its own.

A thread could not be stopped, and would take the GIL from the streams.
"""

import asyncio
import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from typing import IO, Any, cast

from gesticulate.errors import GesticulateError
from gesticulate.server import TOKEN_VARIABLE

_NICENESS = 5
_GRACE_SECONDS = 2
_FORKS = sys.platform == "linux"  # Windows cannot, and macOS's own libraries do not survive it


class Sandbox:
    """Runs one piece of work at a time, each in a fresh process that has called `warm_up`.

    That process is started before its work comes. On Linux it is a fork of one that warmed up once.
    """

    def __init__(self, warm_up: Callable[[], object]) -> None:
        self._warm_up, self._turn = warm_up, asyncio.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            # Not asyncio's subprocess, which the event loop of uvicorn's workers lacks on Windows.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"OMP_NUM_THREADS": "1", TOKEN_VARIABLE: ""},
                start_new_session=True,  # the terminal's signals are for the server to act on
            )
            _send(self._warm_up, self._process.stdin)
        return self._process

    async def run[Result](self, work: Callable[[], Result], seconds: float) -> Result:
        """Return `work()`, which must pickle. It is killed after `seconds`, or if cancelled."""
        async with self._turn:
            reusable = False
            try:
                async with asyncio.timeout(seconds):
                    result = await asyncio.to_thread(_exchange, self.start(), work)
                reusable = _FORKS
            except TimeoutError:
                raise GesticulateError(f"the work passed the limit of {seconds:g} s") from None
            except EOFError, OSError, pickle.UnpicklingError:
                raise GesticulateError("the work failed; the server's log may say why") from None
            finally:
                if not reusable:
                    await asyncio.to_thread(self.stop)
                    self.start()
        if isinstance(result, GesticulateError):
            raise result
        return result

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.terminate()  # gently at first, so that it can stop what it has started
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_GRACE_SECONDS)
                process.kill()


def _exchange(process: subprocess.Popen[bytes], work: Callable[[], object]) -> Any:
    answers = cast(IO[bytes], process.stdout)
    pickle.load(answers)  # it is ready; sent sooner, the work could be read before the fork
    _send(work, process.stdin)
    return pickle.load(answers)


def _send(message: object, pipe: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _continue_in_forks() -> None:
    """Return in a fork, and in another each time that the last has ended well."""
    while child := os.fork():
        try:
            os.setpgid(child, child)
            if os.waitpid(child, 0)[1]:
                sys.exit(1)
        finally:
            with suppress(OSError):
                os.killpg(child, signal.SIGKILL)  # with any Blender that it has started
                os.waitpid(child, 0)


def _main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    with redirect_stdout(sys.stderr), suppress(EOFError, BrokenPipeError):
        pickle.load(requests)()
        gc.freeze()  # a collection would copy every page that a fork shares
        if _FORKS:
            _continue_in_forks()
        _send(None, answers)
        try:
            result = pickle.load(requests)()
        except GesticulateError as error:
            result = error
        _send(result, answers)
        os._exit(0)  # unloading the modules would take longer than most work does
    os._exit(1)  # the server has gone


if __name__ == "__main__":
    _main()
