"""The `gesticulate` command. A file for each subcommand: parse, call, print.

They import the library inside their functions, so that `--help` answers at once.
"""

import gc
import io
import logging
import signal
import sys

import typer

from gesticulate.cli import (
    convert,
    data,
    demo,
    evaluate,
    generate,
    gestures,
    idle,
    personalize,
    scene,
    serve,
    train,
    train_encoder,
)
from gesticulate.cli.display import LogLines, complain
from gesticulate.errors import GesticulateError

app = typer.Typer(
    help="Turn speech into full-body gestures.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo.demo)
app.command()(generate.generate)
app.command()(idle.idle)
app.command()(scene.scene)
app.command()(convert.convert)
app.command()(serve.serve)
app.add_typer(gestures.app, name="gestures")
app.add_typer(data.app, name="data")
app.command()(train.train)
app.command()(personalize.personalize)
app.command(cls=evaluate.Command)(evaluate.evaluate)
app.command()(train_encoder.train_encoder)


def main() -> None:
    gc.set_threshold(50_000)  # or it spends a tenth of start-up searching modules for garbage
    # Unwind when told to stop, as on Ctrl-C, so that no draft is left behind.
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        if signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:  # as under nohup
            signal.signal(signal.Signals[name], lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    (log := logging.getLogger("gesticulate")).addHandler(LogLines())
    log.setLevel(logging.INFO)
    if len(sys.argv) == 1:
        sys.argv.append("--help")
    try:
        sys.exit(app(prog_name="gesticulate", standalone_mode=False))
    except typer.TyperException as error:
        complain(f"{error.format_message()} (see --help)")
        sys.exit(2)
    except (GesticulateError, OSError) as error:  # the system's refusals name their file too
        complain(error)
        sys.exit(1)
    except MemoryError:
        complain("out of memory")
        sys.exit(1)
