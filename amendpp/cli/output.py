"""The standard streams: results to stdout or a file, messages to stderr. Users' text stays text in all of them."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from amendpp.errors import InputError
from amendpp.files import replacing

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

    from amendpp.records.sources import Source

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Format(StrEnum):
    """How a single result is written."""

    TABLE = "table"
    JSON = "json"


class Rows(StrEnum):
    """How the results of many inputs are written."""

    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


def source_of(name: str) -> "Source | str":
    """An input as it was named on the command line, where - is standard input."""
    from amendpp.records.sources import Source

    return Source.of_stream("stdin", sys.stdin.buffer) if name == "-" else name


def printable(text: str) -> str:
    """`text` without the control characters that a terminal would obey."""
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def say(message: str) -> None:
    """Write one line to stderr."""
    sys.stderr.write(printable(message) + "\n")


def console(stream: TextIO | None = None) -> "Console":
    """A console that reads no markup or emoji codes into what it prints."""
    from rich.console import Console

    return Console(file=stream or sys.stdout, markup=False, emoji=False, highlight=False)


def word_diff(old_text: str | None, new_text: str | None) -> "Text":
    """Marked as by `git diff --word-diff`, so that it also reads without colour."""
    from rich.text import Text

    from amendpp.report import wording

    marks = {"removed": ("[-{}-]", "red"), "added": ("{{+{}+}}", "green"), "kept": ("{}", "")}
    runs = ((printable(words), *marks[kind]) for kind, words in wording.word_diff(old_text, new_text))
    return Text(" ").join(Text(mark.format(words), style) for words, mark, style in runs)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print rows of a name and its figures."""
    from rich.table import Column, Table

    columns = (Column(name, justify="right" if at else "left") for at, name in enumerate(header))
    table = Table(*columns, title=printable(title), title_justify="left", title_style="bold", box=None)
    for name, *figures in rows:
        table.add_row(
            printable(str(name)), *(f"{value:,}" if isinstance(value, int) else f"{value:.3f}" for value in figures)
        )
    console().print(table, "")


@contextmanager
def open_output(path: Path | None, inputs: list[str]) -> Iterator[TextIO]:
    """Stdout, or a file that appears only once it is whole."""
    if path is None:
        yield sys.stdout
        return
    if path.exists() and any(_holds(Path(name), path) for name in inputs):
        raise InputError(f"{path} is among the inputs, and would be overwritten; choose another name")
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream


def _holds(given: Path, path: Path) -> bool:
    return given.exists() and (path.samefile(given) or given.resolve() in path.resolve().parents)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of the work done and its total, which draws a bar with the time left if stderr is a terminal."""
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console(sys.stderr), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def quiet_libraries() -> None:
    """Turn off the bars and reports that Transformers shows whenever it loads or saves weights."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
