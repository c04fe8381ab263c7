"""Long work, done in a process of its own: a thread would take the GIL from the streams."""

import asyncio
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress

from gesticulate.errors import GesticulateError
from gesticulate.server import TOKEN_VARIABLE

_NICENESS = 5
_GRACE_SECONDS = 2


async def isolated[Result](work: Callable[[], Result], seconds: float) -> Result:
    """`work()`, which must pickle. Its process ends when time is up or the caller is cancelled."""
    # Not asyncio's subprocess, which the event loop of uvicorn's workers lacks on Windows.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OMP_NUM_THREADS": "1", TOKEN_VARIABLE: ""},
    )
    try:
        async with asyncio.timeout(seconds):
            answer, _ = await asyncio.to_thread(process.communicate, pickle.dumps(work))
    except TimeoutError:
        raise GesticulateError(f"the work passed the limit of {seconds:g} s") from None
    finally:
        await asyncio.to_thread(_stop, process)
    if not answer:
        raise GesticulateError("the work failed, and the server's log may say why")
    if isinstance(result := pickle.loads(answer), GesticulateError):
        raise result
    return result


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Gently at first, so that it can stop a Blender of its own."""
    for stop in (process.terminate, process.kill):
        stop()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)


def _main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(1))
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    try:
        with redirect_stdout(sys.stderr):
            result = pickle.load(sys.stdin.buffer)()
    except GesticulateError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _main()
