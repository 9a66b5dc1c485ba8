"""The `amendpp` command. Each subcommand is a thin shell over a function, which it imports only when it runs."""

import io
import os
import signal
import sqlite3
import sys
from collections.abc import Sequence

import typer

from amendpp import __version__
from amendpp.cli import data, diff, entities, labelling, models, predict, research, web
from amendpp.cli.output import say
from amendpp.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(predict.predict)
app.command()(diff.diff)
app.command()(web.app)
app.command()(data.harvest)
app.command("import")(data.import_)
app.command()(data.export)
app.command()(labelling.label)
app.add_typer(labelling.annotate, name="annotate")
app.command()(labelling.agreement)
app.command()(data.build)
app.command()(research.pretrain)
app.command()(models.train)
app.command()(models.evaluate)
app.command()(research.reproduce)
app.add_typer(entities.app, name="entities")
app.command()(data.push)
app.command("train-judge")(labelling.train_judge)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(__version__)
        raise typer.Exit


@app.callback()
def _root(version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version.")) -> None:
    """Forecast whether a clinical trial's eligibility criteria will be amended."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 0 for success, 1 for bad input, 2 for bad usage, 130 for Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows cannot encode "≥"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a stopped job also clears its scratch files
    try:
        return _run(argv)
    except (InputError, sqlite3.OperationalError) as error:
        say(f"error: {error}")
    except OSError as error:
        cause = "the output was closed" if isinstance(error, BrokenPipeError) else error.strerror or error
        say(f"error: {error.filename}: {cause}" if error.filename else f"error: {cause}")
        _drop_unwritable_output()
    return 1


def _run(argv: Sequence[str] | None) -> int:
    status = 0
    try:
        app(args=argv, prog_name="amendpp")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # typer and rich both turn it into a silent exit
            raise stop.__context__ from None
        status = int(stop.code or 0)
    if status == 130:
        say("interrupted")
    sys.stdout.flush()
    return status


def _drop_unwritable_output() -> None:
    """Python would otherwise try once more as it exits, and complain at length."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
