"""Where amendpp keeps things, and how it writes them."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from amendpp.errors import InputError

StrPath = str | os.PathLike[str]


def home() -> Path:
    """The folder of the store and the built datasets: `AMENDPP_HOME`, or the platform's user data folder."""
    return Path(os.environ.get("AMENDPP_HOME") or user_data_path("amendpp")).expanduser().absolute()


@contextmanager
def replacing(target: StrPath) -> Iterator[Path]:
    """Yield a scratch path that becomes `target` once the block succeeds, so that no output is ever half written."""
    path = Path(target)
    if path.is_char_device() or path.is_fifo():  # such as /dev/stdout, which must be written, not replaced
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".amendpp-") as folder:
        scratch = Path(folder, path.name)
        yield scratch
        if path.is_file():
            shutil.copymode(path, scratch)  # a file that was private stays private
        scratch.replace(path)


def check_format(what: str, found: int, supported: int) -> None:
    """Refuse a store, dataset or checkpoint that a later release wrote."""
    if found > supported:
        raise InputError(f"{what} has format version {found}, but this amendpp reads up to {supported}: upgrade it")
