"""What the networks run on: torch's devices, and onnxruntime's threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, Any

from gesticulate.errors import GesticulateError, needs_extra

if TYPE_CHECKING:
    import torch


def torch_device(name: str) -> torch.device:
    with needs_extra("speech"):
        import torch

    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise GesticulateError(f"torch has no device {name!r} on this machine") from error


def import_onnxruntime() -> Any:
    """Late, and without the telemetry that its official builds would send to Microsoft."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


def onnx_threads() -> int:
    """Left to itself, onnxruntime counts the machine's cores, not those that we may use."""
    if (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0


def thread_count() -> int:
    """For a pool of our own."""
    return onnx_threads() or os.cpu_count() or 1


def helpers() -> ThreadPoolExecutor:
    """Threads for work that lets go of the interpreter's lock. None may wait for another."""
    return _helpers(os.getpid())


def overlapped[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """As `map`, with each item's work done on a helper while the next item is being made."""
    if thread_count() == 1:
        yield from map(work, items)
        return
    pending = None
    for item in items:
        if pending:
            yield pending.result()
        pending = helpers().submit(work, item)
    if pending:
        yield pending.result()


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """For each process, since a forked one has none of its parent's threads."""
    return ThreadPoolExecutor(os.cpu_count())
