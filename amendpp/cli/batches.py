"""What `predict` and `entities tag` share: stream drafts through a pipeline, and write a result for each."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import typer

from amendpp.cli.output import Rows, open_output, say, source_of
from amendpp.errors import InputError

Results = Iterable[dict[str, Any]]


class Views(NamedTuple):
    """How a command writes its results for a terminal, and for a spreadsheet."""

    table: Callable[[Results, TextIO], None]
    csv: Callable[[Results, TextIO], None]


def format_of(output: Path | None, asked: Rows | None) -> Rows:
    """The format that was asked for, or else the one that the file's extension names."""
    suffix = output.suffix.lower() if output else ""
    if suffix in (".html", ".htm"):
        raise InputError("--output writes no page: use `amendpp predict --html`")
    if suffix in (".xlsx", ".xls", ".tsv", ".parquet", ".pdf", ".docx"):
        raise InputError(f"results cannot be written as {suffix}: use .csv, which spreadsheets open, or .jsonl")
    return asked or {".csv": Rows.CSV, ".jsonl": Rows.JSONL, ".json": Rows.JSONL}.get(suffix, Rows.TABLE)


def read_batch(inputs: list[str], base_url: str | None) -> tuple[Iterator[Any], bool]:
    """The drafts, and whether there is only one. If that one cannot be read, no model needs loading to say so."""
    from amendpp.registry.lookup import read_inputs

    drafts = iter(read_inputs([source_of(name) for name in inputs], base_url=base_url))
    opening = list(islice(drafts, 2))
    if len(opening) == 1 and isinstance(opening[0], InputError):
        raise opening[0]
    return chain(opening, drafts), len(opening) == 1


def write_batch(
    run: Callable[[list[Any]], Results],
    drafts: Iterable[Any],
    views: Views,
    format: Rows,
    output: Path | None,
    inputs: list[str],
    *,
    alone: bool,
    also: Callable[[Results], None] | None = None,
) -> None:
    """Write what `run` gives for each draft, and pass it all to `also`.

    The error of a lone draft is raised. Among several, it stands in the output.
    """
    from amendpp.modeling.sharding import is_main_process, sharded
    from amendpp.records.writing import write_jsonl

    failed = 0

    def counted() -> Iterator[dict[str, Any]]:
        nonlocal failed
        for result in results:
            failed += "error" in result
            yield result

    results: Results = sharded(run, drafts)
    if not is_main_process():  # under torchrun it does its share, and the main process writes
        deque(results, maxlen=0)
        return
    with open_output(output, inputs) as stream:
        if alone and "error" in (results := list(results))[0]:
            raise InputError(f"{results[0]['id']}: {results[0]['error']}")
        if also:
            also(results := list(results))
        {Rows.TABLE: views.table, Rows.JSONL: write_jsonl, Rows.CSV: views.csv}[format](counted(), stream)
    if failed:
        say(f"error: {failed:,} of the inputs could not be scored; the output gives the cause for each")
        raise typer.Exit(1)
