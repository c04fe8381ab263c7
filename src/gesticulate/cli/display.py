"""What commands show on the standard error stream."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from gesticulate.progress import Progress

QUIET_SECONDS = 0.5
"""Work that ends sooner shows nothing."""
LOG_SECONDS = 10
"""Between lines of progress, when they go to a file or a pipe."""


def complain(problem: object, level: str = "error") -> None:
    tell(f"{level}: {problem}")


def tell(text: str) -> None:
    """Print one line, whatever line breaks or terminal codes a file's name has brought into it."""
    print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in text), file=sys.stderr)


class LogLines(logging.Handler):
    """Shows the library's log as the command's own lines."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno > logging.INFO:
            complain(self.format(record), record.levelname.lower())
        else:
            tell(self.format(record))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    with ExitStack() as stack:
        yield _Bar(stack) if sys.stderr.isatty() else _Log()


class _Log:
    def __init__(self) -> None:
        self._due = time.monotonic() + LOG_SECONDS / 3

    def __call__(self, stage: str, done: float) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + LOG_SECONDS
            print(f"{stage}: {done:.0%}", file=sys.stderr, flush=True)


class _Bar:
    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._due = stack, time.monotonic() + QUIET_SECONDS
        self._show: Progress | None = None

    def __call__(self, stage: str, done: float) -> None:
        if time.monotonic() >= self._due:
            self._show = self._show or self._start()
            self._show(stage, done)

    def _start(self) -> Progress:
        from rich import progress
        from rich.console import Console

        label = progress.TextColumn("{task.description}", markup=False)
        columns = label, *progress.Progress.get_default_columns()[1:]
        bar = progress.Progress(*columns, console=Console(stderr=True), transient=True)
        task = self._stack.enter_context(bar).add_task("", total=1)

        def show(stage: str, done: float) -> None:
            if stage != bar.tasks[0].description:
                bar.reset(task, description=stage, completed=done)  # type: ignore[arg-type]
            bar.update(task, completed=done)

        return show
