"""Results to stdout or a file, and messages to stderr. Users' text stays text in all of them."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from amendpp.errors import InputError
from amendpp.files import replacing

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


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


@contextmanager
def open_output(path: Path | None, inputs: list[str]) -> Iterator[TextIO]:
    """Stdout, or a file that appears only once it is whole."""
    if path is None:
        yield sys.stdout
        return
    if path.exists() and any(Path(name).exists() and path.samefile(name) for name in inputs):
        raise InputError(f"{path} is an input, and would be overwritten; choose another --output")
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream


def quiet_libraries() -> None:
    """Turn off the progress bars that Transformers shows for loading and saving small files."""
    from transformers.utils import logging

    logging.disable_progress_bar()
